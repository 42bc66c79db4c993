"""Records the functions of the project that each test runs."""

import os
import sys

from verdict_log import SHARED, log
from verdict_paths import role

IS_FUNCTION = 0x1
TOOL = 4
monitoring = getattr(sys, "monitoring", None)


def record(code):
    if not code.co_name.startswith("<"):
        log.add("call", log.label, "%d %s %s" % (code.co_firstlineno, code.co_name, role(code.co_filename)))


class MonitoredCalls:
    """From Python 3.12, each function reports its first call in a test and then runs at full speed."""

    def __init__(self):
        self.called = []
        monitoring.use_tool_id(TOOL, "verdict")
        log.add("counts")
        monitoring.register_callback(TOOL, monitoring.events.PY_START, self.on_start)

    def watch(self, code):
        if code.co_flags & IS_FUNCTION:
            monitoring.set_local_events(TOOL, code, monitoring.events.PY_START)
        elif code.co_name == "<module>":
            log.add("watched", SHARED, role(code.co_filename))
        for inner in code.co_consts:
            if isinstance(inner, type(code)):
                self.watch(inner)

    def on_start(self, code, _offset):
        monitoring.set_local_events(TOOL, code, 0)
        self.called.append(code)
        record(code)

    def reset(self):
        called, self.called = self.called, []
        for code in called:
            monitoring.set_local_events(TOOL, code, monitoring.events.PY_START)


class ProfiledCalls:
    """An older Python reports every call, which is several times slower."""

    def __init__(self):
        import threading

        self.called = set()
        threading.setprofile(self.on_event)
        sys.setprofile(self.on_event)

    def watch(self, code):
        pass

    def on_event(self, frame, event, _argument):
        if event != "call":
            return
        code = frame.f_code
        # Code objects of different files can be equal.
        key = (code.co_filename, code)
        if key not in self.called:
            self.called.add(key)
            if code.co_flags & IS_FUNCTION and isinstance(role(code.co_filename), str):
                record(code)

    def reset(self):
        self.called = set()
        # Python drops a profiler after an error in it, such as in a test that overflows the stack.
        if sys.getprofile() is None:
            sys.setprofile(self.on_event)


def watch_calls():
    """None if that would cost more than was asked for."""
    if monitoring and monitoring.get_tool(TOOL) is None:
        return MonitoredCalls()
    return ProfiledCalls() if "VERDICT_TRACE_FUNCTIONS" in os.environ else None
