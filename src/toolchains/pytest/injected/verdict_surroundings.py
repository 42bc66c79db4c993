"""Records the variables, the clock, the random numbers, the servers and the outside files that the project's code uses."""

import gc
import os
import sys
import time
from _weakref import ref
from sys import _getframe

from verdict_log import SHARED, guard, log
from verdict_paths import HOOK_CALL, IMPORTER, LIBRARY, NEUTRAL, OWN_FOLDER, is_standard, outside_path, role

ALL_VARIABLES = "*"
OBSERVERS = tuple(OWN_FOLDER + name for name in ("/verdict_surroundings.py", "/verdict_trace.py", "/verdict_log.py"))
# The rest of the standard library takes the time and makes up names only for its own bookkeeping, as logging does.
PASSES_ON = ("datetime", "_pydatetime", "random", "secrets", "uuid")
# These open their connections in compiled code, which raises no event.
NATIVE_CLIENTS = ("psycopg", "psycopg2", "MySQLdb", "mariadb", "pyodbc", "pymssql", "oracledb", "grpc", "pycurl", "zmq", "confluent_kafka")
# These functions read the clock when they get no more than so many arguments.
CLOCK_FUNCTIONS = {"time": 0, "time_ns": 0, "localtime": 0, "gmtime": 0, "ctime": 0, "asctime": 0, "strftime": 1}


class Caller:
    """Whose code is on the stack. `files` is empty when pytest, or the tracer, acts for itself."""

    def __init__(self):
        self.files = []
        self.through_library = self.is_loading = False
        frame = _getframe(1)
        while frame and frame.f_code.co_filename in OBSERVERS:
            frame = frame.f_back
        is_bookkeeping = frame and is_standard(frame.f_code.co_filename)
        self.is_bookkeeping = is_bookkeeping and frame.f_globals.get("__name__") not in PASSES_ON
        while frame:
            code = frame.f_code
            owner = role(code.co_filename)
            if isinstance(owner, str):
                self.files.append(owner)
                if code.co_name == "<module>":
                    break
            elif self.files:
                # All that lies beyond is pytest, and reading a frame is slow, since it raises an audit event.
                if owner == HOOK_CALL:
                    break
            elif owner == LIBRARY:
                self.through_library = True
            elif owner == IMPORTER and (self.through_library or self.is_loading):
                self.is_loading = True
            elif code.co_filename.startswith("<doctest"):
                self.files.append(SHARED)
            elif owner != NEUTRAL or not (is_standard(code.co_filename) or code.co_filename.startswith("<")):
                break
            elif code.co_name == "<module>":
                self.is_loading = True
            frame = frame.f_back


def add_input(kind, name):
    """A library may keep what it has read for later tests, so that counts for all of them."""
    caller = Caller()
    for owner in [SHARED] if caller.files and caller.through_library else caller.files:
        log.add(kind, owner, name)


def add_outside(path, is_listed=False):
    file = outside_path(path)
    if file:
        add_input("outside", file.rstrip("/") + "/" if is_listed else file)


def add_unrepeatable(kind):
    caller = Caller()
    for owner in () if caller.is_loading or caller.is_bookkeeping else caller.files:
        log.add(kind, owner, caller.files[0])


class Watched:
    """Stands in for a built-in function that raises no event. Unlike a function, it does not become a method."""

    def __init__(self, module, name, observe):
        self.__wrapped__ = getattr(module, name)
        self.__name__ = self.__qualname__ = name
        self.__module__ = module.__name__
        self.observe = observe
        setattr(module, name, self)

    def __call__(self, *arguments, **options):
        guard(self.observe, *arguments or [options.get("path")][: len(options)])
        return self.__wrapped__(*arguments, **options)

    def __reduce__(self):
        return self.__name__


class Surroundings:
    def __init__(self, tracer):
        self.tracer = tracer
        self.servers = []
        self.restore_clock = []
        self.follows_random = False
        self.handlers = {
            "import": self.on_load,
            "socket.bind": lambda server, _address: self.servers.append(ref(server)),
            "socket.connect": self.on_connect,
            "socket.sendto": self.on_connect,
            "socket.getaddrinfo": self.on_lookup,
            "socket.gethostbyname": self.on_lookup,
        }
        self.watch_variables()
        self.watch_clock()
        Watched(os, "urandom", lambda *_: add_unrepeatable("random"))

    def watch_variables(self):
        kind = type(os.environ)
        read, list_names = kind.__getitem__, kind.__iter__

        def __getitem__(environment, name):
            __tracebackhide__ = True
            if isinstance(name, (str, bytes)):
                guard(add_input, "variable", name if isinstance(name, str) else name.decode(errors="replace"))
            return read(environment, name)

        def __iter__(environment):
            guard(add_input, "variable", ALL_VARIABLES)
            return list_names(environment)

        kind.__getitem__, kind.__iter__ = __getitem__, __iter__

    def watch_clock(self):
        from datetime import date, datetime

        for name, most in CLOCK_FUNCTIONS.items():
            self.restore_clock.append((vars(time), name, getattr(time, name)))
            Watched(time, name, lambda *given, most=most: given[most:] in ((), (None,)) and add_unrepeatable("clock"))
        for kind, name in ((datetime, "now"), (datetime, "utcnow"), (date, "today")):
            # A built-in class refuses new attributes, and a subclass in its place would break checks of types.
            attributes = gc.get_referents(vars(kind))[0]
            self.restore_clock.append((attributes, name, attributes[name]))
            attributes[name] = watch_class_method(name, attributes[name])
        clear_type_cache()

    def watch_random(self, random):
        self.follows_random = True
        for name in random.__all__:
            if name not in ("seed", "getstate", "setstate") and hasattr(getattr(random, name), "__self__"):
                Watched(random, name, lambda *_: add_unrepeatable("random"))

    def on_load(self, name, *_):
        if name in NATIVE_CLIENTS:
            log.add("connect", SHARED, name)
        if name == "time_machine":
            # It rewrites the built-in functions in memory, so it must find the real ones.
            for attributes, attribute, original in self.restore_clock:
                attributes[attribute] = original
            clear_type_cache()
            log.add("clock", SHARED, "time_machine")

    def on_connect(self, _client, address):
        name = describe_address(address)
        owners = self.list_clients()
        # A server learns its port only after the event that tells of it.
        for server in filter(None, (each() for each in self.servers)):
            if server.fileno() >= 0:
                self.tracer.add("listen", owners, [describe_address(server.getsockname())])
        self.tracer.add("connect", owners, [name])

    def on_lookup(self, host, *_):
        if host:
            self.tracer.add("connect", self.list_clients(), [os.fsdecode(host)])

    def list_clients(self):
        return Caller().files or [self.tracer.running or SHARED]


def watch_class_method(name, original):
    def method(kind, *arguments, **options):
        guard(add_unrepeatable, "clock")
        return original.__get__(None, kind)(*arguments, **options)

    method.__name__ = method.__qualname__ = name
    return classmethod(method)


def clear_type_cache():
    (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()


def describe_address(address):
    return "%s:%s" % address[:2] if isinstance(address, tuple) else str(address)
