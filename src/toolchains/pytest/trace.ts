import fs from "node:fs";
import path from "node:path";
import { unique } from "../../base/collections.ts";
import { commandInputs, foldersUp } from "../command-inputs.ts";
import { followJsonLines } from "../injection/json-lines.ts";
import { type RunRequest, type SuiteCheckout, type SuiteResult, wantsFunctions } from "../runner.ts";
import type { FileTrace } from "../trace.ts";
import { TraceLog, type TraceRecord } from "./trace-log.ts";

const CONFIGURATION = [
  "pytest.ini",
  ".pytest.ini",
  "pytest.toml",
  ".pytest.toml",
  "pyproject.toml",
  "tox.ini",
  "setup.cfg",
];
const ENVIRONMENT = [".python-version", "requirements.txt", "requirements-dev.txt", "setup.py"];

/** Calls `run` with the variables that switch the tracer on, and adds the traces to its result. */
export async function runTraced(
  checkout: SuiteCheckout,
  request: RunRequest,
  run: (env: Record<string, string>) => Promise<SuiteResult>,
): Promise<SuiteResult> {
  const file = path.join(checkout.scratch, "trace.jsonl");
  const env = {
    VERDICT_TRACE: file,
    VERDICT_ROOT: fs.realpathSync(checkout.workspace.folder),
    ...(wantsFunctions(request.functions) && { VERDICT_TRACE_FUNCTIONS: "1" }),
  };
  const records: TraceRecord[] = [];
  const result = await followJsonLines(
    file,
    (record: TraceRecord) => records.push(record),
    () => run(env),
  );

  const log = new TraceLog(records);
  const shared = log.shared();
  const inputs = await commandInputs(checkout, [...CONFIGURATION, ...ENVIRONMENT]);
  const traces = [...log.tests].map(([testFile, ids]) => traceFile(log, env.VERDICT_ROOT, testFile, ids));
  return { ...result, traces, sharedTrace: { ...shared, paths: unique([...shared.paths, ...inputs]) } };
}

function traceFile(log: TraceLog, root: string, file: string, ids: readonly string[]): FileTrace {
  const setup = log.activity(file);
  const tests = ids.map((id) => [id, log.activity(id)] as const);
  // A test can reach a function that it never imports, such as one that another module registered.
  const called = [setup, ...tests.map(([, test]) => test)].flatMap(({ functions }) =>
    functions.map((each) => each.file),
  );
  const footprint = log.footprint(file, unique(called));
  const beside = ["conftest.py", "__init__.py", ...CONFIGURATION];
  const around = foldersUp(path.dirname(file)).flatMap((folder) => beside.map((name) => path.join(folder, name)));
  const observed = log.hasCalls ? { tests: Object.fromEntries(tests), setup } : { tests: {} };
  // Outside packages, pytest refuses a second test file of the same name.
  const globs = [`**/${path.basename(file).replace(/[^\p{L}\p{N}_.-]/gu, "?")}`];
  const isInPackage = fs.existsSync(path.join(root, path.dirname(file), "__init__.py"));
  return {
    file,
    ...footprint,
    ...(!isInPackage && { globs }),
    paths: unique([...footprint.paths, ...around]),
    ...observed,
    opaqueFixtures: log.listOpaqueFixtures(file),
  };
}
