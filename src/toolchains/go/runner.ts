import fs from "node:fs";
import path from "node:path";
import { unique } from "../../base/collections.ts";
import type { Environment } from "../../base/environment.ts";
import { readText } from "../../base/files.ts";
import { runProcess } from "../../base/process.ts";
import { escapeRegExp, shellQuote } from "../../base/text.ts";
import { injectedFile } from "../injection/files.ts";
import { followJsonLines } from "../injection/json-lines.ts";
import { appendArguments } from "../injection/rerun.ts";
import { execNode, shimEnvironment } from "../injection/shims.ts";
import { NESTING } from "../result.ts";
import type { RunRequest, SuiteCheckout, SuiteResult, TestRunner } from "../runner.ts";
import { ANY } from "../source/declarations.ts";
import { readTestFiles } from "../source/test-file.ts";
import { type GoEvent, parseEvent, splitLines } from "./events.ts";
import { isGoTestFile } from "./packages.ts";
import { GoReport } from "./report.ts";
import type { ShimRequest } from "./request.ts";
import { readResults } from "./results.ts";
import { prepareTrace, readTraces } from "./trace.ts";

const GO_ENV_TIMEOUT_MS = 60_000;
/** Well below what a system allows one argument. */
const LONGEST_PATTERN = 30_000;
const IS_GO_TEST = `case "$1 $2 $3" in "test "* | "-C "*" test" | "-C="*" test "*)`;

export const go: TestRunner = {
  capabilities: { select: true, trace: true },

  async run(checkout, request): Promise<SuiteResult> {
    const root = fs.realpathSync(checkout.workspace.folder);
    const events = path.join(checkout.scratch, "events.jsonl");
    const trace = request.trace ? prepareTrace(checkout, root, request) : undefined;
    const shimRequest = {
      root,
      events,
      trace,
      builds: request.builds,
      ...(await selectTests(checkout, root, request)),
    };
    const env = { ...installShim(checkout, shimRequest), ...(await readGoEnvironment(checkout)) };

    // A command that reaches Go some other way, such as in a container, is read from what it prints.
    const [shimmed, printed] = [new GoReport(), new GoReport()];
    let wasShimmed = false;
    const add = (report: GoReport, event: GoEvent | undefined): void => {
      if (event) report.add(event);
      checkout.onProgress(Math.max(shimmed.finishedTests, printed.finishedTests));
    };
    const onShimEvent = (event: GoEvent): void => {
      wasShimmed = true;
      add(shimmed, event);
    };
    const onStdout = splitLines((line) => add(printed, parseEvent(line)));
    const { stderr } = await followJsonLines(events, onShimEvent, () =>
      checkout.exec(checkout.suite.run, { env, onStdout }),
    );
    onStdout(Buffer.from("\n"));

    const report = printed.finishedTests > shimmed.finishedTests || !wasShimmed ? printed : shimmed;
    const results = await readResults(checkout, root, report, stderr);
    const isEmpty = report.packages.length === 0 && !(wasShimmed && request.only);
    // A file that was not asked for may have run in part.
    const whole = results.tests.filter(({ file }) => request.only?.includes(file) ?? true);
    const traces = trace && report === shimmed ? await readTraces(checkout, trace, whole) : {};
    return {
      ...results,
      ...traces,
      unseen: [],
      ...(isEmpty && { incomplete: "it printed no `go test -json` events" }),
    };
  },

  rerun({ suite, cwd }, { file, title }) {
    if (!/(^|[\s/])go test\b[^&]*$/.test(suite.run) || /\s-args\b/.test(suite.run)) return suite.run;
    const folder = path.relative(cwd, path.dirname(file));
    const named = file === "" || /\bcd |\s-C\b/.test(suite.run) ? "./..." : folder ? `./${folder}` : ".";
    const command = suite.run.replace(/ --?json\b/, "").replace(/ \.\/\.\.\.(?=\s|$)/, () => ` ${shellQuote(named)}`);
    const pattern = title.split(NESTING).map((name) => `^${escapeRegExp(name)}$`);
    const narrowed = appendArguments(command, ["-run", pattern.join("/")]);
    return narrowed === command ? suite.run : narrowed;
  },
};

function installShim(checkout: SuiteCheckout, request: ShimRequest): Environment {
  const requestFile = path.join(checkout.scratch, "request.json");
  fs.writeFileSync(requestFile, JSON.stringify(request));
  const script = `${IS_GO_TEST} ${execNode(injectedFile("go/shim.cjs"), requestFile)} ;; esac\nexec go "$@"`;
  return shimEnvironment(checkout, { go: script });
}

/** Go runs packages, not files. Within them it runs the tests that the requested files declare. */
async function selectTests(
  { workspace }: SuiteCheckout,
  root: string,
  { only, focus }: RunRequest,
): Promise<Pick<ShimRequest, "folders" | "pattern">> {
  if (!only) return {};
  const paths = only.filter(isGoTestFile);
  // A package without tests has no result to reuse, and `go test` still checks that it compiles.
  const tested = new Set([...(await workspace.snapshot.projectFiles()).keys()].filter(isGoTestFile).map(path.dirname));
  const untested = only.filter((file) => file.endsWith(".go") && !tested.has(path.dirname(file)));
  const folders = unique([...paths, ...untested].map((file) => path.dirname(path.join(root, file))));
  const files = await readTestFiles(workspace.snapshot, paths);
  const titles =
    focus?.map((id) => id.slice(id.indexOf("_test.go::") + "_test.go::".length)) ??
    files.flatMap((file) => file.declarations.map(({ title }) => title));
  const names = unique(titles.map((title) => title.split(NESTING)[0]));
  const pattern = `^(${names.join("|")})$`;
  // The checkout may hold another version of a file, such as the base's, with tests that the snapshot lacks.
  const isReplaced = files.some((file) => readText(root, file.path) !== file.text);
  // The function that starts a suite's methods may be in any file.
  const isExact = files.length === paths.length && !names.includes(ANY) && pattern.length <= LONGEST_PATTERN;
  return isExact && !isReplaced ? { folders, pattern } : { folders };
}

/**
 * Go replays earlier results unless it is given a count. The shim gives one, but a command may not pass through it.
 * The build cache is named so that a sandbox can keep what is added to it.
 */
async function readGoEnvironment({ workspace, cwd, env }: SuiteCheckout): Promise<Environment> {
  // The variable replaces flags saved by `go env -w`, so Go is asked for those in force.
  const options = { cwd: path.join(workspace.folder, cwd), env, timeoutMs: GO_ENV_TIMEOUT_MS };
  const { stdout, exitCode } = await runProcess(["go", "env", "GOFLAGS", "GOCACHE"], options);
  const [flags = "", cache] = exitCode === 0 ? stdout.split("\n") : [env.GOFLAGS];
  return { GOFLAGS: flags.includes("-count") ? flags : `${flags} -count=1`.trim(), ...(cache && { GOCACHE: cache }) };
}
