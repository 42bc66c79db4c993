"""Tells the project's files from all others. Tests replace the functions of `os`, so it calls only those of `posix`."""

import os
import sys
from posix import fspath, getcwd, readlink

ROOT = os.environ["VERDICT_ROOT"]
OWN_FOLDER = os.path.dirname(__file__)
SCRATCH = os.path.dirname(OWN_FOLDER) + "/"
STANDARD_LIBRARY = os.path.dirname(os.__file__) + "/"
VIRTUAL_ENVIRONMENT = sys.prefix + "/" if sys.prefix.startswith(ROOT + "/") else "\0"
PACKAGE_FOLDERS = ("/site-packages/", "/dist-packages/")
CACHES = ("/__pycache__/", "/.pytest_cache/", "/.hypothesis/", ".egg-info/")
MOST_LINKS = 20

# Whose code a stack frame runs, where it is not the project's.
NEUTRAL, LIBRARY, IMPORTER, HOOK_CALL, COVERAGE, DOCTEST = range(6)
PACKAGE_ROLES = {"_pytest": NEUTRAL, "py": NEUTRAL, "pluggy": HOOK_CALL, "coverage": COVERAGE, "pytest_cov": COVERAGE}

_folders = {"": ""}
_roles = {}
_standard = {}


def _resolve(path, links=0):
    folder, _, name = path.rpartition("/")
    if folder not in _folders:
        _folders[folder] = _resolve(folder, links)
    real = _folders[folder]
    if name in ("", "."):
        return real
    if name == "..":
        return real.rpartition("/")[0]
    try:
        target = readlink(real + "/" + name)
    except (OSError, ValueError):
        return real + "/" + name
    return _resolve(target if target[0] == "/" else real + "/" + target, links + 1) if links < MOST_LINKS else path


def _absolute(path):
    try:
        path = fspath(path or ".")
        path = path.decode(errors="surrogateescape") if isinstance(path, bytes) else path
        return path if path.startswith("/") else getcwd() + "/" + path
    except (TypeError, OSError):
        # A descriptor, or a path on which the call itself is about to fail.
        return None


def outside_path(path):
    """Where a path leads, unless that is the project, Python itself, an installed package or the tracer."""
    path = _absolute(path)
    if not path or any(part in path + "/" for part in PACKAGE_FOLDERS + CACHES):
        return None
    real = _resolve(path) + "/"
    return None if real.startswith((ROOT + "/", STANDARD_LIBRARY, SCRATCH)) or path.startswith(SCRATCH) else path


def is_standard(filename):
    if filename not in _standard:
        is_in_library = filename.startswith(STANDARD_LIBRARY) and not any(each in filename for each in PACKAGE_FOLDERS)
        _standard[filename] = is_in_library or filename.startswith(("<frozen", "<verdict"))
    return _standard[filename]


def project_paths(path):
    """The path from the root as it was asked for, and as its links resolve. Empty for a path outside the project."""
    path = _absolute(path)
    if not path or any(part in path for part in PACKAGE_FOLDERS):
        return ()
    both = (_resolve(path),) if "/." in path or "//" in path else (_resolve(path), path.rstrip("/"))
    return [each[len(ROOT) + 1 :] or "." for each in both if _is_source(each + "/")]


def _is_source(path):
    if not path.startswith(ROOT + "/") or path.startswith(VIRTUAL_ENVIRONMENT):
        return False
    return not any(part in path for part in PACKAGE_FOLDERS + CACHES)


def role(filename):
    """A project file's path from the root, or one of the roles above."""
    if filename not in _roles:
        _roles[filename] = _find_role(filename)
    return _roles[filename]


def _find_role(filename):
    if filename.startswith(("<frozen importlib._boot", STANDARD_LIBRARY + "importlib/metadata")):
        return IMPORTER
    if filename.startswith("<"):
        return DOCTEST if filename.startswith("<doctest") else NEUTRAL
    for folder in PACKAGE_FOLDERS:
        if folder in filename:
            return PACKAGE_ROLES.get(filename.rpartition(folder)[2].partition("/")[0], LIBRARY)
    if filename.startswith((STANDARD_LIBRARY, OWN_FOLDER)):
        return NEUTRAL
    paths = project_paths(filename)
    return paths[0] if paths else LIBRARY
