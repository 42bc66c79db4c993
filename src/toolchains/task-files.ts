/** The programs that run a project's tasks, and the files in which each looks for them. */
export const TASK_FILES: ReadonlyMap<string, readonly string[]> = new Map([
  ["make", ["GNUmakefile", "makefile", "Makefile"]],
  ["just", ["justfile", "Justfile", ".justfile"]],
  ["task", ["Taskfile.yml", "Taskfile.yaml", "taskfile.yml", "taskfile.yaml"]],
  ["tox", ["tox.ini", "tox.toml"]],
  ["nox", ["noxfile.py"]],
]);
