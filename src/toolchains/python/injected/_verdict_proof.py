"""Imported by each Python file that a proof edits.

It switches a function's break on while the test that it is meant for runs.
"""

import contextlib
import copy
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

logged = set()
# Only the outermost call is broken: two wrong results could cancel each other out.
busy = []


def current_test():
    """The running test's file name, classes and name, in the form of the plan's keys."""
    if "*" in PLAN:
        return "*"
    node = re.sub(r" \(\w+\)$", "", os.environ.get("PYTEST_CURRENT_TEST", ""))
    file, _, rest = node.partition("::")
    return os.path.basename(file) + "::" + rest


def log(what):
    os.write(HITS, (json.dumps({"test": current_test(), "id": what}) + "\n").encode())


def note_crash(*error, usual=sys.excepthook):
    """A command that dies of a break fails its test's assertions too, which would hide that it was only a crash."""
    log("crash")
    usual(*error)


sys.excepthook = note_crash


def planned_break(number):
    test = current_test()
    kind = None if busy else PLAN.get(test, {}).get(str(number))
    if kind and (test, number) not in logged:
        logged.add((test, number))
        log(number)
    if kind == "throw":
        raise RuntimeError("verdict made this function raise")
    return None if kind == "mark" else kind


def breakable(number, fallback):
    def decorate(function):
        @functools.wraps(function)
        def call(*args, **kwargs):
            kind = planned_break(number)
            if kind != "result":
                return fallback() if kind else function(*args, **kwargs)
            busy.append(number)
            try:
                return alter(function(*args, **kwargs))
            except Exception:
                return fallback()
            finally:
                busy.pop()

        @functools.wraps(function)
        async def call_async(*args, **kwargs):
            kind = planned_break(number)
            if kind != "result":
                return fallback() if kind else await function(*args, **kwargs)
            busy.append(number)
            try:
                return alter(await function(*args, **kwargs))
            except Exception:
                return fallback()
            finally:
                busy.pop()

        wrapper = call_async if inspect.iscoroutinefunction(function) else call
        # Some frameworks choose what to pass by the signature, and do not look behind a wrapper.
        with contextlib.suppress(NameError):
            wrapper.__signature__ = inspect.signature(function)
        return wrapper

    return decorate


def alter(value, depth=0):
    """Another value of the same type. Text is never emptied: joined into a path, it could name the root."""
    if isinstance(value, enum.Enum):
        return next((other for other in type(value) if other is not value), value)
    if value is None or isinstance(value, str):
        return "other" if value == "broken" else "broken"
    if isinstance(value, (bytes, os.PathLike)):
        return b"broken" if isinstance(value, bytes) else type(value)("broken")
    if isinstance(value, numbers.Number):
        return type(value)(0 if value else 1)
    if isinstance(value, (list, set, frozenset)):
        return type(value)([] if value else ["broken"])
    if depth > 4 or callable(value):
        return value
    if isinstance(value, tuple):
        items = [alter(item, depth + 1) for item in value] or ["broken"]
        return value._make(items) if hasattr(value, "_make") else tuple(items)
    if isinstance(value, dict):
        return {key: alter(item, depth + 1) for key, item in value.items()} or {"broken": True}
    if not hasattr(value, "__dict__"):
        return value
    altered = copy.copy(value)
    vars(altered).update(alter(vars(value), depth + 1))
    return altered
