import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { unique } from "../../base/collections.ts";
import { bestEffort } from "../../base/errors.ts";
import { isInside, listFolder } from "../../base/files.ts";
import { runShell, type Shell, shellArguments } from "../../base/process.ts";
import type { Workspace } from "../../repo/git/workspace.ts";
import { isDependencyFolder } from "../checkout/dependencies.ts";
import { lstat, remove } from "../checkout/folders.ts";
import type { Confine, Service } from "./access.ts";

type Checkout = Pick<Workspace, "folder" | "inPlace" | "dependencyFolders" | "generatedFolders" | "confinedCache">;

/** Runs code that the user never ran, so that it changes nothing outside its checkout and reaches no server of theirs. */
export class Sandbox {
  readonly #confine: Confine | undefined;
  readonly #services: readonly Service[];
  readonly #shared: readonly string[];

  /** Without `confine`, the user has switched the sandbox off, and commands run as they are. */
  constructor(confine: Confine | undefined, services: readonly Service[] = [], shared: readonly string[] = []) {
    this.#confine = confine;
    this.#services = services;
    this.#shared = shared;
  }

  get isOff(): boolean {
    return this.#confine === undefined;
  }

  /** The same sandbox, in which writes to this folder of ours last too, so that we can read a report from it. */
  sharing(folder: string): Sandbox {
    return new Sandbox(this.#confine, this.#services, [...this.#shared, folder]);
  }

  /**
   * A shell for tests and other checks. Its writes to the checkout last until the next reset, except those to
   * installed packages: these may be hard links into a package store, and later runs trust them.
   */
  shellIn(checkout: Checkout): Shell {
    return this.#shell(checkout, () => true);
  }

  /**
   * A shell for `checkout.setup` and `checkout.build`, which may generate code among the installed packages. Where
   * those are hard links, as pnpm's and uv's are, only the folders that the build is known to make there last.
   */
  buildShellIn(checkout: Checkout): Shell {
    return this.#shell(checkout, holdsHardLink, checkout.generatedFolders);
  }

  #shell(checkout: Checkout, isGuarded: (packages: string) => boolean, generated: readonly string[] = []): Shell {
    const confine = this.#confine;
    if (!confine) return runShell;
    return (command, options) => {
      const [root, cwd] = [fs.realpathSync(checkout.folder), fs.realpathSync(options.cwd)];
      const access = { writable: this.#shared.map((each) => fs.realpathSync(each)), services: this.#services };
      // In place, the checkout is the user's own tree.
      if (checkout.inPlace) return confine(shellArguments(command), { ...options, cwd }, { ...access, guarded: [] });

      const nearby = unique([root, cwd]).flatMap((parent) =>
        listFolder(parent).flatMap(({ name }) => (isDependencyFolder(parent, name) ? path.join(parent, name) : [])),
      );
      const packages = unique([...nearby, ...(checkout.dependencyFolders ?? []).map((each) => path.join(root, each))]);
      const guarded = [path.join(root, ".git"), ...packages.filter(isRealFolder).filter(isGuarded)].filter(
        isRealFolder,
      );
      const reopened = generated
        .map((each) => path.join(root, each))
        .filter((folder) => guarded.some((each) => isInside(each, folder)) && isRealFolder(path.dirname(folder)));
      for (const folder of reopened) fs.mkdirSync(folder, { recursive: true });
      const goCache = options.env.GOCACHE && checkout.confinedCache && openTodaysFolder(checkout.confinedCache);
      const writable = [root, ...access.writable, ...(goCache ? [goCache] : [])];
      return confine(
        shellArguments(command),
        { ...options, cwd },
        { ...access, writable, guarded, goCache, reopened: reopened.filter(isRealFolder) },
      );
    };
  }
}

/** Each proof compiles other code, so the cache is begun anew every day. */
function openTodaysFolder(cache: string): string {
  const today = new Date().toISOString().slice(0, 10);
  for (const { name } of listFolder(cache)) if (name !== today) bestEffort(() => remove(path.join(cache, name)));
  fs.mkdirSync(path.join(cache, today), { recursive: true });
  return fs.realpathSync(path.join(cache, today));
}

/** A link may lead out of the checkout. */
function isRealFolder(folder: string): boolean {
  return lstat(folder)?.isDirectory() === true && fs.realpathSync(folder) === folder;
}

function holdsHardLink(folder: string): boolean {
  const { status, stdout } = spawnSync("find", [folder, "-type", "f", "-links", "+1", "-print", "-quit"]);
  return status !== 0 || stdout.length > 0;
}
