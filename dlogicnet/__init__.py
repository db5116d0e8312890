"""Gene regulatory networks with their logic gates, inferred on Dask."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dlogicnet.errors import DlogicnetError, InputError, RunError

if TYPE_CHECKING:
    from dlogicnet.data.importing import import_expression
    from dlogicnet.inference import infer, logic
    from dlogicnet.network.evaluation import evaluate
    from dlogicnet.network.exports import export
    from dlogicnet.network.network import Network, load
    from dlogicnet.network.report import report
    from dlogicnet.prediction import predict
    from dlogicnet.simulation import simulate

__version__ = "0.2.0"

# Imported on first use, so that `dlogicnet --help` does not wait for Dask and pandas.
_HOMES = {
    "Network": "network.network",
    "evaluate": "network.evaluation",
    "export": "network.exports",
    "import_expression": "data.importing",
    "infer": "inference",
    "load": "network.network",
    "logic": "inference",
    "predict": "prediction",
    "report": "network.report",
    "simulate": "simulation",
}

__all__ = [
    "DlogicnetError",
    "InputError",
    "Network",
    "RunError",
    "evaluate",
    "export",
    "import_expression",
    "infer",
    "load",
    "logic",
    "predict",
    "report",
    "simulate",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'dlogicnet' has no attribute {name!r}")
    return getattr(import_module(f"dlogicnet.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
