"""Player modelling from game logs: strategies, readable rules, and live classification."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Loaded on first use, so that the command's help and the live classifier skip the numeric libraries.
_MODULES = {
    "PlaytypeError": "common.errors",
    "Study": "api.study",
    "Results": "api.results",
    "load_model": "api.model",
    "validate": "api.study",
    "StrategyFinder": "strategies.cluster.finder",
    "XMeans": "strategies.cluster.xmeans",
    "CFS": "strategies.describe.cfs",
    "C50Classifier": "learners.trees.c50",
    "CARTClassifier": "learners.trees.cart",
    "RBFNetworkClassifier": "learners.rbf",
    "RuleSetClassifier": "rules.default.estimator",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'playtype' has no attribute {name!r}")
    return getattr(import_module(f"playtype.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
