"""One module for each family of commands. Importing a module declares its commands."""

from importlib import import_module
from pkgutil import iter_modules

import_module("txshell.engine.transactions")
for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")
