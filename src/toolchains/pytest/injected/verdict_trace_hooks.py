"""Tells the tracer which file, fixture or test pytest is at."""

import importlib.util
import json
import os
import sys
from contextlib import contextmanager
from os import environ
from urllib.parse import unquote

import pytest
from verdict_describe import describe, is_visible
from verdict_log import LABEL_VARIABLE, PROCESS, SHARED, guard, log
from verdict_paths import LIBRARY, NEUTRAL, ROOT, project_paths, role
from verdict_state import state
from verdict_surroundings import Watched
from verdict_trace import loaded, tracer

# From here on, what pytest reads for itself is left out. It scans the test folders before it is configured.
tracer.is_pytest = True


def on_named_module(name=None, *_):
    """A module that is asked for by name, with no import of it."""
    if isinstance(name, str) and not name.startswith("."):
        tracer.add_import(tracer.load_owners(), name, ())


Watched(importlib.util, "find_spec", on_named_module)
if hasattr(sys.modules.get("_pytest.monkeypatch"), "resolve"):
    Watched(sys.modules["_pytest.monkeypatch"], "resolve", on_named_module)


class TraceHooks:
    def __init__(self, config, make_id):
        self.make_id = make_id
        self.is_together = False
        self.opaque_fixtures = set()
        log.is_buffered = True
        config.add_cleanup(self.finish)
        log.add("pytest", SHARED, "calls" if tracer.calls else "")
        tracer.add("path", [SHARED], project_paths(getattr(config, "inipath", None)))
        if checks_coverage(config):
            self.keep_together("its coverage is checked")
        for package in installed_copies():
            log.add("unknown", SHARED, "the tests run an installed copy of %s; install it with -e" % package)

    def finish(self):
        log.is_buffered = False
        log.flush()

    def keep_together(self, reason):
        self.is_together = True
        log.add("together", SHARED, reason)

    def check_state(self, file):
        changed = not self.is_together and state.find_change()
        if changed:
            self.keep_together("%s leaves state behind in %s" % (file, changed))
        for name in () if self.is_together else state.list_used_caches():
            log.add("leaves", file)
            log.add("opaque", file, name)

    @contextmanager
    def labelled(self, label):
        outer = log.label
        self.switch(label)
        try:
            yield
        finally:
            self.switch(outer)
            log.flush()

    def switch(self, label):
        log.label = environ[LABEL_VARIABLE] = label
        if tracer.calls:
            tracer.calls.reset()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector):
        # Before pytest 8, a package is a file too.
        is_file = isinstance(collector, pytest.File) and not isinstance(collector, pytest.Package)
        paths = project_paths(getattr(collector, "path", None) or collector.fspath) if is_file else ()
        if not paths:
            yield
            return
        tracer.collecting = paths[0]
        guard(state.remember_process)
        with self.labelled(paths[0]):
            yield
        tracer.collecting = None
        guard(self.check_state, paths[0])

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef):
        with self.labelled(log.label if fixturedef.scope == "function" else fixture_label(fixturedef)):
            yield
        if fixturedef.scope != "function":
            log.add("fixture", log.label, fixture_label(fixturedef))
            # Its teardown runs at the end of some later test, which may not use it. The last finalizer runs first.
            fixturedef.addfinalizer(self.start_teardown)
        if is_shared_between_files(fixturedef) and getattr(fixturedef, "cached_result", None):
            guard(self.watch_value, fixturedef)

    def watch_value(self, fixturedef):
        """A test that changes a shared fixture's value can fail another file, which would not run again by itself."""
        value = fixturedef.cached_result[0]
        before = describe(value)
        if not is_visible(value):
            self.opaque_fixtures.add(fixturedef.argname)

        def compare():
            if not self.is_together and describe(value) != before:
                self.keep_together("a test leaves state behind in the fixture " + fixturedef.argname)

        fixturedef.addfinalizer(lambda: guard(compare))

    def start_teardown(self):
        self.switch("teardown")

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item, nextitem):
        label = self.make_id(item)
        tracer.running = label.partition("::")[0]
        with self.labelled(label):
            for definitions in getattr(getattr(item, "_fixtureinfo", None), "name2fixturedefs", {}).values():
                tracer.add("fixture", [label], [fixture_label(each) for each in definitions if each.scope != "function"])
            yield
            log.is_closing_file = False
            log.add("test", tracer.running, label)
        if self.ends_file(nextitem):
            guard(self.check_state, tracer.running)
        tracer.running = None

    def ends_file(self, nextitem):
        return not nextitem or self.make_id(nextitem).partition("::")[0] != tracer.running

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_teardown(self, item, nextitem):
        log.is_closing_file = self.ends_file(nextitem)
        # By now the test has also asked for the fixtures that its signature does not name.
        for name, definition in getattr(getattr(item, "_request", None), "_fixture_defs", {}).items():
            if hasattr(definition, "func") and is_shared_between_files(definition):
                log.add("leaves", tracer.running)
            if name in self.opaque_fixtures:
                log.add("opaque", tracer.running, "the fixture " + name)


def checks_coverage(config):
    """Under `coverage run`, a later command may check a threshold."""
    plugin = config.pluginmanager.get_plugin("_cov")
    if plugin:
        return bool(plugin.options.cov_fail_under)
    return "coverage" in sys.modules and sys.modules["coverage"].Coverage.current() is not None


def is_shared_between_files(fixturedef):
    """Whether it is one of the project's own fixtures, whose value one test file may change for the next."""
    module = getattr(fixturedef.func, "__module__", None)
    return fixturedef.scope in ("package", "session") and role(loaded(module).get("__file__") or "?") not in (NEUTRAL, LIBRARY)


def fixture_label(fixturedef):
    return "fixture %s %d" % (PROCESS, id(fixturedef))


def installed_copies():
    """Packages that were installed from the project as a copy, so that its own files are never loaded."""
    folders = [folder for folder in sys.path if folder.endswith("-packages") and os.path.isdir(folder)]
    for folder in folders:
        for name in os.listdir(folder):
            try:
                with open(os.path.join(folder, name, "direct_url.json"), encoding="utf-8") as file:
                    origin = json.load(file)
            except (OSError, ValueError):
                continue
            is_ours = (unquote(origin.get("url", "")) + "/").startswith("file://" + ROOT + "/")
            if is_ours and not origin.get("dir_info", {}).get("editable"):
                yield name.partition("-")[0]
