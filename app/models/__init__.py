"""The tables, one module per subject."""

from importlib import import_module
from pkgutil import iter_modules

# Relationships name each other across modules, so all are loaded together.
for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")
