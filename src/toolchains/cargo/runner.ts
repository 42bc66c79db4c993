import fs from "node:fs";
import path from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { Environment } from "../../base/environment.ts";
import { runProcess } from "../../base/process.ts";
import { shellQuote } from "../../base/text.ts";
import { injectedFile } from "../injection/files.ts";
import { followJsonLines } from "../injection/json-lines.ts";
import { appendArguments } from "../injection/rerun.ts";
import { execNode, shimEnvironment, writeScript } from "../injection/shims.ts";
import { NESTING } from "../result.ts";
import type { RunRequest, SuiteCheckout, SuiteResult, TestRunner } from "../runner.ts";
import { readCompileErrors } from "./failure.ts";
import type { BinaryRecord, LauncherRequest } from "./record.ts";
import { readBinaries, readDocTests } from "./results.ts";

const VERSION_TIMEOUT_MS = 60_000;
const UNJOINED_THREADS = "cargo test does not report a panic in a thread that no test waits for.";
// Cargo stops at the first binary with a failed test, which would leave the criteria of all others unchecked.
const RUN_ALL_BINARIES = `case " $* " in *" --no-fail-fast "*) ;; " test "*) shift; set -- test --no-fail-fast "$@" ;; esac
exec cargo "$@"`;

export const cargo: TestRunner = {
  capabilities: { select: true, trace: false },

  async run(checkout, request): Promise<SuiteResult> {
    const root = fs.realpathSync(checkout.workspace.folder);
    const recordsFile = path.join(checkout.scratch, "records.jsonl");
    const only = request.only?.map((file) => path.join(root, file));
    const env = {
      ...shimEnvironment(checkout, { cargo: RUN_ALL_BINARIES }),
      ...(await installLauncher(checkout, { records: recordsFile, only })),
      ...(await skipDocTests(checkout, request)),
    };

    const records = new Map<string, BinaryRecord>();
    let finished = 0;
    const onRecord = (record: BinaryRecord): void => {
      records.set(record.key, record);
      finished += record.ending?.log.match(/^(ok|failed|ignored)\b/gm)?.length ?? 0;
      checkout.onProgress(finished);
    };
    const ended = await followJsonLines(recordsFile, onRecord, () => checkout.exec(checkout.suite.run, { env }));

    const findFile = await fileFinder(checkout);
    const { tests, errors, unseen } = await readBinaries(checkout, root, records.values());
    tests.push(...readDocTests(checkout.name, stripVTControlCharacters(ended.stdout), findFile));
    const result = { tests, errors, unseen: [UNJOINED_THREADS, ...unseen] };
    if (records.size + tests.length > 0 || (only && ended.exitCode === 0)) return result;

    const unbuilt = readCompileErrors(stripVTControlCharacters(ended.output));
    errors.push(...unbuilt.map(({ file, failure }) => ({ files: [findFile(file)], failure })));
    return { ...result, incomplete: unbuilt.length > 0 ? "the tests did not compile" : "cargo ran no test binary" };
  },

  rerun({ suite }, { title }) {
    const isPlain = /(^|[\s/])cargo (\+\S+ )?test\b[^&]*$/.test(suite.run) && !title.includes("(line ");
    const separator = /\s--(\s|$)/.test(suite.run) ? [] : ["--"];
    return isPlain ? appendArguments(suite.run, [...separator, title.replaceAll(NESTING, "::")]) : suite.run;
  },
};

/** Cargo starts every binary that it built through the runner of its target. Those in `deps` are the tests. */
async function installLauncher(
  checkout: SuiteCheckout,
  request: Omit<LauncherRequest, "runner">,
): Promise<Environment> {
  const variable = `CARGO_TARGET_${(await findTarget(checkout)).toUpperCase().replace(/\W/g, "_")}_RUNNER`;
  const runner = checkout.env[variable]?.split(/\s+/).filter(Boolean) ?? [];
  const requestFile = path.join(checkout.scratch, "request.json");
  fs.writeFileSync(requestFile, JSON.stringify({ ...request, runner }));
  const launch = execNode(injectedFile("cargo/launcher.cjs"), requestFile);
  const script = `if [ -f "$1.d" ]; then case $1 in */deps/* | */examples/*-????????????????) ${launch} ;; esac; fi
exec ${runner.map(shellQuote).join(" ")} "$@"`;
  const launcher = writeScript(path.join(checkout.scratch, "launcher"), script);
  return { [variable]: launcher, VERDICT_LAUNCHER: launcher };
}

async function findTarget({ suite, workspace, cwd, env }: SuiteCheckout): Promise<string> {
  const named = /--target[= ]([\w.-]+)/.exec(suite.run)?.[1] ?? env.CARGO_BUILD_TARGET;
  if (named) return named;
  const options = { cwd: path.join(workspace.folder, cwd), env, timeoutMs: VERSION_TIMEOUT_MS };
  const { stdout } = await runProcess(["cargo", "-vV"], options);
  return /^host: (\S+)/m.exec(stdout)?.[1] ?? "unknown";
}

/** Examples in documentation are slow to compile. A narrowed run leaves them out unless a requested file has some. */
async function skipDocTests({ workspace, scratch, env }: SuiteCheckout, { only }: RunRequest): Promise<Environment> {
  if (!only) return {};
  for (const file of only.filter((each) => each.endsWith(".rs"))) {
    if ((await workspace.snapshot.read(file))?.includes("```")) return {};
  }
  const script = `case " $* " in *" --test "*) exit 0 ;; esac\nexec ${shellQuote(env.RUSTDOC ?? "rustdoc")} "$@"`;
  return { RUSTDOC: writeScript(path.join(scratch, "rustdoc"), script) };
}

/** Cargo writes paths from the root of its workspace, which is the suite's folder or one above it. */
async function fileFinder({ workspace, cwd }: SuiteCheckout): Promise<(written: string) => string> {
  const files = await workspace.snapshot.projectFiles();
  const folders = cwd.split("/").map((_, index, parts) => parts.slice(0, parts.length - index).join("/"));
  return (written) =>
    [...folders, "."].map((folder) => path.join(folder, written)).find((file) => files.has(file)) ?? "";
}
