import fs from "node:fs";
import type { Config, Step, TestCase } from "./types.ts";

const SNAPSHOT_MATCHER = /toMatch(?:Aria)?Snapshot|toHaveScreenshot/;
/** With these, Playwright writes a snapshot that differs, and passes the test. */
const UPDATING = ["all", "changed"];

/** Why a test that passed may have compared nothing, if it checks a snapshot. */
export function explainUncheckedSnapshot(test: TestCase, config: Config | undefined): string | undefined {
  const { steps = [], attachments = [] } = test.results.at(-1) ?? {};
  const mode = config?.updateSnapshots ?? "";
  const isIgnored = test.parent.project()?.ignoreSnapshots;
  // Playwright attaches a snapshot that it has written for the first time.
  const wasMissing = mode === "missing" && attachments.some(({ name }) => /-expected\b/.test(name));
  const isUncompared = isIgnored || wasMissing || UPDATING.includes(mode);
  if (!isUncompared || !steps.some(checksSnapshot)) return undefined;
  return `checks a snapshot, and the command ${isIgnored ? "ignores" : "updates"} snapshots`;
}

function checksSnapshot(step: Step): boolean {
  if (step.category !== "expect") return step.steps.some(checksSnapshot);
  // A message of the test's own takes the place of the matcher's name in the title.
  return SNAPSHOT_MATCHER.test(step.title) || SNAPSHOT_MATCHER.test(readSourceLine(step));
}

function readSourceLine({ location }: Step): string {
  if (!location || !fs.existsSync(location.file)) return "";
  return fs.readFileSync(location.file, "utf8").split("\n")[location.line - 1] ?? "";
}
