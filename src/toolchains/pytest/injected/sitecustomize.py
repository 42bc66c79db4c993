"""Python loads this file at start-up. It traces each process of a suite, the children of its tests included."""

import os
import sys

if sys.version_info >= (3,) and "VERDICT_TREES" in os.environ:
    import verdict_editable  # noqa: F401
if sys.version_info >= (3, 8) and "VERDICT_TRACE" in os.environ and "VERDICT_ROOT" in os.environ:
    import verdict_trace  # noqa: F401

# The module of the same name that this one hides must still run.
_folder = os.path.dirname(__file__)
_path, _this = sys.path[:], sys.modules.pop(__name__)
sys.path[:] = [entry for entry in _path if entry != _folder]
try:
    import sitecustomize  # noqa: F401
except ImportError:
    sys.modules[__name__] = _this
finally:
    sys.path[:0] = [entry for entry in _path if entry == _folder]
