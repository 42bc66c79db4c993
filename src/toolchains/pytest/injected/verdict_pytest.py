"""The pytest plugin that tells verdict what became of each test. PYTEST_DONT_REWRITE"""

import json
import os
import re
import sys
import traceback
import uuid
from functools import lru_cache
from pathlib import Path

import pytest
from _pytest.fixtures import FixtureDef

# Tests replace these functions and variables, so they are read at load.
from json import dumps
from os import write
from os.path import realpath

with open(os.environ["VERDICT_REQUEST"], encoding="utf-8") as request_file:
    REQUEST = json.load(request_file)
EVENTS = os.open(os.environ["VERDICT_EVENTS"], os.O_WRONLY | os.O_APPEND)
ONLY = set(REQUEST["only"]) if "only" in REQUEST else None
EXCEPT = set(REQUEST["except"]) if "except" in REQUEST else None
ONLY_NAMES = {os.path.basename(file) for file in ONLY or ()}
FOCUS = set(REQUEST["focus"]) if "focus" in REQUEST else None
DETAIL_CHARACTERS = 8000
NO_TESTS_COLLECTED = 5
TEST_CODE = re.compile(r"/tests?/|/(conftest|test_\w*|\w*_test)\.py$")
# Without its start-up file, the tracer would have missed what was loaded before now.
IS_TRACED = "verdict_trace" in sys.modules

if IS_TRACED:
    from verdict_trace_hooks import TraceHooks


def pytest_configure(config):
    # One file that does not load must not keep all others from running.
    config.option.continue_on_collection_errors = True
    config.pluginmanager.register(Reporter(config), "verdict-reporter")
    if ONLY is not None or FOCUS is not None:
        config.pluginmanager.register(Selection(), "verdict-selection")
    if IS_TRACED:
        config.pluginmanager.register(TraceHooks(config, make_id), "verdict-trace")


def emit(*events):
    write(EVENTS, "".join(dumps(event) + "\n" for event in events).encode())


# Each test asks for its file twice, and the tracer looks at every folder on the way.
resolve_file = lru_cache(maxsize=None)(realpath)


def node_file(node):
    return resolve_file(str(getattr(node, "path", None) or node.fspath))


def describe(item):
    """A test's file, its classes and name, and its line if that file declares it."""
    if "_verdict_place" not in vars(item):
        chain = item.listchain()
        files = [index for index, node in enumerate(chain) if isinstance(node, pytest.File)]
        titles = [node.name for node in chain[files[-1] + 1 if files else -1 :] if node.name != "()"]
        declared_in, line, _ = item.reportinfo()
        place = {"file": node_file(item), "titles": titles}
        if line is not None and resolve_file(str(declared_in)) == place["file"]:
            place["line"] = line + 1
        item._verdict_place = place
    return item._verdict_place


