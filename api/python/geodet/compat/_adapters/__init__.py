"""One module for each package, with what `enable` does to it.

`adapt(module)` is called for each of the package's modules in `_redirect/packages.py`, once the
program has imported it. An adapter may also have `prepare(module)`, which is called just before.
"""
