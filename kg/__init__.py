"""kg: an RDF knowledge-graph server that is the long-term memory of AI agents and their teams."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "1.0.0"
__all__ = ["Graph", "KgError", "__version__", "open"]

if TYPE_CHECKING:
    from kg.doors.python.graph import Graph, open
    from kg.model.errors import KgError
else:
    # Every command and every worker imports this package first, and most need none of these.
    _HOMES = {"Graph": "kg.doors.python.graph", "open": "kg.doors.python.graph", "KgError": "kg.model.errors"}

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'kg' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)

    def __dir__():
        return __all__
