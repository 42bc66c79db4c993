import { mapInTurn, unique } from "../../base/collections.ts";
import { orRefusal, Refusal } from "../../base/errors.ts";
import { inlineCode } from "../../base/markdown/write.ts";
import { listSome, oneLine, truncate } from "../../base/text.ts";
import type { CheckResult } from "../../execution/checks/check.ts";
import { byExitCode } from "../../execution/checks/command.ts";
import { readNamedCommands } from "../../execution/checks/named-commands.ts";
import { runProjectSuites } from "../../execution/checks/project-suites.ts";
import type { CommandRun, IssueDetails } from "../../generated/issue.ts";
import type { Decision, Finding } from "../../generated/receipt.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import { NESTING } from "../../toolchains/result.ts";
import { isTestOnly } from "../../toolchains/source/paths.ts";
import type { Criterion } from "../../verify/deciding/criterion.ts";
import type { Run } from "../../verify/gate.ts";
import { matching } from "./change.ts";
import { seemsToChange } from "./comments.ts";
import type { PreparedIssue } from "./prepare.ts";

// What a run observes besides the criteria and the judge's review.

const NO_SUITE_RESULT: Finding = { summary: "The test suite gave no result", severity: "Medium", kind: "gap" };

/** The suites, then the mandatory commands in order, starting from a clean checkout. */
export async function runCommands(
  run: Run<IssueDetails>,
  commands: readonly string[],
): Promise<{ commands: CommandRun[]; findings: Finding[]; missingSuites: string[] }> {
  const { executor, progress } = run;
  const { runs, unseen, isNoneFound } = await runProjectSuites(run);
  const suites = runs.map(({ command, result }) => toRun("suite", command, result));
  await executor.reset();
  const mandatory = await mapInTurn(commands, async (command) => {
    progress(`Running ${command}`);
    return toRun("mandatory", command, byExitCode(await executor.exec(command)));
  });
  const all = [...suites, ...mandatory];
  // A project may have no suite. One that it has, and that gave no result here, is a gap.
  const gaps = isNoneFound ? [] : unseen.map((detail) => ({ ...NO_SUITE_RESULT, detail }));
  return { commands: all, findings: [...commandFindings(all), ...gaps], missingSuites: unseen };
}

function toRun(kind: CommandRun["kind"], command: string, { status, summary, evidence }: CheckResult): CommandRun {
  const stored = evidence.filter((item) => item.kind === "output").map(({ ref }) => ref);
  return { kind, command, status, summary, evidence: stored };
}

function commandFindings(runs: readonly CommandRun[]): Finding[] {
  return runs
    .filter(({ status }) => status === "failed" || status === "unobserved")
    .map(({ kind, status, summary }) => ({
      summary: `${kind === "suite" ? "The test suite" : "A mandatory command"} ${status === "failed" ? "fails" : "gave no result"}`,
      severity: "High",
      kind,
      detail: `expected exit 0, but ${summary}`,
    }));
}

/** What is amiss with the issue, or with how the run was asked for. */
export async function preflightFindings(run: Run<IssueDetails>, prepared: PreparedIssue): Promise<Finding[]> {
  const { snapshot, change, requirements, trivial, commands } = prepared;
  const known = unique([...(await snapshot.files()).keys(), ...change.files]);
  const findings: Finding[] = [];
  const add = (severity: string, kind: string, summary: string, detail: string): void =>
    void findings.push({ summary, severity, kind, detail });
  for (const { issue, attachments, criteria, unapplied, unread } of requirements) {
    const outside = "it stands outside the acceptance criteria; move it there if it is one";
    for (const text of unread) add("Low", "gap", `Not verified: ${text}`, outside);
    if (!issue) continue;
    const gap = `Planning gap: ${issue.id} has no file attachments`;
    if (attachments.length === 0) add("Low", "planning", gap, "it does not say which files it changes");
    for (const file of attachments.filter((attachment) => matching(attachment, known).length === 0))
      add(
        "Medium",
        "attachment",
        `Planning gap: the file attachment ${file} is missing`,
        "no verified file matches it",
      );
    if (criteria.length === 0)
      add("Medium", "gap", `${issue.id} has no acceptance criteria`, "nothing of it was verified");
    const changing = unapplied.filter(seemsToChange).map(({ id }) => String(id));
    if (changing.length > 0 && !run.judge) {
      const ids = listSome(changing, 10);
      add("Medium", "gap", `Comments on ${issue.id} may change its criteria (${ids})`, "no judge read them");
    }
  }
  if (!trivial && commands.length === 0) {
    const summary = "Caller-contract gap: dispatch brief omits Mandatory verification commands subsection";
    add("Low", "caller-contract", summary, "the criteria's own commands stood in; give others with --command");
  }
  const { ledger, settings } = run.project;
  const source = await snapshot.sourceDigest();
  const sharesTree = (subject: string): boolean =>
    subject !== run.subject &&
    ledger
      .history("issue", subject)
      .latest()
      .some(({ inputs }) => inputs.source === source);
  const prior = settings.checkout?.in_place && ledger.subjects("issue").find(sharesTree);
  if (prior) {
    const summary = `Cross-issue contamination risk: prior verification of ${prior} may have mutated ignored files; current verification not isolated`;
    add("Low", "contamination", summary, "checkout.in_place is set");
  }
  return findings;
}

