"""Notices state that a test file leaves behind. pytest runs all files in one process, so the next file would meet it."""

import gc
import os
import sys
from functools import lru_cache
from posix import getcwd
from types import FunctionType

from verdict_describe import DEPTH, PLAIN, describe, describe_attributes, is_own_class, list_attributes

PACKAGE_DEPTH = 1
CachedFunction = type(lru_cache()(describe))


class State:
    def __init__(self):
        self.process = None
        self.modules = {}
        self.packages = {}
        # By id, since many modules import the same object and it is described only once.
        self.values = {}
        self.caches = {}

    def remember(self, file, attributes):
        """Call it when an import ends, before the importer can change the module."""
        if file in self.modules or is_loading(attributes):
            return
        self.modules[file] = (attributes, describe_attributes(attributes, 0))
        for name, value in list_members(attributes):
            if type(value) is CachedFunction:
                self.caches.setdefault(id(value), ["the cache of %s in %s" % (name, file), value, describe_cache(value)])
            elif type(value) not in PLAIN and id(value) not in self.values:
                self.values[id(value)] = (file, value, describe_member(value))

    def remember_package(self, attributes, only_functions=False):
        """Only its public names count, since it fills its private caches on any use."""
        name = attributes.get("__name__")
        if name in self.packages or is_loading(attributes):
            return
        public = [(key, each) for key, each in list(attributes.items()) if str(key)[:1] != "_"]
        if only_functions:
            # pytest itself changes the standard library's data, such as `sys.stdout`, and swaps its hooks.
            public = [(key, each) for key, each in public if callable(each) and not key.endswith("hook")]
        self.packages[name] = (attributes, {key: describe(each, PACKAGE_DEPTH) for key, each in public})

    def remember_process(self):
        self.process = self.process or describe_process()

    def find_change(self):
        if self.process and self.process != describe_process():
            return "the variables, the working folder or the logging"
        for file, (attributes, before) in list(self.modules.items()):
            if describe_attributes(attributes, 0) != before:
                return file
        for file, value, before in list(self.values.values()):
            if describe_member(value) != before:
                return file
        for name, (attributes, public) in list(self.packages.items()):
            if any(describe(attributes.get(key), PACKAGE_DEPTH) != before for key, before in public.items()):
                return name
        return None

    def list_used_caches(self):
        """Those that were asked or cleared since the last call. A test may have filled one from a mock."""
        used = []
        for cache in list(self.caches.values()):
            name, function, before = cache
            cache[2] = describe_cache(function)
            if cache[2] != before:
                used.append(name)
        return used


def is_loading(attributes):
    return getattr(attributes.get("__spec__"), "_initializing", False)


def list_members(attributes):
    """The values of a module, and the methods of its classes."""
    members = list_attributes(attributes)
    for kind in [each for _, each in members if issubclass(type(each), type) and is_own_class(each)]:
        for name, member in list(type.__getattribute__(kind, "__dict__").items()):
            method = member.__func__ if type(member) in (staticmethod, classmethod) else member
            if type(method) in (FunctionType, CachedFunction):
                members.append((name, method))
    return members


def describe_member(value):
    """A function keeps state between calls in its defaults, its attributes and its closure."""
    if type(value) is not FunctionType:
        return describe(value)
    return describe((value.__defaults__, value.__kwdefaults__, vars(value), gc.get_referents(*value.__closure__ or ())), DEPTH + 1)


def describe_cache(function):
    """An empty one holds no state. Its counts alone would look the same after it was cleared and filled again."""
    counts = function.cache_info()
    return counts.currsize and (counts, describe(gc.get_referents(function)))


def describe_process():
    variables = {name: value for name, value in os.environ.items() if not name.startswith(("PYTEST_", "VERDICT_", "COV_"))}
    return getcwd(), variables, "logging" in sys.modules and sys.modules["logging"].root.manager.disable


state = State()