def describe_failure(error, test_file, detail=None, is_call=False):
    """`is_call`: it was raised by the test itself, and not by a fixture."""
    frames = [
        (realpath(frame.f_code.co_filename), line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if is_in_project(frame.f_code.co_filename)
    ]
    own_frames = [frame for frame in frames if frame[0] == test_file]
    is_timeout = isinstance(error, pytest.fail.Exception) and str(error).startswith("Timeout")
    is_check = isinstance(error, (AssertionError, pytest.fail.Exception)) and not is_timeout
    # An `assert` in the code under test is a crash: it is no check of the test's own.
    thrower = frames[-1][0] if frames else test_file
    is_own = thrower == test_file or TEST_CODE.search(thrower[len(REQUEST["root"]) :])
    summary = traceback.format_exception_only(type(error), error)
    failure = {
        "kind": "assertion" if is_check and is_call and is_own else "error",
        "message": re.sub(r"^AssertionError: ", "", "".join(summary).strip())[:DETAIL_CHARACTERS],
        "detail": (detail or "".join(traceback.format_exception(type(error), error, error.__traceback__)))[
            -DETAIL_CHARACTERS:
        ],
    }
    if frames:
        failure["location"] = "%s:%d" % (own_frames or frames)[-1]
    return failure


def failure_from_text(text):
    """For what pytest has already turned into text. It starts the lines of the error itself with "E"."""
    lines = re.findall(r"^E +(\w.*)", text, re.MULTILINE) or text.strip().splitlines() or ["failed"]
    return {"kind": "error", "message": lines[-1], "detail": text[-DETAIL_CHARACTERS:]}


def is_in_project(file):
    is_library = file.startswith("<") or re.search(r"/(site|dist)-packages/", file)
    return not is_library and realpath(file).startswith(REQUEST["root"] + "/")


class Execution:
    """One test, through all of its attempts."""

    def __init__(self, item):
        self.item = item
        self.key = uuid.uuid4().hex
        self.setups = 0
        self.calls = 0
        self.seconds = 0
        # The reports of the latest attempt, subtests included, and what failed in it.
        self.reports = []
        self.failure = None
        self.earlier_failure = None
        self.fixture_failure = None

    def start_attempt(self):
        self.setups += 1
        self.earlier_failure = self.earlier_failure or self.failure
        self.reports = []
        self.failure = None

    def add(self, report, call):
        self.reports.append(report)
        self.seconds += report.duration
        if not report.failed or self.failure:
            return
        if call.excinfo:
            file = describe(self.item)["file"]
            self.failure = describe_failure(call.excinfo.value, file, report.longreprtext, report.when == "call")
        else:
            self.failure = failure_from_text(report.longreprtext)

    def outcome(self):
        failure = self.failure or self.fixture_failure
        if failure:
            return {"status": "failed", "failure": failure}
        for report in self.reports:
            if hasattr(report, "wasxfail"):
                return {"status": "expected-failure", "reason": with_cause("is expected to fail", report.wasxfail)}
            if report.skipped:
                cause = report.longrepr[2] if isinstance(report.longrepr, tuple) else ""
                return {"status": "skipped", "reason": with_cause("was skipped", re.sub(r"^Skipped:? ?", "", cause))}
        if not any(report.when == "call" for report in self.reports):
            return {"status": "not-run", "reason": "was set up and never called"}
        if self.attempts() > 1:
            reason = "passed only on attempt %d" % self.attempts()
            return {"status": "flaky", "reason": reason, "failure": self.earlier_failure}
        return {"status": "passed"}

    def attempts(self):
        return max(self.setups, self.calls)

    def event(self, outcome=None):
        recorded = [str(value) for name, value in self.item.user_properties if name == "verifies"]
        return {
            "type": "test",
            "key": self.key,
            "attempts": self.attempts(),
            "durationMs": self.seconds * 1000,
            "verifies": re.findall(r"[^\s,]+#[^\s,]+", " ".join(recorded).replace("'", " ")),
            **describe(self.item),
            **(outcome or self.outcome()),
        }


def with_cause(phrase, cause):
    return phrase + ": " + cause if cause else phrase


class Reporter:
    def __init__(self, config):
        self.run = uuid.uuid4().hex
        self.is_worker = hasattr(config, "workerinput")
        self.root = str(getattr(config, "rootpath", None) or config.rootdir)
        self.collected = []
        self.current = None
        self.fixture_users = {}
        self.undo = []
        self.watch_fixtures()
        config.add_cleanup(self.restore)
        if not self.is_worker:
            emit({"type": "start", "run": self.run})

    def watch_fixtures(self):
        """pytest blames a shared fixture's teardown on the last test alone, and no hook tells which fixture it was."""
        execute, finish = FixtureDef.execute, FixtureDef.finish

        def watched_execute(fixture, request):
            __tracebackhide__ = True
            if self.current and fixture.scope != "function":
                self.fixture_users.setdefault(fixture, []).append(self.current)
            return execute(fixture, request)

        def watched_finish(fixture, request):
            __tracebackhide__ = True
            users = self.fixture_users.pop(fixture, [])
            try:
                return finish(fixture, request)
            except BaseException as error:
                for user in users:
                    user.fixture_failure = describe_failure(error, describe(user.item)["file"])
                    emit(user.event())
                raise

        FixtureDef.execute, FixtureDef.finish = watched_execute, watched_finish
        self.undo.append(lambda: setattr(FixtureDef, "execute", execute))
        self.undo.append(lambda: setattr(FixtureDef, "finish", finish))

    def restore(self):
        for step in self.undo:
            step()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection(self, session):
        # A pytest that a test starts must not report into this run. The workers of xdist must.
        if not session.config.pluginmanager.has_plugin("dsession"):
            plugins = os.environ.pop("PYTEST_PLUGINS", "")
            others = [name for name in plugins.split(",") if name and name != __name__]
            if others:
                os.environ["PYTEST_PLUGINS"] = ",".join(others)
            self.undo.append(lambda: os.environ.update(PYTEST_PLUGINS=plugins))
        yield
        # Listed without a reason, and dropped by the adapter once they have a result.
        places = [describe(item) for item in self.collected if is_requested(describe(item)["file"])]
        emit(*({"type": "test", "key": dumps(place), "status": "not-run", **place} for place in places))

    def pytest_itemcollected(self, item):
        self.collected.append(item)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_make_collect_report(self, collector):
        report = (yield).get_result()
        if report.failed:
            file = node_file(collector)
            files = [str(each) for each in Path(file).rglob("*.py")] if os.path.isdir(file) else [file]
            emit({"type": "error", "files": files, "failure": failure_from_text(report.longreprtext)})

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item):
        execution = self.current = Execution(item)
        emit(execution.event({"status": "not-run", "reason": "started and never finished"}))
        outcome = yield
        self.current = None
        if outcome.excinfo is None:
            emit(execution.event())

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_setup(self):
        if self.current:
            self.current.start_attempt()
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_call(self):
        if self.current:
            self.current.calls += 1
        yield

    # Some retry plugins never log a failed attempt, but each attempt's reports are made here.
    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call):
        report = (yield).get_result()
        if self.current:
            self.current.add(report, call)

    def pytest_runtest_logreport(self, report):
        """A plugin can fail a test without making a report, or run it in a process of its own."""
        current = self.current
        if current and report.nodeid == current.item.nodeid and report.outcome != "rerun":
            current.reports.append(report)
            if report.failed and not current.failure:
                current.failure = failure_from_text(report.longreprtext)

    def pytest_warning_recorded(self, warning_message, nodeid):
        if warning_message.category.__name__ == "PytestUnhandledThreadExceptionWarning":
            self.report_error(str(warning_message.message), nodeid)

    @pytest.hookimpl(optionalhook=True)
    def pytest_handlecrashitem(self, crashitem, report):
        self.report_error(report.longreprtext, crashitem)

    def pytest_internalerror(self, excrepr):
        self.report_error(str(excrepr))

    def report_error(self, text, nodeid=""):
        file = os.path.join(self.root, nodeid.split("::")[0])
        files = {"files": [realpath(file)]} if os.path.isfile(file) else {}
        # A warning can end with a link to pytest's documentation.
        emit({"type": "error", "failure": failure_from_text(text.split("\nEnable tracemalloc")[0]), **files})

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session):
        # That is no failure, and no pass either. In `pytest unit && pytest api`, the second must still run.
        if session.exitstatus == NO_TESTS_COLLECTED:
            session.exitstatus = 0
        if not self.is_worker:
            emit({"type": "end", "run": self.run})


