"""Imported by each Python file that a proof edits.

It switches a function's break on while the test that it is meant for runs.
"""

import contextlib
import copy
import copyreg
import datetime
import enum
import functools
import inspect
import json
import numbers
import os
import re
import sys

FOLDER = os.path.dirname(__file__)
with open(os.path.join(FOLDER, "plan.json"), encoding="utf-8") as plan_file:
    PLAN = json.load(plan_file)
# Opened now, before a test can replace `open`.
HITS = os.open(os.path.join(FOLDER, "hits"), os.O_WRONLY | os.O_APPEND | os.O_CREAT)
DEPTH = 5

logged = set()
# Only the outermost call is broken: two wrong results could cancel each other out.
busy = set()


class Other(Exception):
    """Raised in place of the exception that a function raises."""


def current_test():
    """The running test's file name, classes and name, in the form of the plan's keys."""
    if "*" in PLAN:
        return "*"
    file, _, rest = os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" (")[0].partition("::")
    test = os.path.basename(file) + "::" + rest
    return test if test in PLAN else ""


def log(number, what, dumps=json.dumps, write=os.write):
    hit = (current_test(), number, what)
    if hit not in logged:
        logged.add(hit)
        write(HITS, (dumps({"test": hit[0], "id": number, "what": what}) + "\n").encode())


def note_crash(*error, usual=sys.excepthook):
    """A command that dies of a break fails its test's assertions too, which would hide that it was only a crash."""
    log("process", "crashed")
    usual(*error)


def note_exit(status=None, usual=sys.exit):
    if status:
        log("process", "failed")
    usual(status)


sys.excepthook = note_crash
if "pytest" not in sys.modules:
    sys.exit = note_exit


def planned_break(number):
    return PLAN.get(current_test(), {}).get(str(number))


def condition(number, index, value):
    kind, name = planned_break(number), "condition %d" % index
    if kind in (name, "watch"):
        log(number, name)
    return not value if kind == name else value


class Call:
    """One call of a function whose break is on. As a context manager it deals with what the function raises."""

    def __init__(self, number, kind, instance):
        self.number, self.kind, self.instance = number, kind, instance
        log(number, "reached")
        if kind == "throw":
            raise RuntimeError("verdict made this function raise")

    def __enter__(self):
        if self.kind in ("result", "nothing"):
            busy.add(self.number)

    def __exit__(self, _type, error, _traceback):
        busy.discard(self.number)
        if not isinstance(error, (Exception, SystemExit)):
            return
        log(self.number, "threw" if isinstance(error, Exception) or error.code else "nothing")
        if self.kind == "result" and isinstance(error, Exception) and not miss_status(error):
            raise Other("verdict raised another") from None

    def returned(self, value):
        log(self.number, "nothing" if value is None and self.instance is None else "value")
        if self.kind != "result":
            return None if self.kind == "nothing" else value
        if self.instance is None:
            return miss(value)
        return miss_fields(self.instance, 0)


def breakable(number, fallback):
    def decorate(function):
        def begin(args):
            kind = None if number in busy else planned_break(number)
            return kind and Call(number, kind, args[0] if function.__name__ == "__init__" else None)

        def plain(*args, **kwargs):
            call = begin(args)
            if not call or call.kind == "body":
                return fallback() if call else function(*args, **kwargs)
            with call:
                value = function(*args, **kwargs)
            return call.returned(value)

        async def coroutine(*args, **kwargs):
            call = begin(args)
            if not call or call.kind == "body":
                return fallback() if call else await function(*args, **kwargs)
            with call:
                value = await function(*args, **kwargs)
            return call.returned(value)

        # Frameworks ask whether a function is a generator, so the wrapper must be one too.
        def generator(*args, **kwargs):
            return (yield from plain(*args, **kwargs) or ())

        wrapper = coroutine if inspect.iscoroutinefunction(function) else plain
        wrapper = functools.wraps(function)(generator if inspect.isgeneratorfunction(function) else wrapper)
        # Some frameworks choose what to pass by the signature, and do not look behind a wrapper.
        with contextlib.suppress(NameError):
            wrapper.__signature__ = inspect.signature(function)
        return wrapper

    return decorate


def miss_status(value):
    """Adds one to the status of an HTTP response or error. False for any other value."""
    with contextlib.suppress(AttributeError, TypeError):
        value.status_code += 1
        return True
    return False


def miss_fields(value, depth):
    own = getattr(value, "__dict__", {})
    slots = {name: getattr(value, name) for name in copyreg._slotnames(type(value)) if hasattr(value, name)}
    for name, item in {**slots, **own}.items():
        # A private field may hold a framework's own state, which is left as it is.
        if name.startswith("_") and hasattr(item, "__dict__"):
            continue
        if name in own:
            own[name] = miss(item, depth + 1)
        else:
            object.__setattr__(value, name, miss(item, depth + 1))


def shift(found):
    return chr(ord(found.group()) + (-1 if found.group() in "zZ9" else 1))


def miss(value, depth=0):
    """A near miss: a value of the same type and shape in which every part is slightly wrong.

    The original is left as it is, since a cache may hold it. Text is never emptied: joined into a path, it could name
    the root.
    """
    if isinstance(value, enum.Enum):
        return next((other for other in type(value) if other is not value), value)
    if value is None:
        return "broken" if depth == 0 else None
    if isinstance(value, str):
        return re.sub("[a-zA-Z0-9]", shift, value) + "x"
    if isinstance(value, bytes):
        return miss(value.decode("latin1")).encode("latin1")
    if isinstance(value, os.PathLike):
        return type(value)(miss(os.fspath(value)))
    if isinstance(value, numbers.Number):
        return not value if isinstance(value, bool) else value + 1 if value + 1 != value else 1
    if isinstance(value, (datetime.date, datetime.timedelta)):
        return value + datetime.timedelta(days=1, seconds=3661)
    if depth > DEPTH or isinstance(value, type) or inspect.ismodule(value):
        return value
    if inspect.isfunction(value):
        return functools.wraps(value)(lambda *args, **kwargs: miss(value(*args, **kwargs)))
    if isinstance(value, list):
        return [miss(item, depth + 1) for item in (value + value[:1])[::-1]] or ["broken"]
    if isinstance(value, (set, frozenset)):
        return type(value)([*miss(list(value), depth), "broken"])
    if isinstance(value, tuple):
        items = [miss(item, depth + 1) for item in value] or ["broken"]
        return value._make(items) if hasattr(value, "_make") else tuple(items)
    if isinstance(value, dict):
        return {key: miss(item, depth + 1) for key, item in value.items()} or {"broken": True}
    if hasattr(value, "__next__") and not hasattr(value, "read"):
        return (miss(item, depth + 1) for item in value)
    if not (hasattr(value, "__dict__") or hasattr(value, "__slots__")) or miss_status(value):
        return value
    with contextlib.suppress(Exception):
        value = copy.copy(value)
        miss_fields(value, depth)
    return value
