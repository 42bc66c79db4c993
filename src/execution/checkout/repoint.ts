import fs from "node:fs";
import path from "node:path";
import type { Environment } from "../../base/environment.ts";
import { isInside } from "../../base/files.ts";
import { escapeRegExp } from "../../base/text.ts";
import type { Repository } from "../../repo/git/repository.ts";
import { injectedFile } from "../../toolchains/injection/files.ts";
import { realPath } from "./folders.ts";

const SEARCH_PATHS = ["PATH", "NODE_PATH", "PYTHONPATH", "VIRTUAL_ENV", "RUBYLIB", "PERL5LIB", "CLASSPATH"];
const ABSOLUTE_PATH = /(?<=^|^#! ?|["'=:])\/[^"':\r\n]+/gm;

/** This worktree and, if it is a linked one, the main worktree, whose dependencies it may share. */
export function workingTrees({ root, commonDir }: Repository): string[] {
  const main = path.dirname(commonDir);
  return path.basename(commonDir) === ".git" && main !== root ? [root, main] : [root];
}

/** Turns paths that lead into the user's working tree into the same paths in a checkout. */
export class Repointer {
  readonly #roots: string[];
  readonly #checkout: string;
  readonly #pattern: RegExp;

  constructor(repository: Repository, checkout: string) {
    this.#roots = workingTrees(repository);
    this.#checkout = checkout;
    this.#pattern = new RegExp(`(?<![\\w.-])(?:${this.#roots.map(escapeRegExp).join("|")})(?=$|[/"':\\s])`, "g");
  }

  /** Undefined for a path that leads elsewhere. */
  path(absolute: string): string | undefined {
    for (const form of [absolute, realPath(absolute)]) {
      const root = this.#roots.find((each) => isInside(each, form));
      if (root) return path.join(this.#checkout, path.relative(root, form));
    }
    return undefined;
  }

  text(text: string): string {
    const direct = text.replace(this.#pattern, () => this.#checkout);
    // The working tree may also be named through a symlink.
    return direct.replace(ABSOLUTE_PATH, (found) =>
      isInside(this.#checkout, found) ? found : (this.path(found) ?? found),
    );
  }

  /** An activated virtual environment or `npx` puts the working tree on the search paths. `setup` is `checkout.setup`. */
  environment(env: Environment, setup = ""): Environment {
    const repointed = withOwnPythonEnvironment(env, setup);
    for (const name of SEARCH_PATHS) {
      const entries = repointed[name]?.split(":").map((entry) => (path.isAbsolute(entry) && this.path(entry)) || entry);
      if (entries) repointed[name] = entries.join(":");
    }
    const hook = pythonHookFolder(this.#checkout);
    if (!fs.existsSync(hook)) return repointed;
    const entries = repointed.PYTHONPATH?.split(":").filter(Boolean) ?? [];
    const PYTHONPATH = (entries.includes(hook) ? entries : [hook, ...entries]).join(":");
    return { ...repointed, PYTHONPATH, VERDICT_TREES: [this.#checkout, ...this.#roots].join("\n") };
  }
}

/** uv and Poetry would install the checkout into an environment of the user's, in place of their working tree. */
function withOwnPythonEnvironment({ UV_PROJECT_ENVIRONMENT: _, ...env }: Environment, setup: string): Environment {
  if (!/\b(poetry|pdm|pipenv)\b/.test(setup)) return env;
  const { VIRTUAL_ENV: _active, CONDA_PREFIX: _conda, ...rest } = env;
  const inProject = ["POETRY_VIRTUALENVS_CREATE", "POETRY_VIRTUALENVS_IN_PROJECT", "PIPENV_VENV_IN_PROJECT"];
  return { ...rest, ...Object.fromEntries(inProject.map((name) => [name, "true"])) };
}

/**
 * An editable install in an environment outside the repository cannot be copied and edited, so Python itself is made to
 * load the checkout in its place. The files are copies, since Python writes compiled ones beside them.
 */
export function installPythonHook(checkout: string, files: Iterable<string>): void {
  const folder = pythonHookFolder(checkout);
  fs.rmSync(folder, { recursive: true, force: true });
  if (![...files].some((file) => file.endsWith(".py"))) return;
  fs.cpSync(injectedFile("pytest"), folder, { recursive: true });
}

function pythonHookFolder(checkout: string): string {
  return path.join(checkout, "../python");
}
