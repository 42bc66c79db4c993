"""Notices state that a test file leaves behind. pytest runs all files in one process, so the next file would meet it."""

import gc
import os
import sys
from collections import deque
from contextlib import suppress
from functools import lru_cache
from itertools import count
from posix import getcwd
from types import MemberDescriptorType as Slot

from verdict_paths import role

DEPTH = 4
PACKAGE_DEPTH = 1
PLAIN = (str, bytes, int, float, bool, type(None))
COLLECTIONS = (dict, list, tuple, set, deque)
Module = type(sys)
Function = type(role)
CachedFunction = type(lru_cache()(role))

_classes = {}


class State:
    def __init__(self):
        self.process = None
        self.modules = {}
        self.packages = {}
        self.hidden = {}

    def remember(self, file, attributes):
        """Call it when an import ends, before the importer can change the module."""
        if file not in self.modules and not getattr(attributes.get("__spec__"), "_initializing", False):
            self.modules[file] = (attributes, describe_attributes(attributes, DEPTH))
            self.hidden[file] = describe_hidden(attributes)

    def remember_package(self, attributes):
        """Only its public settings count. An installed package fills its private caches on any use."""
        name = attributes.get("__name__")
        if name not in self.packages and not getattr(attributes.get("__spec__"), "_initializing", False):
            public = {key: describe(each, PACKAGE_DEPTH) for key, each in list(attributes.items()) if str(key)[:1] != "_"}
            self.packages[name] = (attributes, public)

    def remember_process(self):
        self.process = self.process or describe_process()

    def find_change(self):
        if self.process and self.process != describe_process():
            return "the variables or the working folder"
        for file, (attributes, before) in list(self.modules.items()):
            if describe_attributes(attributes, DEPTH) != before:
                return file
        for name, (attributes, public) in list(self.packages.items()):
            if any(describe(attributes.get(key), PACKAGE_DEPTH) != before for key, before in public.items()):
                return name
        return None

    def has_hidden_change(self):
        """Whether a cache or a closure in the project's modules has changed since the last call."""
        before = self.hidden
        self.hidden = {file: describe_hidden(attributes) for file, (attributes, _) in list(self.modules.items())}
        return self.hidden != before


def describe_hidden(attributes):
    """What the functions and methods of a module keep between calls."""
    values = list(attributes.values())
    for kind in [each for each in values if issubclass(type(each), type) and is_own_class(each)]:
        for member in list(type.__getattribute__(kind, "__dict__").values()):
            values.append(member.__func__ if type(member) in (staticmethod, classmethod) else member)
    caches = [each.cache_info().currsize for each in values if type(each) is CachedFunction]
    functions = [each for each in values if type(each) is Function]
    kept = [(each.__defaults__, each.__kwdefaults__, vars(each), gc.get_referents(*each.__closure__ or ())) for each in functions]
    return caches, describe(kept, DEPTH + 2)


def describe_process():
    variables = {name: value for name, value in os.environ.items() if not name.startswith(("PYTEST_", "VERDICT_", "COV_"))}
    return getcwd(), variables


def describe_attributes(attributes, depth):
    # Importing a submodule adds it to its package.
    items = [each for each in list(attributes.items()) if not issubclass(type(each[1]), Module)]
    return hash(tuple((name, describe(value, depth)) for name, value in items if not str(name).startswith("__")))


def describe(value, depth):
    """A number or plain value that changes when the value does. It runs none of the project's code."""
    kind = type(value)
    if kind in PLAIN:
        # NaN differs from itself.
        return value if value == value else id(value)
    if depth == 0:
        return id(value)
    if kind is getattr(sys.modules.get("_sqlite3"), "Connection", None):
        return id(value), count_changes(value)
    if issubclass(kind, dict):
        return hash(tuple((describe(key, 0), describe(each, depth - 1)) for key, each in list(dict.items(value))))
    if issubclass(kind, COLLECTIONS):
        return hash(tuple(describe(each, depth - 1) for each in gc.get_referents(value)))
    if kind in (bytearray, count):
        return repr(value)
    if issubclass(kind, type):
        return id(value), is_own_class(value) and describe_attributes(type.__getattribute__(value, "__dict__"), depth - 1)
    return id(value), describe_attributes(read_attributes(value), depth - 1)


