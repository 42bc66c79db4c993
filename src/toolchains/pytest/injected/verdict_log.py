"""The trace that all processes of a suite append to. src/toolchains/pytest/trace-log.ts describes its records."""

import os
from _json import encode_basestring_ascii as quote
from posix import close, write
from posix import open as open_file

FILE = os.environ["VERDICT_TRACE"]
FLAGS = os.O_WRONLY | os.O_APPEND
# A fork keeps this name, since it shares its parent's modules.
PROCESS = str(os.getpid())
# The owner of what counts for every test file.
SHARED = ""
LABEL_VARIABLE = "VERDICT_TRACE_LABEL"
UNREPEATABLE = ("clock", "random", "connect", "program")


class Log:
    def __init__(self):
        # The test, fixture or file that is running. A child process inherits it.
        self.label = os.environ.get(LABEL_VARIABLE, "")
        # The teardown of a file's last test also runs what other files left for the end of a package or the session.
        self.is_closing_file = False
        # pytest's own process writes after each test. Any other may be killed without notice, so it writes at once.
        self.is_buffered = False
        self.lines = []
        self.seen = set()
        os.register_at_fork(after_in_child=self.start_fork)

    def start_fork(self):
        self.is_buffered = False
        self.lines = []

    def add(self, kind, owner="", target=""):
        if kind in UNREPEATABLE and (self.is_closing_file or "::" not in self.label):
            self.add("outside-test", owner, kind)
        record = (kind, owner, target)
        if record in self.seen:
            return
        self.seen.add(record)
        self.lines.append('["%s","%s",%s,%s]\n' % (PROCESS, kind, quote(owner), quote(target)))
        if not self.is_buffered:
            self.flush()

    def flush(self):
        lines, self.lines = self.lines, []
        if not lines:
            return
        # It is opened for each write, since a program may close descriptors that it did not open.
        try:
            descriptor = open_file(FILE, FLAGS)
        except OSError:
            self.lines = lines + self.lines
            return
        write(descriptor, "".join(lines).encode())
        close(descriptor)


log = Log()


def guard(action, *arguments):
    """Tracing must never change what a test does."""
    try:
        action(*arguments)
    except Exception as error:
        log.add("unknown", SHARED, "tracing failed: %r" % error)
