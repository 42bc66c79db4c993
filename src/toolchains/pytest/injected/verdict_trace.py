"""
Records what a Python process uses, as edges from the project's files that asked to what they asked for.

Modules and caches outlive a test, so only the first test to need something loads it. An edge from the file that
asked holds for every test that depends on that file. What a library asks for may be cached there, so it is shared.
"""

import builtins
import importlib
import os
import sys
from sys import _getframe

from verdict_calls import watch_calls
from verdict_children import cannot_trace, watch_children
from verdict_log import SHARED, guard, log
from verdict_paths import COVERAGE, DOCTEST, HOOK_CALL, IMPORTER, LIBRARY, NEUTRAL, is_standard, outside_path, project_paths, role
from verdict_state import state
from verdict_surroundings import Caller, Surroundings, Watched, add_outside

MODULE_ATTRIBUTES = vars(type(sys))["__dict__"]
WRITES_ONLY = os.O_WRONLY | os.O_TRUNC
WRITES = ("os.mkdir", "os.truncate", "os.chmod", "shutil.rmtree")
WRITES_TWO = ("os.rename", "os.link", "os.symlink")
STARTS_PROGRAM = ("os.system", "os.exec", "os.spawn", "os.posix_spawn", "subprocess.Popen")


class Tracer:
    def __init__(self):
        self.is_pytest = False
        # The file that pytest is loading, and the file whose test it is running.
        self.collecting = None
        self.running = None
        self.imports = set()
        self.follows_children = False
        self.calls = watch_calls()
        self.surroundings = Surroundings(self)
        self.handlers = {
            **self.surroundings.handlers,
            "open": self.on_open,
            "exec": self.on_exec,
            "os.remove": self.on_remove,
            "os.rmdir": self.on_remove,
            "os.listdir": self.on_list,
            "os.scandir": self.on_list,
            "sqlite3.connect": self.on_database,
            "ctypes.dlopen": self.on_library,
            **{event: lambda path, *_: self.on_write(path) for event in WRITES},
            **{event: lambda *paths: [self.on_write(each) for each in paths[:2]] for event in WRITES_TWO},
            **{event: self.on_program for event in STARTS_PROGRAM},
        }
        log.add("process")
        for module in list(sys.modules.values()):
            self.add_module([SHARED], module)
            add_text(attributes(module).get("__file__"))
        self.watch_imports()
        self.watch_lookups()
        self.watch_events()

    def owners(self, through_imports):
        """The project's files on the stack. Empty when pytest, or a tool that only observes, acts for itself."""
        found = []
        frame = _getframe(1)
        while frame:
            code = frame.f_code
            owner = role(code.co_filename)
            if owner == DOCTEST:
                owner = self.running or LIBRARY
            if isinstance(owner, str):
                found.append(owner)
                if code.co_name == "<module>":
                    break
            elif owner == HOOK_CALL:
                return found if found or self.is_pytest else [SHARED]
            elif not found and owner == LIBRARY:
                return [SHARED]
            elif not found and owner in (IMPORTER, COVERAGE) and not through_imports:
                return []
            frame = frame.f_back
        return found or [SHARED]

    def load_owners(self):
        return self.owners(True) or [self.running or SHARED]

    def add(self, kind, owners, targets):
        for target in targets:
            for owner in owners:
                log.add(kind, owner, target)

    def add_path(self, kind, path, through_imports=False):
        paths = project_paths(path)
        add_outside(path, kind == "folder")
        owners = paths and self.owners(through_imports)
        self.add(kind, owners, paths)
        return paths if owners else ()

    def add_module(self, owners, module):
        file = attributes(module).get("__file__")
        if isinstance(file, str):
            self.add_code(owners, file)
            if isinstance(role(file), str) and role(file) != self.collecting:
                state.remember(role(file), attributes(module))
            elif role(file) == LIBRARY and (self.collecting or self.running) in owners:
                state.remember_package(attributes(module))
        is_pythons = not isinstance(file, str) or is_standard(file)
        if is_pythons and attributes(module) and (self.collecting or self.running) and owners != [SHARED]:
            state.remember_package(attributes(module), only_functions=True)

    def add_code(self, owners, filename):
        file = role(filename)
        if not isinstance(file, str) or (file == self.collecting and owners == [SHARED]):
            return
        self.add("path", owners, [file])
        if file.endswith((".so", ".dylib")):
            self.add("unknown", owners, ["it loads the compiled module " + file])

    def watch_events(self):
        handlers = self.handlers

        def on_event(event, arguments):
            if event in handlers:
                guard(handlers[event], *arguments)
            elif event == "object.__getattr__" and arguments[1] == "__code__":
                guard(on_code, arguments[0], _getframe().f_back)

        sys.addaudithook(on_event)

    def on_open(self, path, _mode, flags):
        if flags & (WRITES_ONLY | os.O_RDWR):
            self.on_write(path, flags & os.O_APPEND and not flags & os.O_EXCL)
        if flags & WRITES_ONLY:
            return
        reader = _getframe(2).f_back
        if not (reader and is_loader(reader)):
            add_text(path)
        # pkgutil reads a package's data through the importer.
        is_data = isinstance(path, str) and not path.endswith((".py", ".pyc"))
        for file in self.add_path("path", path, is_data):
            log.add("read", log.label, file)

    def on_write(self, path, only_appends=False):
        """A test file that leaves something behind must run beside the others, which may stumble over it."""
        owner = (self.running or self.collecting) if self.is_pytest else SHARED
        paths = project_paths(path)
        if owner is None:
            self.add("report", [] if Caller().files else [SHARED], paths)
            return
        # Tests in two shards may append to one log, since neither depends on what it holds.
        for kind in ("write",) if only_appends else ("write", "lookup"):
            self.add(kind, [owner], paths)
        outside = not only_appends and outside_path(path)
        if outside and ("outside", owner, outside) not in log.seen and Caller().files:
            log.add("outside", owner, outside)

    def on_remove(self, path, folder_descriptor):
        # `shutil.rmtree` names each entry from its open folder, and has raised an event of its own.
        if folder_descriptor == -1:
            self.on_write(path)

    def on_list(self, path):
        self.add_path("folder", path)

    def on_database(self, name):
        if isinstance(name, str) and name.startswith("file:"):
            name = name[len("file:") :].partition("?")[0]
        if name and name != ":memory:":
            self.add_path("path", name)
            self.on_write(name)

    def on_library(self, name):
        if name and "/" in str(name):
            self.add("unknown", self.load_owners(), ["it loads the library " + file for file in project_paths(name)])

    def on_exec(self, code):
        filename = getattr(code, "co_filename", "<none>")
        if isinstance(role(filename), str):
            self.add_code(self.load_owners(), filename)
            if self.calls:
                self.calls.watch(code)
        elif filename.startswith("/") and outside_path(filename):
            log.add("outside", SHARED, filename)

    def on_program(self, program, *_):
        # This frame, `guard` and `on_event` stand above the caller.
        if not (self.follows_children and _getframe(3).f_globals.get("__name__") == "subprocess"):
            self.add("program", self.load_owners(), [cannot_trace(program)])

    def on_lookup(self, path=None, *_):
        if self.add_path("lookup", path):
            add_text(path)

    def watch_lookups(self):
        for name in ("stat", "lstat", "access"):
            original = getattr(os, name)
            lookup = Watched(os, name, self.on_lookup)
            for supported in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks, os.supports_effective_ids):
                if original in supported:
                    supported.add(lookup)

    def watch_imports(self):
        """No event tells of an import of a module that is already loaded."""
        original_import, original_import_module = builtins.__import__, importlib.import_module

        def __import__(name, globals=None, locals=None, fromlist=(), level=0):
            __tracebackhide__ = True
            try:
                return original_import(name, globals, locals, fromlist, level)
            except ImportError as error:
                # Flask tells a missing module from a broken one by the depth of the traceback, so this frame stays out.
                error.__traceback__ = error.__traceback__.tb_next
                raise
            finally:
                package = globals.get("__package__") if level and globals else None
                guard(self.on_import, _getframe().f_back, name, package, level, fromlist)

        def import_module(name, package=None):
            __tracebackhide__ = True
            try:
                return original_import_module(name, package)
            finally:
                bare = name.lstrip(".")
                guard(self.on_import, None, bare, package, len(name) - len(bare), ())

        # Warnings pass over frames with such a file name, so a deprecated module still blames its importer.
        for wrapper in (__import__, import_module):
            wrapper.__code__ = wrapper.__code__.replace(co_filename="<verdict importlib._bootstrap>")
        builtins.__import__, importlib.import_module = __import__, import_module

    def on_import(self, caller, name, package, level, fromlist):
        if not self.follows_children and name == "subprocess" and "Popen" in loaded(name):
            self.follows_children = True
            watch_children(sys.modules["subprocess"].Popen, self)
        if not self.surroundings.follows_random and name == "random" and "getrandbits" in loaded(name):
            self.surroundings.watch_random(sys.modules["random"])
        importer = role(caller.f_code.co_filename) if caller else NEUTRAL
        if isinstance(importer, str):
            statement = (importer, name, level, *(fromlist or ()))
            if statement in self.imports:
                return
            self.imports.add(statement)
        if level:
            name = ".".join(filter(None, [(package or "").rsplit(".", level - 1)[0], name]))
        # Most imports are those of libraries among themselves.
        if caller and not isinstance(importer, str) and not may_be_project(name.partition(".")[0]):
            return
        self.add_import([importer] if isinstance(importer, str) else self.load_owners(), name, fromlist or ())

    def add_import(self, owners, name, fromlist):
        parts = name.split(".")
        if "*" in fromlist:
            fromlist = loaded(name).get("__all__", ())
        modules = [".".join(parts[: length + 1]) for length in range(len(parts))]
        for module in modules + [name + "." + each for each in fromlist if name + "." + each in sys.modules]:
            self.add_module(owners, sys.modules.get(module))
        # A new file could take the place of what was found, or provide what was not.
        missing = [name + "." + each for each in fromlist if each not in loaded(name)]
        for module in modules + missing if owners != [SHARED] else ():
            parent, _, last = module.rpartition(".")
            for folder in loaded(parent).get("__path__", ()) if parent else sys.path:
                for ending in (".py", "/__init__.py") if isinstance(folder, str) else ():
                    self.add("lookup", owners, project_paths((folder or ".") + "/" + last + ending))


def add_text(path):
    """Any part of this file may matter, whichever of its functions run. Its text may be cached, so this is for all tests."""
    for file in project_paths(path) if path else ():
        if file.endswith(".py"):
            log.add("text", SHARED, file)


def is_loader(frame):
    owner = role(frame.f_code.co_filename)
    return owner == COVERAGE or (owner == IMPORTER and frame.f_back.f_code.co_name == "get_code")


def on_code(function, reader):
    """Whoever takes a function's code may run it unseen, as numba and cloudpickle do. Python itself reads its signature."""
    if reader and (role(reader.f_code.co_filename) != NEUTRAL or reader.f_globals.get("__name__") == "dis"):
        add_text(function.__code__.co_filename)


def attributes(module):
    """A lazy module loads, or fails, when it is asked for an attribute in the usual way."""
    return MODULE_ATTRIBUTES.__get__(module) if issubclass(type(module), type(sys)) else {}


def loaded(name):
    return attributes(sys.modules.get(name))


def may_be_project(package):
    file = loaded(package).get("__file__")
    return isinstance(role(file), str) if file else "__path__" in loaded(package)


tracer = Tracer()
