"""Describes a value by a number or plain value that changes when the value does. It runs none of the project's code."""

import gc
import sys
from _contextvars import ContextVar
from _thread import _local as ThreadLocal
from collections import deque
from contextlib import suppress
from itertools import count
from types import FunctionType, MemberDescriptorType, ModuleType

from verdict_paths import role

DEPTH = 8
# An object of an installed class takes this much of the depth, since it soon leads to the whole interpreter.
INSTALLED_STEP = 2
PLAIN = (str, bytes, int, float, bool, type(None))
COLLECTIONS = (dict, list, tuple, set, deque)
# By package, the attributes that any use fills. A logger's lead to all others, and to handlers that pytest swaps for each test.
FILLED_ON_USE = {
    "logging": ("manager", "parent", "handlers"),
    "flask": ("_got_first_request",),
    "werkzeug": ("_remap",),
    "starlette": ("middleware_stack",),
    "jinja2": ("cache",),
    # An entry of a weak dictionary goes whenever its object is collected.
    "weakref": ("data", "_pending_removals", "_dirty_len"),
}

_classes = {}


def describe(value, depth=DEPTH, seen=None):
    kind = type(value)
    if kind in PLAIN:
        # NaN differs from itself.
        return value if value == value else id(value)
    seen = {} if seen is None else seen
    if depth <= 0 or kind is FunctionType or issubclass(kind, ModuleType) or id(value) in seen:
        return id(value)
    # The value is kept, so that no other gets its id.
    seen[id(value)] = value
    if kind in (bytearray, count):
        return repr(value)
    if kind is ContextVar:
        return id(value), describe(value.get(None), depth - 1, seen)
    if kind is getattr(sys.modules.get("_sqlite3"), "Connection", None):
        return id(value), count_changes(value)
    if issubclass(kind, type):
        return id(value), is_own_class(value) and describe_attributes(type.__getattribute__(value, "__dict__"), depth - 1, seen)
    items = None
    if issubclass(kind, COLLECTIONS):
        items = hash(tuple(describe(each, depth - 1, seen) for each in list_items(value)))
    if kind in COLLECTIONS:
        return items
    attributes, step = read_attributes(value)
    return items or id(value), describe_attributes(attributes, depth - step, seen)


def list_items(collection):
    if issubclass(type(collection), dict):
        return [each for item in list(dict.items(collection)) for each in item]
    base = next(each for each in COLLECTIONS if issubclass(type(collection), each))
    return list(base.__iter__(collection))


def list_attributes(attributes):
    # Importing a submodule adds it to its package.
    items = list(attributes.items())
    return [(name, each) for name, each in items if not str(name).startswith("__") and not issubclass(type(each), ModuleType)]


def describe_attributes(attributes, depth, seen=None):
    return hash(tuple((name, describe(value, depth, seen)) for name, value in list_attributes(attributes)))


def read_attributes(value):
    """The attributes of an object that count as its state, and how much of the depth they take."""
    read_dict, slots, is_state, step, _ = inspect_class(type(value))
    attributes = {}
    if read_dict:
        with suppress(AttributeError):
            attributes.update(read_dict(value, "__dict__"))
    for name, slot in slots:
        with suppress(AttributeError):
            attributes[name] = slot.__get__(value)
    return {name: each for name, each in attributes.items() if is_state(str(name))}, step


def inspect_class(kind):
    if id(kind) not in _classes:
        owners = [type.__getattribute__(each, "__dict__") for each in type.__getattribute__(kind, "__mro__")]
        slots = [item for each in owners if "__slots__" in each for item in each.items() if type(item[1]) is MemberDescriptorType]
        is_own = is_own_class(kind)
        read_dict = (is_own or has_plain_attributes(owners)) and object.__getattribute__
        read_dict = read_thread_values if issubclass(kind, ThreadLocal) else read_dict
        # The class is kept, so that no other gets its id.
        _classes[id(kind)] = (read_dict, slots, pick_state(owners, is_own), 1 if is_own else INSTALLED_STEP, kind)
    return _classes[id(kind)]


def read_thread_values(value, name):
    """A thread starts with none, so code that cleans up after itself leaves None or an empty stack."""
    items = ThreadLocal.__getattribute__(value, name).items()
    return {key: each for key, each in items if each is not None and not (type(each) in COLLECTIONS and not each)}


def pick_state(owners, is_own):
    """Tells the attributes that count from those that an installed class fills on any use, and could work out again."""
    packages = [str(each.get("__module__")).partition(".")[0] for each in owners]
    filled = {name for package in packages for name in FILLED_ON_USE.get(package, ())}
    if is_own:
        return lambda name: name not in filled
    members = {name: each for owner in reversed(owners) for name, each in owner.items()}
    filled.update(name for name, each in members.items() if is_computed(each))
    # What is hashed by its value, such as a path, cannot change.
    is_value = type(members["__hash__"]) is FunctionType
    return lambda name: name not in filled and not (name[:1] == "_" and (is_value or "cache" in name))


def is_computed(member):
    """Whether a member of a class works out its value when asked, as a cached property does."""
    return hasattr(type(member), "__get__") and type(member) not in (FunctionType, MemberDescriptorType)


class Usual:
    pass


def has_plain_attributes(owners):
    """Whether `__dict__` is the one that Python gives a class. That of a lazy proxy builds the target when it is read."""
    usual = vars(Usual)["__dict__"]
    descriptor = next((each["__dict__"] for each in owners if "__dict__" in each), None)
    return type(descriptor) is type(usual) and descriptor.__doc__ == usual.__doc__


def count_changes(database):
    try:
        cursor = database.cursor()
        cursor.row_factory = None
        # A query inside an open transaction would take a lock that the test has not taken.
        return database.total_changes, database.in_transaction or cursor.execute("pragma schema_version").fetchall()[0]
    except Exception:
        # It is closed, or belongs to another thread.
        return None


def is_visible(value, depth=DEPTH):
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
    file = vars(module).get("__file__") if type(module) is ModuleType else None
    return name == "types" or (isinstance(file, str) and isinstance(role(file), str))
