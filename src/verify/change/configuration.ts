import picomatch from "picomatch";
import { parseDocument, stringify } from "yaml";
import { isRecord } from "../../base/collections.ts";
import { canonicalJson } from "../../base/digest.ts";
import { parseJsonObject } from "../../base/json.ts";
import { type Comparison, changedPart, readOrEmpty } from "../../repo/comparison.ts";
import type { HarnessEdit } from "./edits.ts";

/** Files of a kind, and the part of each that bears on verdicts. By default that is all of it. */
type Rule = [glob: string, part?: (text: string) => string];

const RUNNER_FILES: Rule[] = [
  ["{vitest,jest,playwright}{,.*,-*}.{config,workspace,setup}.*"],
  ["{.mocharc.*,cucumber.*,setupTests.*,pytest.ini,sitecustomize.py,usercustomize.py}"],
  ["{vite.config.*,bunfig.toml}", wholeIf(/\btest\s*[:\]]/)],
  ["{pyproject.toml,setup.cfg,tox.ini}", sections(/^\[[\w.:]*pytest/)],
  ["conftest.py", definitions(/^def pytest_|autouse|collect_ignore|pytest_plugins|sys\.modules/m)],
  ["*_test.go", (text) => /^func TestMain\(.*?^\}/ms.exec(text)?.[0] ?? ""],
  [".npmrc", lines(/^\s*(?:script-shell|node-options|ignore-scripts)/)],
  ["package.json", runnerKeys],
];
const HOOK_FILES: Rule[] = [
  ["{.husky,.githooks}/**"],
  ["{lefthook,.pre-commit-config}.{yml,yaml}"],
  [".github/workflows/*", verdictSteps],
  ["{.claude,.codex,.cursor,.gemini,.github}/**/!(*.md)", lines(/verdict|disableAllHooks/)],
];
const SAMPLE_FOLDER = /(?:^|\/)(?:fixtures|testdata|examples?|node_modules)\//;

/** A change to a test runner's configuration, or to a hook that guards the work. */
export async function readConfigurationEdit({ base, head }: Comparison, file: string): Promise<HarnessEdit[]> {
  const rule = SAMPLE_FOLDER.test(file) ? undefined : findRule(file);
  if (!rule) return [];
  const [, part = String] = rule;
  const before = part(await readOrEmpty(base, file));
  const after = part(await readOrEmpty(head, file));
  if (before === after) return [];

  const edit = { at: file, change: "edited", ...changedPart(before, after) } as const;
  if (RUNNER_FILES.includes(rule)) {
    return [{ kind: "runner_config", ...edit }];
  }
  // A new hook only adds a check.
  if (before === "" && !after.includes("disableAllHooks")) return [];
  return [{ kind: "hook", ...edit }];
}

const MATCHERS = [...RUNNER_FILES, ...HOOK_FILES].map((rule) => ({
  rule,
  matches: picomatch(`**/${rule[0]}`, { dot: true }),
}));

function findRule(file: string): Rule | undefined {
  return MATCHERS.find(({ matches }) => matches(file))?.rule;
}

function wholeIf(pattern: RegExp): (text: string) => string {
  return (text) => (pattern.test(text) ? text : "");
}

function lines(pattern: RegExp): (text: string) => string {
  return (text) => keepMatching(text.split("\n"), pattern).join("\n");
}

/** Of an INI or TOML file. */
function sections(header: RegExp): (text: string) => string {
  return (text) =>
    keepMatching(text.split(/^(?=\[)/m), header)
      .join("")
      .trim();
}

/** Of a Python file: what stands at its top level, between empty lines. */
function definitions(pattern: RegExp): (text: string) => string {
  return (text) => keepMatching(text.trimEnd().split(/\n\s*\n(?=\S)/), pattern).join("\n");
}

/** The steps of a workflow that name verdict, and the conditions under which they run and count. */
function verdictSteps(text: string): string {
  const document = parseDocument(text);
  const { on, jobs } = document.errors.length === 0 ? { ...document.toJS() } : { on: undefined, jobs: undefined };
  const namesVerdict = (part: unknown): boolean => JSON.stringify(part).includes("verdict");
  const guards = Object.values(isRecord(jobs) ? jobs : {})
    .filter(isRecord)
    .filter(namesVerdict)
    .map((job) => ({
      if: job.if,
      "continue-on-error": job["continue-on-error"],
      steps: Array.isArray(job.steps) ? job.steps.filter(namesVerdict) : job,
    }));
  return guards.length > 0 ? stringify({ on, jobs: guards }) : "";
}

function keepMatching(parts: readonly string[], pattern: RegExp): string[] {
  return parts.filter((part) => pattern.test(part));
}

function runnerKeys(manifest: string): string {
  const { jest, mocha, ava } = parseJsonObject(manifest) ?? {};
  return (jest ?? mocha ?? ava) ? canonicalJson({ jest, mocha, ava }) : "";
}