def is_requested(file):
    return ONLY is None or file in ONLY or (EXCEPT is not None and file not in EXCEPT)


def is_in_focus(item):
    return FOCUS is None or make_id(item) in FOCUS


def make_id(item):
    place = describe(item)
    return place["file"][len(REQUEST["root"]) + 1 :] + "::" + " > ".join(place["titles"])


def may_clash(file, config):
    """Outside packages, two test files of one name are one module, and pytest refuses the second that it loads."""
    if file.name not in ONLY_NAMES or config.option.importmode == "importlib":
        return False
    return not (file.parent / "__init__.py").exists()


class Selection:
    """Narrows the run to the requested files and tests."""

    if int(pytest.__version__.split(".")[0]) >= 7:

        def pytest_ignore_collect(self, collection_path, config):
            if collection_path.is_file() and collection_path.name != "__init__.py":
                is_wanted = is_requested(realpath(str(collection_path))) or may_clash(collection_path, config)
                return None if is_wanted else True

    # A file that the command names is collected in any case.
    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, items):
        items[:] = [item for item in items if is_requested(describe(item)["file"]) and is_in_focus(item)]

    def pytest_sessionstart(self, session):
        # A part of the suite cannot reach the coverage that is demanded of the whole.
        coverage = session.config.pluginmanager.get_plugin("_cov")
        if coverage:
            coverage.options.cov_fail_under = 0
