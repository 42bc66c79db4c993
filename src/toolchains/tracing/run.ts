import fs from "node:fs";
import path from "node:path";
import { followJsonLines } from "../injection/json-lines.ts";
import { preloadEnvironment } from "../injection/preload-environment.ts";
import { runWithReporter } from "../injection/run.ts";
import type { RunRequest, SuiteCheckout, SuiteResult } from "../runner.ts";
import { gatherTraces } from "./gather.ts";
import { ProjectFiles } from "./project-files.ts";
import { RECORDS_FILE, type TraceRecord } from "./records.ts";

/** Runs a suite under a runner's injected `preload`, and gathers its traces if they are asked for. */
export async function runTraceable(
  checkout: SuiteCheckout,
  request: RunRequest,
  { runner, preload }: { runner: string; preload: string },
): Promise<SuiteResult> {
  const run = () => runWithReporter(checkout, request, { runner, env: preloadEnvironment(checkout, preload) });
  if (!request.trace) return run();

  const records: TraceRecord[] = [];
  const file = path.join(checkout.scratch, RECORDS_FILE);
  const result = await followJsonLines(file, (record: TraceRecord) => records.push(record), run);
  const { folder, snapshot } = checkout.workspace;
  const project = new ProjectFiles(fs.realpathSync(folder), await snapshot.projectFiles());
  const named = project.listNamedFiles(path.join(project.root, checkout.cwd), /test/, checkout.suite.run);
  return { ...result, ...gatherTraces(records, project, named) };
}