/** The reported tests whose names are new in the changed test files; a file that no report covers stands for itself. */
export async function newTests(
  { executor, project }: Run<IssueDetails>,
  { snapshot, change }: PreparedIssue,
): Promise<string[]> {
  // With commits and no base, the change begins at the repository's first commit.
  if (change.base === undefined && change.commits.length === 0) return [];
  const base = change.base === undefined ? undefined : project.snapshots.commit(change.base);
  const present = await snapshot.files();
  const tests = (await executor.run()).flatMap((suite) => suite.tests);
  const cases = tests.map(({ file, title }) => ({ file, name: title.split(NESTING).at(-1) ?? title }));
  const files = change.files.filter((file) => isTestOnly(file) && present.has(file));
  const found = await mapInTurn(files, async (file) => {
    const [before, now] = await Promise.all([base && textIn(base, file), textIn(snapshot, file)]);
    const own = cases.filter((testCase) => (testCase.file ? testCase.file === file : now?.includes(testCase.name)));
    if (own.length === 0) return before === undefined ? [file] : [];
    return own.filter(({ name }) => !before?.includes(name)).map(({ name }) => `${file}:${name}`);
  });
  return unique(found.flat());
}

/** A file that is too large to read, such as a fixture, holds no test names. */
async function textIn(snapshot: Snapshot, file: string): Promise<string | undefined> {
  const text = await orRefusal(() => snapshot.read(file));
  return text instanceof Refusal ? "" : text;
}

// What a run left untested. A gap is a caveat, so the verdict cannot be APPROVE.

export const NO_REVIEW = "Edge cases, hostile input and coverage: no judge read the code beyond the criteria";

export const NO_REVIEW_GAP: Finding = {
  summary: "Nothing was tested beyond the criteria",
  severity: "Low",
  kind: "gap",
  detail: "no judge read the code; set judge: in verdict.yaml, and leave out --no-judge",
};

/** With no suite and no mandatory command, the criteria are the only signal. */
export function findSignalGaps(commands: readonly CommandRun[], criteria: readonly Decision[]): Finding[] {
  if (commands.length > 0) return [];
  const [summary, basis] = criteria.some(wasRun)
    ? ["No test suite ran", "the criteria's own checks"]
    : ["No test or command ran", "reading"];
  const detail = `the verdict rests on ${basis} alone; set tests: in verdict.yaml, or give --command`;
  return [{ summary, severity: "Medium", kind: "gap", detail }];
}

export function describeUnrunCommands(criteria: readonly Criterion[]): string[] {
  const why = "was not run: it is quoted, forbidden, incomplete or never ends";
  return criteria.flatMap(({ id, text, notRun = [] }) =>
    [...readNamedCommands(text).quoted, ...notRun].map(
      (command) => `${inlineCode(truncate(oneLine(command), 200))} in ${id} ${why}`,
    ),
  );
}

function wasRun({ by, evidence }: Decision): boolean {
  return by === "check" || evidence.some(({ kind }) => kind === "output" || kind === "test");
}
