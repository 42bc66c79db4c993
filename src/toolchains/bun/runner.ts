import fs from "node:fs";
import path from "node:path";
import { unique } from "../../base/collections.ts";
import { messageOf } from "../../base/errors.ts";
import { ifPresent, listFolder, readText } from "../../base/files.ts";
import { escapeRegExp } from "../../base/text.ts";
import { injectedFile } from "../injection/files.ts";
import { appendArguments } from "../injection/rerun.ts";
import { NESTING, type SuiteError } from "../result.ts";
import type { RunRequest, SuiteCheckout, SuiteResult, TestRunner } from "../runner.ts";
import { type BunCase, parseBunReport } from "./report.ts";
import { BUN_REQUEST_VARIABLE, type BunRequest, type ExpectedFailure } from "./request.ts";
import { toResults } from "./results.ts";

const UNSEEN = [
  "bun reports an expected failure as passed. A helper that puts a modifier before `.failing` hides it.",
  "bun does not tell an assertion in `beforeEach` or `afterEach` from one in the test.",
];

/** bun takes no reporter of ours, so its JUnit report is asked for through BUN_OPTIONS. */
export const bun: TestRunner = {
  capabilities: { select: true, trace: false, sharesProcess: true },
  run,

  rerun({ suite, cwd }, { file, title }) {
    const name = escapeRegExp(title.split(NESTING).at(-1) ?? "");
    return appendArguments(suite.run, [`./${path.relative(cwd, file)}`, "-t", `${name}$`]);
  },
};

async function run(checkout: SuiteCheckout, request: RunRequest): Promise<SuiteResult> {
  const root = fs.realpathSync(checkout.workspace.folder);
  const ownReports = findOwnReports(checkout, root);
  const before = ownReports.map(readChangeTime);
  const { report, expectedFailures, env } = inject(checkout, root, request);
  const started = readChangeTime(env[BUN_REQUEST_VARIABLE]) ?? 0;
  const { output } = await checkout.exec(checkout.suite.run, { env });

  const ours = listFolder(path.dirname(report)).map(({ name }) => path.join(path.dirname(report), name));
  const theirs = ownReports.filter((file, index) => readChangeTime(file) !== before[index]);
  const { cases, damage } = readReports([...ours, ...theirs]);
  const isInFolder = cases.every(({ file }) => fs.existsSync(path.join(root, checkout.cwd, file)));
  if (!isInFolder) return { tests: [], errors: [], unseen: UNSEEN, incomplete: "bun ran outside the suite's cwd" };

  const origin = { root, cwd: checkout.cwd, suite: checkout.name };
  const { tests, errors } = await toResults(cases, readExpectedFailures(expectedFailures), origin);
  checkout.onProgress(tests.length);
  const files = unique(tests.map(({ file }) => file));
  if (/^snapshots: .*\d added/im.test(output)) errors.push(blameNewSnapshots(root, files, started));
  // An older bun leaves these out of its report.
  if (errors.length === 0 && /^# Unhandled error between tests/m.test(output)) {
    errors.push(suiteError("An error was thrown between tests."));
  }
  const missing = fs.existsSync(report) || theirs.length > 0 ? undefined : "bun wrote no report";
  const incomplete = damage ?? missing;
  return { tests, errors, unseen: UNSEEN, ...(incomplete && { incomplete }) };
}

function inject({ scratch, env }: SuiteCheckout, root: string, { only }: RunRequest) {
  const report = path.join(scratch, "reports/last.xml");
  const requestFile = path.join(scratch, "request.json");
  const options = env.BUN_OPTIONS ?? "";
  const expectedFailures = path.join(scratch, "expected-failures.jsonl");
  const request: BunRequest = { report, expectedFailures, options, only: only?.map((file) => path.join(root, file)) };
  fs.writeFileSync(expectedFailures, "");
  fs.mkdirSync(path.dirname(report));
  fs.writeFileSync(requestFile, JSON.stringify(request));
  const added = [`--preload=${injectedFile("bun/preload.cjs")}`, "--reporter=junit", `--reporter-outfile=${report}`];
  const escaped = added.map((option) => option.replace(/[\s\\"']/g, "\\$&"));
  const variables = { BUN_OPTIONS: [options, ...escaped].join(" ").trim(), [BUN_REQUEST_VARIABLE]: requestFile };
  return { report, expectedFailures, env: variables };
}

function readExpectedFailures(file: string): ExpectedFailure[] {
  const lines = fs.readFileSync(file, "utf8").split("\n").slice(0, -1);
  return lines.map((line) => JSON.parse(line));
}

/** Where the project's command sends a report itself, since its option overrides ours. */
function findOwnReports({ suite, cwd }: SuiteCheckout, root: string): string[] {
  const commands = `${suite.run}\n${readText(root, path.join(cwd, "package.json")) ?? ""}`;
  const options = [...commands.matchAll(/--reporter-outfile[= ]\\?["']?([^\s"'\\;&|]+)/g)];
  return unique(options.map(([, file = ""]) => path.resolve(root, cwd, file)));
}

function readReports(files: readonly string[]): { cases: BunCase[]; damage?: string } {
  try {
    return { cases: files.flatMap((file) => parseBunReport(fs.readFileSync(file, "utf8"))) };
  } catch (error) {
    return { cases: [], damage: `bun's report cannot be read: ${messageOf(error)}` };
  }
}

/** bun passes a test whose snapshot it has just written, and says only how many it wrote. */
function blameNewSnapshots(root: string, files: readonly string[], since: number): SuiteError {
  const blamed = files.filter((file) => {
    const stored = path.join(path.dirname(file), "__snapshots__", `${path.basename(file)}.snap`);
    return [file, stored].some((each) => (readChangeTime(path.join(root, each)) ?? 0) > since);
  });
  const error = suiteError("A snapshot was missing, so nothing was compared. Run the tests, and commit the snapshot.");
  return blamed.length > 0 ? { ...error, files: blamed } : error;
}

function suiteError(message: string): SuiteError {
  return { failure: { kind: "error", message, detail: message } };
}

function readChangeTime(file: string): number | undefined {
  return ifPresent(() => fs.statSync(file).ctimeMs);
}
