// Cargo's target runner: it is given each test binary with its arguments, runs it, and records the results.

import { spawn, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { CappedOutput } from "../../../base/capped-output.ts";
import { ifPresent, readIfPresent } from "../../../base/files.ts";
import { LIMITS } from "../../../base/limits.ts";
import type { BinaryRecord, LauncherRequest } from "../record.ts";

/** A variable that only the standard harness reads. A binary without its name would reject the harness's flags. */
const STANDARD_HARNESS = "RUST_TEST_SHUFFLE_SEED";
const LOGFILE_WARNING = "warning: `--logfile` is deprecated\n";

const [requestFile = "", binary = "", ...args] = process.argv.slice(2);
const request: LauncherRequest = JSON.parse(fs.readFileSync(requestFile, "utf8"));
const [program = binary, ...leading] = [...request.runner, binary];
// A `cargo test` that a test starts must not report into this run.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([, value]) => value !== process.env.VERDICT_LAUNCHER),
);

main().then((exitCode) => {
  process.exitCode = exitCode;
});

async function main(): Promise<number> {
  if (args.includes("--list")) return spawnSync(program, [...leading, ...args], { env, stdio: "inherit" }).status ?? 1;
  const sources = readSources();
  if (request.only && sources.length > 0 && !sources.some((file) => request.only?.includes(file))) return 0;

  const key = randomUUID();
  const listed = fs.readFileSync(binary).includes(STANDARD_HARNESS) ? listTests() : undefined;
  const started: BinaryRecord = { key, binary, sources, listed };
  record(started);

  // What tests print can break into the harness's own lines, but not into its log.
  const logFile = path.join(path.dirname(request.records), `${key}.log`);
  const logging = listed ? ["--logfile", logFile] : [];
  const child = spawn(program, [...leading, ...logging, ...args], { env, stdio: ["inherit", "pipe", "pipe"] });
  const output = new CappedOutput(LIMITS.outputBytes);
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream].on("data", (chunk: Buffer) => {
      output.add(chunk);
      if (chunk.toString() !== LOGFILE_WARNING) process[stream].write(chunk);
    });
  }
  const [exitCode, signal] = await once(child, "close");
  const failure = exitCode === 0 ? undefined : (signal ?? `exit code ${exitCode}`);
  const log = readIfPresent(logFile) ?? "";
  record({ ...started, ending: { failure, log, output: output.toString() } });
  return exitCode ?? 101;
}

/** The compiler lists a binary's sources beside it, from the root of the workspace. Tests run in their package. */
function readSources(): string[] {
  const rules = readIfPresent(`${binary}.d`) ?? "";
  const files = [...rules.matchAll(/^([^#\n].*):$/gm)].map(([, file = ""]) => file.replaceAll("\\ ", " "));
  const manifest = process.env.CARGO_MANIFEST_DIR ?? process.cwd();
  const located = spawnSync(process.env.CARGO ?? "cargo", ["locate-project", "--workspace", "--message-format=plain"], {
    cwd: manifest,
    encoding: "utf8",
  });
  const workspace = located.status === 0 ? path.dirname(located.stdout.trim()) : manifest;
  return files.flatMap((file) => ifPresent(() => fs.realpathSync(path.resolve(workspace, file))) ?? []);
}

function listTests(): string[] {
  const options = { env, encoding: "utf8", maxBuffer: Number.POSITIVE_INFINITY } as const;
  const { stdout } = spawnSync(program, [...leading, "--list", "--format=terse"], options);
  return [...(stdout ?? "").matchAll(/^(.+): test$/gm)].map(([, name = ""]) => name);
}

function record(binaryRecord: BinaryRecord): void {
  fs.appendFileSync(request.records, `${JSON.stringify(binaryRecord)}\n`);
}
