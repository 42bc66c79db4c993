"""Follows the child processes that `subprocess` starts."""

import os
from sys import _getframe

from verdict_paths import OWN_FOLDER, project_paths


def watch_children(popen, tracer):
    original = popen._execute_child

    def _execute_child(child, args, executable, preexec_fn, close_fds, pass_fds, cwd, env, *rest):
        is_shell = rest[2]
        is_one_word = isinstance(args, (str, bytes, os.PathLike))
        args = args if is_one_word else list(args)
        program = "/bin/sh" if is_shell else os.fsdecode(executable or (args if is_one_word else args[0]))
        is_python = starts_python(program, cwd, env)
        owners = tracer.load_owners()
        if "/" in program:
            tracer.add("path", owners, project_paths(os.path.join(os.fsdecode(cwd or ""), program)))
        env = with_tracer(env) if is_python else env
        original(child, args, executable, preexec_fn, close_fds, pass_fds, cwd, env, *rest)
        if is_python:
            tracer.add("child", owners, [str(child.pid)])
        elif not is_machine_query():
            tracer.add("program", owners, [cannot_trace(program)])

    popen._execute_child = _execute_child


def is_machine_query():
    """The standard library starts programs such as `uname` to describe the machine. They read nothing of a project."""
    frame = _getframe(1)
    while frame and frame.f_globals.get("__name__") in ("subprocess", __name__):
        frame = frame.f_back
    return bool(frame) and frame.f_globals.get("__name__") in ("platform", "ctypes.util", "uuid")


def cannot_trace(program):
    return "it starts %s, which cannot be traced" % os.path.basename(os.fsdecode(program).split(" ")[0])


def starts_python(program, cwd, env):
    """Whether a program is Python or a Python script. It is traced only if it then reports for itself."""
    if os.path.basename(program).startswith(("python", "pypy")):
        return True
    for folder in [os.fsdecode(cwd or "")] if "/" in program else os.get_exec_path(env):
        try:
            descriptor = os.open(os.path.join(folder, program), os.O_RDONLY)
        except OSError:
            continue
        try:
            first_line = os.read(descriptor, 256).partition(b"\n")[0]
        except OSError:
            continue
        finally:
            os.close(descriptor)
        return first_line.startswith(b"#!") and b"python" in first_line
    return False


def with_tracer(env):
    """Tests often give a child their own PYTHONPATH. An environment that is built from nothing is left as it is."""
    current = os.environ if env is None else env
    folders = current.get("PYTHONPATH", "")
    if "VERDICT_TRACE" not in current or OWN_FOLDER in str(folders):
        return env
    return {**current, "PYTHONPATH": OWN_FOLDER + ":" + os.fsdecode(folders) if folders else OWN_FOLDER}
