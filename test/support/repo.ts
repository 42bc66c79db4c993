import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished } from "vitest";
import { stringify } from "yaml";
import { Cache } from "../../src/base/cache.ts";
import { workingTree } from "../../src/ledger/file-source.ts";
import { Ledger } from "../../src/ledger/ledger.ts";
import { isDamage } from "../../src/ledger/receipt.ts";
import { Store } from "../../src/ledger/store.ts";

export const PROJECT = fileURLToPath(new URL("../..", import.meta.url));
export const CLI = path.join(PROJECT, "dist/verdict.js");
export const MADE_UP = path.join(PROJECT, "test/fixtures/samples");
/** Real files from other projects, kept beside the checkout. Tests that read them use `skipIf(!hasSamples)`. */
export const SAMPLES = path.join(PROJECT, "../shared/samples");
export const hasSamples = fs.existsSync(SAMPLES);

export function tempFolder() {
  return fs.mkdtempSync(path.join(process.env.VERDICT_TEST_SCRATCH, "t-"));
}

/** Polls until `probe` gives something truthy, and returns it. */
export async function until(probe, what = "the condition") {
  for (const deadline = Date.now() + 90_000; Date.now() < deadline; await sleep(25)) {
    const value = await probe();
    if (value) return value;
  }
  throw new Error(`Gave up waiting for ${what}`);
}

/** Starts the built command. `stdout` and `stderr` grow as it runs; `done` resolves when it ends. */
export function startVerdict(args, { cwd, env, input } = {}) {
  const child = spawn(process.execPath, [CLI, ...args], { cwd, env: { ...process.env, ...env } });
  const running = { child, stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => (running.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (running.stderr += text));
  child.stdin.on("error", () => {}).end(input);
  running.done = new Promise((resolve) =>
    child.on("close", (code, signal) => {
      const { stdout, stderr } = running;
      resolve({
        ...{ code, signal, stdout, stderr },
        get json() {
          expect(stdout, `The command printed no JSON, and exited ${code}: ${stderr}`).toMatch(/^\s*[[{"]/);
          return JSON.parse(stdout);
        },
      });
    }),
  );
  return running;
}

/** A real git repository in a scratch folder. */
export class TestRepo {
  constructor(root) {
    this.root = root;
    /** Added to the environment of every command. */
    this.env = {};
  }

  path(file) {
    return path.join(this.root, file);
  }

  git(...args) {
    return execFileSync("git", args, { cwd: this.root, encoding: "utf8", stdio: "pipe" }).trim();
  }

  /** Writes files: text or bytes as they are, an object as YAML or JSON by its extension, and null to delete. */
  write(files) {
    for (const [file, content] of Object.entries(files)) {
      if (content === null) {
        fs.rmSync(this.path(file), { recursive: true, force: true });
        continue;
      }
      const plain = typeof content === "string" || Buffer.isBuffer(content);
      fs.mkdirSync(path.dirname(this.path(file)), { recursive: true });
      fs.writeFileSync(
        this.path(file),
        plain ? content : /\.ya?ml$/.test(file) ? stringify(content) : JSON.stringify(content),
      );
    }
    return this;
  }

  read(file) {
    return fs.readFileSync(this.path(file), "utf8");
  }

  exists(file) {
    return fs.existsSync(this.path(file));
  }

  /** Writes the files, commits everything, and returns the commit. */
  commit(message, files = {}) {
    this.write(files).git("add", "-A");
    this.git("commit", "--quiet", "--allow-empty", "--cleanup=verbatim", "-m", message);
    return this.git("rev-parse", "HEAD");
  }

  clone(...flags) {
    const root = tempFolder();
    this.git("clone", "--quiet", ...flags, `file://${this.root}`, root);
    return new TestRepo(root);
  }

  /** Runs the built command: `{ code, stdout, stderr, json }`. */
  verdict(...args) {
    return startVerdict(args, { cwd: this.root, env: this.env }).done;
  }

  /** Starts the built command, and kills it when the test ends. */
  start(...args) {
    const running = startVerdict(args, { cwd: this.root, env: this.env });
    onTestFinished(() => running.child.kill("SIGKILL"));
    return running;
  }

  /** Starts the daemon and waits until it has caught up. */
  async watch(...args) {
    const daemon = this.start("watch", ...args);
    await until(() => daemon.stderr.includes("Watching") || daemon.child.exitCode !== null, "the daemon");
    return daemon;
  }

  /** The files under a folder, by path from the root. */
  files(folder = ".") {
    if (!this.exists(folder)) return [];
    return fs
      .readdirSync(this.path(folder), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => path.relative(this.root, path.join(entry.parentPath, entry.name)))
      .filter((file) => !file.startsWith(".git/"))
      .sort();
  }

  /** The text of each file under a folder, for comparing before with after. */
  contents(folder = ".") {
    return Object.fromEntries(this.files(folder).map((file) => [file, this.read(file)]));
  }

  /** The paths of all receipts, packed ones included. */
  receiptFiles() {
    const packed = new Store(workingTree(this.root)).packedFiles().map(({ file }) => file);
    const isReceipt = (file) => /^receipts\/[a-z]+\/.+\/\d{8}T\d+Z-[0-9a-z]+\.json$/.test(file);
    return [...new Set([...this.files("receipts"), ...packed])].filter(isReceipt).sort();
  }

  /** All intact receipts, whole and oldest first. */
  receipts() {
    const ledger = new Ledger(this.root, new Cache(this.root, false));
    return this.receiptFiles()
      .map((file) => ledger.receipt(file))
      .filter((receipt) => !isDamage(receipt))
      .sort((a, b) => a.finished_at.localeCompare(b.finished_at));
  }

  /** The log's events of one name, or all of them. Lines that do not parse are passed over. */
  events(name) {
    const lines = this.exists(".specscore/events.jsonl") ? this.read(".specscore/events.jsonl").split("\n") : [];
    return lines.flatMap((line) => {
      try {
        const event = JSON.parse(line);
        return name === undefined || event.name === name ? [event] : [];
      } catch {
        return [];
      }
    });
  }

  /** Appends to the log as another tool would: an object as one line, text or bytes as they are. */
  append(event) {
    fs.mkdirSync(this.path(".specscore"), { recursive: true });
    const raw = typeof event === "string" || Buffer.isBuffer(event);
    fs.appendFileSync(this.path(".specscore/events.jsonl"), raw ? event : `${JSON.stringify(event)}\n`);
  }
}

/** A repository that ignores the event log, with `files` as its first commit. With none it has no commit. */
export function tempRepo(files) {
  const repo = new TestRepo(tempFolder());
  repo.git("init", "--quiet");
  fs.mkdirSync(repo.path(".git/info"), { recursive: true });
  fs.appendFileSync(repo.path(".git/info/exclude"), ".specscore/events.jsonl\n");
  if (files) repo.commit("Start", files);
  return repo;
}
