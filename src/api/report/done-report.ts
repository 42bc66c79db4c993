import { compareWithBase } from "../../repo/comparison.ts";
import type { Done } from "../done/answer.ts";
import { type CallOptions, openProject } from "../open.ts";
import { changedSupportFiles } from "./branch/files.ts";
import { doneSarif } from "./sarif/done.ts";
import { doneSummary } from "./summary.ts";

/** The answer of `done` as a pull-request summary in Markdown, and as SARIF. */
export async function reportDone(answer: Done, options: CallOptions = {}): Promise<{ summary: string; sarif: string }> {
  const project = await openProject(options);
  const files = changedSupportFiles(await compareWithBase(project, answer.base));
  return { summary: doneSummary(answer, files), sarif: doneSarif(answer, project.root) };
}
