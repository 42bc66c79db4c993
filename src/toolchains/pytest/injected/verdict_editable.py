"""Makes editable installs of the working tree load the checkout, whichever environment holds them."""

import os
import sys

CHECKOUT, *WORKING_TREES = os.environ["VERDICT_TREES"].split("\n")


def _repoint(value):
    if isinstance(value, list):
        return [_repoint(each) for each in value]
    if not isinstance(value, str) or not os.path.isabs(value) or "-packages/" in value + "/":
        return value
    real = os.path.realpath(value)
    if os.path.basename(real).startswith("__editable__."):
        real = _linked_folder(real)
    # An interpreter that is installed in the working tree keeps its own library.
    if (real + "/").startswith(os.path.realpath(sys.base_prefix) + "/lib/python"):
        return value
    for root in WORKING_TREES:
        if (real + "/").startswith(root + "/"):
            return CHECKOUT + real[len(root) :]
    return value


def _linked_folder(top):
    """In its strict mode, setuptools installs a folder of links. This is the folder that they lead into."""
    for folder, _, names in os.walk(top):
        for name in names:
            inner, real = os.path.join(folder, name)[len(top) :], os.path.realpath(os.path.join(folder, name))
            if real.endswith(inner) and not real.startswith(top):
                return real[: -len(inner)]
    return top


def _repoint_finder(finder):
    """A finder keeps a table from module names to paths: on itself, on its class or in its module."""
    for owner in (finder, type(finder), sys.modules.get(finder.__module__)):
        for name, table in list(getattr(owner, "__dict__", {}).items()):
            if type(table) is dict and not name.startswith("__"):
                table.update({key: _repoint(value) for key, value in table.items() if isinstance(value, (str, list))})


# Under pytest, these files are on the path twice: in the plugin's folder, and beside the checkout.
_twin = os.path.dirname(CHECKOUT) + "/python"
sys.path[:] = _repoint([entry for entry in sys.path if entry != _twin or entry == os.path.dirname(__file__)])
for _finder in sys.meta_path:
    if not getattr(_finder, "__module__", "_frozen").startswith("_frozen"):
        _repoint_finder(_finder)
