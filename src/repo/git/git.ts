import { spawn } from "node:child_process";
import { remember } from "../../base/collections.ts";
import { childEnvironment, type Environment } from "../../base/environment.ts";
import { errorCode, Refusal } from "../../base/errors.ts";
import { BatchReader } from "./batch-reader.ts";

export interface GitOptions {
  input?: string | Buffer;
  env?: Environment;
  /** Takes standard output as it arrives, in place of collecting it. */
  onData?: (chunk: Buffer) => void;
  /** For commands that lock the user's repository: they finish even if our process group is killed. */
  detached?: boolean;
  timeoutMs?: number;
}

export interface GitResult {
  exitCode: number;
  stdout: Buffer;
  stderr: string;
}

export class GitError extends Error {
  override readonly name = "GitError";
  readonly code: string;

  constructor(args: readonly string[], { stderr, exitCode }: GitResult) {
    super(`git ${args[0]} failed: ${stderr.trim() || `exit ${exitCode}`}`);
    const full = /No space left|Out of diskspace/.test(stderr);
    this.code = full ? "ENOSPC" : /Read-only file system|Permission denied/.test(stderr) ? "EACCES" : "GIT";
  }
}

// The user's own git settings must not change what we parse.
const SETTINGS = [
  "core.quotePath=false",
  "color.ui=never",
  "color.diff=never",
  "log.showSignature=false",
  "log.follow=false",
  "log.showRoot=true",
  "i18n.logOutputEncoding=UTF-8",
  "diff.noprefix=false",
  "diff.mnemonicPrefix=false",
  "diff.relative=false",
].flatMap((setting) => ["-c", setting]);

/** Commands whose output cannot change, because they name each commit by its full id. */
const CACHEABLE_COMMAND =
  /^(?:merge-base|rev-list|rev-parse)(?: --(?:is-ancestor|verify|quiet|end-of-options|first-parent|topo-order|ancestry-path|reverse))*(?: \^?[0-9a-f]{40,64}(?:\^\{commit\})?)+$/;

/** The environment that lets git read these object folders besides its own. */
export function alternatesEnvironment(objectFolders: readonly string[]): Environment {
  return { GIT_ALTERNATE_OBJECT_DIRECTORIES: objectFolders.map((folder) => JSON.stringify(folder)).join(":") };
}

/** git in one folder. It uses Node's own spawn, since loading execa would cost `status` more than git does. */
export class Git {
  readonly cwd: string;
  readonly #env: Environment;
  readonly #answers = new Map<string, Promise<GitResult>>();

  constructor(cwd: string, env: Environment = {}) {
    this.cwd = cwd;
    this.#env = { ...childEnvironment(), LC_ALL: "C", GIT_OPTIONAL_LOCKS: "0", GIT_TERMINAL_PROMPT: "0", ...env };
  }

  /** Runs git whatever its exit code. Every subject runs the same queries of history, so their results are cached. */
  async run(args: readonly string[], options?: GitOptions): Promise<GitResult> {
    const question = args.join(" ");
    if (options || !CACHEABLE_COMMAND.test(question)) return this.#spawn(args, options);
    const result = await remember(this.#answers, question, () => this.#spawn(args));
    // A commit that is missing now may yet be fetched. Only `merge-base` has an exit code for a plain "no".
    if (result.exitCode > (args[0] === "merge-base" ? 1 : 0)) this.#answers.delete(question);
    return result;
  }

  #spawn(args: readonly string[], options: GitOptions = {}): Promise<GitResult> {
    return new Promise((resolve, reject) => {
      const child = spawn("git", ["--no-pager", ...SETTINGS, ...args], {
        cwd: this.cwd,
        env: options.env ? { ...this.#env, ...options.env } : this.#env,
        detached: options.detached,
        timeout: options.timeoutMs,
      });
      const stdout: Buffer[] = [];
      const stderr: Buffer[] = [];
      child.stdout.on("data", options.onData ?? ((chunk: Buffer) => stdout.push(chunk)));
      child.stderr.on("data", (chunk: Buffer) => stderr.push(chunk));
      child.stdin.on("error", () => {}).end(options.input);
      child.on("error", (error) => {
        const hint = `git could not start in ${this.cwd}. Check that the folder exists and that git is on PATH.`;
        reject(errorCode(error) === "ENOENT" ? new Refusal("NO_GIT", hint) : error);
      });
      child.on("close", (code) =>
        resolve({ exitCode: code ?? 128, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString() }),
      );
    });
  }

  async bytes(args: readonly string[], options?: GitOptions): Promise<Buffer> {
    const result = await this.run(args, options);
    if (result.exitCode !== 0) throw new GitError(args, result);
    return result.stdout;
  }

  /** Standard output without its final line end. Throws on failure. */
  async text(args: readonly string[], options?: GitOptions): Promise<string> {
    return (await this.bytes(args, options)).toString().replace(/\n$/, "");
  }

  /** Like `text`, but undefined on failure. */
  async attempt(args: readonly string[], options?: GitOptions): Promise<string | undefined> {
    const result = await this.run(args, options);
    return result.exitCode === 0 ? result.stdout.toString().replace(/\n$/, "") : undefined;
  }

  /** The NUL-separated records of a command that was given `-z`. */
  async records(args: readonly string[], options?: GitOptions): Promise<string[]> {
    return (await this.bytes(args, options)).toString().split("\0").filter(Boolean);
  }

  /** The commit that a name given by a user resolves to. */
  resolveCommit(name: string): Promise<string | undefined> {
    return this.attempt(["rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{commit}`]);
  }

  async isAncestor(ancestor: string, descendant: string): Promise<boolean> {
    return (await this.run(["merge-base", "--is-ancestor", "--end-of-options", ancestor, descendant])).exitCode === 0;
  }

  async isIgnored(file: string): Promise<boolean> {
    return (await this.run(["check-ignore", "--quiet", "--", file])).exitCode === 0;
  }

  /** The contents of many objects from one process; undefined for any that is missing or over `limit` bytes. */
  async objects(ids: readonly string[], limit = Number.POSITIVE_INFINITY): Promise<(Buffer | undefined)[]> {
    if (ids.length === 0) return [];
    const reader = new BatchReader(limit);
    const input = `${ids.join("\n")}\n`;
    await this.bytes(["cat-file", "--batch", "--buffer"], { input, onData: (chunk) => reader.add(chunk) });
    return reader.objects;
  }
}
