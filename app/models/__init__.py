"""The tables, one module per subject."""

from importlib import import_module
from pkgutil import walk_packages

# Relationships name each other across modules, so all are loaded together.
for _module in walk_packages(__path__, f"{__name__}."):
    import_module(_module.name)
