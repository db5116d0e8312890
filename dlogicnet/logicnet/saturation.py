"""Saturation: a regulator may act through the curve x / (x + k (1 - x)) instead of x itself.

The curve runs from 0 to 1 and reaches 1/2 at x = k / (1 + k), so k = 1 is the straight line.
Rescaled expression is not a probability of being active, and the curve absorbs part of that.
"""

import math

import numpy as np

from dlogicnet.problem import Floats, Problem

CURVES = (1.0, 1 / 5, 5.0)
CURVE_PRIOR = np.array([0.4, 0.3, 0.3])
_ROWS = 64


def choose_curves(problem: Problem, y: Floats) -> tuple[Floats, Floats]:
    """(T, R) each: the k through which a regulator alone best explains y, and its BIC price.

    The price turns the best curve's likelihood into the average over all the curves.
    ``y`` (T, n) is centred and of unit length. Unscaled values are taken at their word.
    """
    count, n = problem.regulators.shape
    if problem.model.scale == "none":
        return np.ones((len(y), count)), np.zeros((len(y), count))
    # In float64: the price enters the BIC, whose exact ties must not be broken by rounding.
    support, y = np.empty((len(CURVES), len(y), count)), y.astype(np.float64)
    for first in range(0, count, _ROWS):
        x = problem.regulators[first : first + _ROWS].astype(np.float64)
        for k, prior, into in zip(CURVES, CURVE_PRIOR, support, strict=True):
            f = x / (x + k * (1 - x))
            f -= f.mean(axis=1, keepdims=True)
            r = y @ f.T / (np.linalg.norm(f, axis=1) + 1e-9)
            into[:, first : first + _ROWS] = math.log(prior) - n / 2 * np.log(1.0001 - r * r)
    best, rivals = support.argmax(axis=0), np.exp(support - support.max(axis=0)).sum(axis=0)
    return np.array(CURVES)[best], -2 * np.log(CURVE_PRIOR[best] * rivals)
