import { Redactor } from "../../base/redact.ts";
import { withoutLine } from "../../base/text.ts";
import { type Comparison, compareWithBase } from "../../repo/comparison.ts";
import { isTestOnly } from "../../toolchains/source/paths.ts";
import type { Done } from "../done/answer.ts";
import { type CallOptions, openProject } from "../open.ts";
import { changedSupportFiles } from "./branch/files.ts";
import { doneSarif } from "./sarif/done.ts";
import { doneSummary } from "./summary.ts";

const MOST_DIFFS = 40;
const DIFF = ["--literal-pathspecs", "diff-tree", "-r", "-p", "-U2", "--no-ext-diff", "--no-textconv"];

/** The answer of `done` as a pull-request summary in Markdown, and as SARIF. */
export async function reportDone(answer: Done, options: CallOptions = {}): Promise<{ summary: string; sarif: string }> {
  const project = await openProject(options);
  const comparison = await compareWithBase(project, answer.base);
  const summary = doneSummary(answer, changedSupportFiles(comparison), await readTestEdits(comparison, answer));
  return { summary, sarif: doneSarif(answer, project.root) };
}

/** Where a test's expectations are under review, the diff of each edited test, snapshot and fixture, by path. */
async function readTestEdits({ base, head, files }: Comparison, answer: Done): Promise<Map<string, string>> {
  const items = [...answer.review, ...answer.approved].filter(({ what }) => /^test_(?:changed|removed)$/.test(what));
  const named = new Set(items.map(({ at }) => withoutLine(at)));
  const others = files.filter(({ path, change }) => change !== "added" && isTestOnly(path) && !named.has(path));
  const wanted = named.size > 0 ? [...files.filter(({ path }) => named.has(path)), ...others] : [];
  const redactor = new Redactor();
  const diffs = new Map<string, string>();
  for (const { path } of wanted.slice(0, MOST_DIFFS)) {
    const diff = await head.git.text([...DIFF, base.commit, head.commit, "--", path]);
    diffs.set(path, redactor.text(diff.slice(Math.max(diff.search(/^(?:@@|Binary files) /m), 0))));
  }
  return diffs;
}
