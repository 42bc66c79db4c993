import path from "node:path";
import which from "which";

/** Where a program is installed. It is looked for, never started. Relative folders of PATH count only from a `cwd`. */
export function findProgram(name: string, searchPath = process.env.PATH ?? "", cwd?: string): string | undefined {
  const folders = searchPath.split(":").map((folder) => (cwd ? path.resolve(cwd, folder) : folder));
  const program = cwd && name.includes("/") ? path.resolve(cwd, name) : name;
  // `which` would take an empty list for the PATH of this process.
  return which.sync(program, { path: folders.filter(path.isAbsolute).join(":") || "/", nothrow: true }) ?? undefined;
}

export function isOnPath(name: string): boolean {
  return findProgram(name) !== undefined;
}
