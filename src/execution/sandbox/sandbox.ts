import fs from "node:fs";
import path from "node:path";
import { listFolder } from "../../base/files.ts";
import { runShell, type Shell, shellArguments } from "../../base/process.ts";
import type { Workspace } from "../../repo/git/workspace.ts";
import { isDependencyFolder } from "../checkout/dependencies.ts";
import type { Confine, Service } from "./access.ts";

type Checkout = Pick<Workspace, "folder" | "inPlace">;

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
    return this.#shell(checkout, (root, name) => name === ".git" || isDependencyFolder(root, name));
  }

  /** A shell for `checkout.setup` and `checkout.build`, which may generate code among the installed packages. */
  buildShellIn(checkout: Checkout): Shell {
    return this.#shell(checkout, (_root, name) => name === ".git");
  }

  #shell({ folder, inPlace }: Checkout, isGuarded: (root: string, name: string) => boolean): Shell {
    const confine = this.#confine;
    if (!confine) return runShell;
    return (command, options) => {
      const [root, cwd] = [fs.realpathSync(folder), fs.realpathSync(options.cwd)];
      const guarded = [...new Set([root, cwd])].flatMap((parent) =>
        listFolder(parent)
          .filter((entry) => entry.isDirectory() && isGuarded(parent, entry.name))
          .map(({ name }) => path.join(parent, name)),
      );
      const shared = this.#shared.map((each) => fs.realpathSync(each));
      // In place, the checkout is the user's own tree.
      const access = inPlace ? { writable: shared, guarded: [] } : { writable: [root, ...shared], guarded };
      return confine(shellArguments(command), { ...options, cwd }, { ...access, services: this.#services });
    };
  }
}