def read_attributes(value):
    has_dict, slots, is_state = inspect_class(type(value))
    attributes = {}
    if has_dict:
        with suppress(AttributeError):
            attributes.update(object.__getattribute__(value, "__dict__"))
    for name, slot in slots:
        with suppress(AttributeError):
            attributes[name] = slot.__get__(value)
    return {name: each for name, each in attributes.items() if is_state(str(name))}


def inspect_class(kind):
    """Whether the `__dict__` of its objects may be read, their slots, and which of their attributes count."""
    if id(kind) not in _classes:
        owners = [type.__getattribute__(each, "__dict__") for each in type.__getattribute__(kind, "__mro__")]
        slots = [item for each in owners if "__slots__" in each for item in each.items() if type(item[1]) is Slot]
        is_own = is_own_class(kind)
        is_state = (lambda _: True) if is_own else pick_installed_state(kind, owners)
        # The class is kept, so that no other gets its id.
        _classes[id(kind)] = (is_own or has_plain_attributes(kind), slots, is_state, kind)
    return _classes[id(kind)][:3]


def pick_installed_state(kind, owners):
    """An installed class fills some attributes on any use, with what it could work out again."""
    if issubclass(kind, getattr(sys.modules.get("logging"), "Logger", ())):
        # These lead to every other logger, and to the handlers that pytest swaps for each test.
        return lambda name: name not in ("_cache", "manager", "parent", "handlers")
    members = {name: each for owner in reversed(owners) for name, each in owner.items()}
    lazy = {name for name, each in members.items() if hasattr(type(each), "__get__") and type(each) not in (Function, Slot)}
    # What is hashed by its value, such as a path, cannot change.
    is_value = type(members["__hash__"]) is Function
    return lambda name: name not in lazy and not (name[:1] == "_" and (is_value or "cache" in name))


def has_plain_attributes(kind):
    """Whether `__dict__` is the one that Python gives a class. That of a lazy proxy builds the target when it is read."""
    usual = vars(State)["__dict__"]
    for owner in type.__getattribute__(kind, "__mro__"):
        descriptor = type.__getattribute__(owner, "__dict__").get("__dict__")
        if descriptor is not None:
            return type(descriptor) is type(usual) and descriptor.__doc__ == usual.__doc__
    return False


def count_changes(database):
    try:
        cursor = database.cursor()
        cursor.row_factory = None
        # A query inside an open transaction would take a lock that the test has not taken.
        return database.total_changes, database.in_transaction or cursor.execute("pragma schema_version").fetchall()[0]
    except Exception:
        # It is closed, or belongs to another thread.
        return None


def is_visible(value, depth):
    """Whether `describe` would notice every change of a value."""
    kind = type(value)
    if kind in PLAIN or depth == 0:
        return kind in PLAIN
    if kind in COLLECTIONS:
        return all(is_visible(each, depth - 1) for each in gc.get_referents(value))
    # A class of the project may keep its state in a base class from a package.
    if kind is object or not all(each is object or is_own_class(each) for each in type.__getattribute__(kind, "__mro__")):
        return False
    try:
        return all(is_visible(each, depth - 1) for each in object.__getattribute__(value, "__dict__").values())
    except AttributeError:
        return False


def is_own_class(kind):
    name = type.__getattribute__(kind, "__module__")
    module = sys.modules.get(name) if isinstance(name, str) else None
    file = vars(module).get("__file__") if type(module) is Module else None
    return name == "types" or (isinstance(file, str) and isinstance(role(file), str))


state = State()
