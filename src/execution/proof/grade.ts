import { listSome, oneLine, truncate } from "../../base/text.ts";
import type { Proof, ProofEdit } from "../../generated/receipt.ts";
import { languageOf } from "../../toolchains/source/paths.ts";
import type { DeclaredTest, Usage } from "./candidates.ts";
import type { SourceFunction } from "./functions.ts";
import type { Break } from "./search.ts";
import { readTestLine, type Trial } from "./trial.ts";

type Reason = NonNullable<Proof["reason"]>;

const MESSAGE_CHARACTERS = 300;

const THROWS = /\b(?:throw|raise|panic|assert|reject)/;
/** The first name of each call, such as `JSON` in `JSON.parse(text)`. */
const CALLEES = /(?<![\w$.])[\w$]+(?=(?:\.[\w$]+)*\()/g;
const SAFE_CALLEES = /^(?:function|func|this|self|Math|len|sum|min|max|round|append)$/;

const SUMMARIES: Record<Reason, string> = {
  "no-code": "The test runs none of the project's code, and reads none of its files.",
  "no-assertion": "The test has no assertion.",
  unnoticed: "The test passes whatever the code does, even when the code throws.",
  weak: "The test does not check what the code does.",
  "reads-source": "The test reads source code as text, and runs none of it.",
  "no-function": "The test calls no function of the project that verdict can break.",
  crashed: "The test only crashed when the code was broken; no assertion failed.",
  "not-reached": "The test did not reach the code that verdict broke, or failed even with nothing broken.",
  untraced: "The runner cannot tell which code the test runs.",
  "no-sandbox": "No broken code was run under the test.",
  budget: "The time for proofs (proof.budget) ended before the test was graded. The next run goes on with it.",
};

export function gradeTest(trial: Trial): Proof {
  const { test } = trial;
  const caught = findCatch(trial);
  if (caught) {
    const { edit, location } = caught;
    const failure = { message: quoteAssertion(trial, location), location };
    const summary = `The test failed, as it should, ${edit.description}.`;
    return { grade: "proven", summary, test: test.id, edit, failure };
  }
  const [grade, reason] = explainMiss(trial);
  return { grade, reason, summary: summariseMiss(trial, reason), test: test.id };
}

function summariseMiss({ missed, noSandbox, usage }: Trial, reason: Reason): string {
  if (reason === "weak" && missed.length > 0)
    return `The test still passed ${listSome(missed.map((each) => describeBreak(each).description))}.`;
  if (reason === "unnoticed" && usage?.isTautology)
    return "The test compares a call with itself, so it passes whatever the result is.";
  return reason === "no-sandbox" ? `${SUMMARIES[reason]} ${noSandbox}` : SUMMARIES[reason];
}

/** Failing on the base is proof too, unless that assertion was seen to accept any value, or only finds a name. */
function findCatch(trial: Trial): { edit: ProofEdit; location?: string } | undefined {
  const { finding, onBase, isCutShort } = trial;
  const isLoose = finding?.is !== "proven" && (isCutShort || finding?.loose.includes(onBase?.location));
  if (onBase?.outcome === "noticed" && !isLoose && !onlyNamesFunction(trial))
    return { edit: { kind: "base", description: "on the base's source" }, location: onBase.location };
  return finding?.is === "proven" ? { edit: describeBreak(finding.by), location: finding.location } : undefined;
}

/**
 * The line of the test that failed, as its source has it. What the test printed is never kept: under broken code it
 * shows values that no ordinary run does, such as a password that it compares.
 */
export function quoteAssertion(declared: DeclaredTest, location?: string): string {
  return truncate(oneLine(readTestLine(declared, location)), MESSAGE_CHARACTERS) || "An assertion failed.";
}

/** A test is hollow only when nothing about it is unknown, and nothing that the product does can fail it. */
function explainMiss(trial: Trial): ["hollow" | "unproven", Reason] {
  const { code, usage, finding, onBase, isRepeatable } = trial;
  if (!isRepeatable) return ["unproven", "not-reached"];
  if (trial.isCutShort) return ["unproven", "budget"];
  if (!usage) return ["unproven", trial.noSandbox ? "no-sandbox" : "untraced"];
  const isKnown = code !== undefined && !usage.isPartial && usage.reads.length === 0;
  if (isKnown && usage.functions.length === 0) {
    if (code.outsideNames.length === 0 && !code.loadsCode) return ["hollow", "no-code"];
    // It may be a sound test of a helper, or that a module loads. It is no test of what the product does.
    if (code.outsideNames.every((name) => usage.helpers.includes(name))) return ["unproven", "no-code"];
    if (onlyNamesFunction(trial)) return ["unproven", "weak"];
  }
  if (trial.noSandbox) return ["unproven", "no-sandbox"];
  if (!finding || finding.is === "proven") return ["unproven", readsOnlySource(usage) ? "reads-source" : "no-function"];
  if (finding.is === "unreached") return ["unproven", "not-reached"];
  // A test that a fix keeps from crashing has nothing else to check.
  if (finding.is === "crashed" || (onBase?.outcome === "crashed" && finding.loose.length === 0))
    return ["unproven", "crashed"];
  if (isKnown && hasNoAssertion(trial, usage)) return ["hollow", "no-assertion"];
  if (isKnown && usage.isTautology && hasPassedAll(trial)) return ["hollow", "unnoticed"];
  const isAllTried = trial.subjects.length === usage.functions.length;
  return finding.is === "deaf" && isKnown && isAllTried ? ["hollow", "unnoticed"] : ["unproven", "weak"];
}

/** It only calls the product, which has no way to fail it. Where that code may throw, calling it is a smoke test. */
function hasNoAssertion(trial: Trial, { functions }: Usage): boolean {
  const { code } = trial;
  const names = new Set(functions.map(({ name }) => name));
  const mayThrow = ({ source, parameters }: SourceFunction): boolean => {
    const isOwn = (name: string): boolean =>
      names.has(name) || parameters.includes(name) || SAFE_CALLEES.test(name) || source.includes(`${name} =`);
    return THROWS.test(source) || !(source.match(CALLEES) ?? []).every(isOwn);
  };
  const onlyCallsProduct = code?.calls?.length && code.calls.every((name) => names.has(name));
  return Boolean(onlyCallsProduct) && hasPassedAll(trial) && !functions.some(mayThrow);
}

/** A throw is left out, as it fails any test that calls the code. */
function hasPassedAll({ reactions, onBase }: Trial): boolean {
  const hasPassed = Object.entries(reactions).every(
    ([key, { outcome }]) => outcome === "passed" || key.endsWith("throw"),
  );
  return hasPassed && onBase?.outcome !== "crashed";
}

/** That a function exists says nothing of what it does. */
function onlyNamesFunction({ usage }: Trial): boolean {
  return usage !== undefined && !usage.isPartial && usage.functions.length === 0 && usage.namesFunction;
}

export function readsOnlySource({ functions, reads, isPartial }: Usage): boolean {
  return !isPartial && functions.length === 0 && reads.length > 0 && reads.every((file) => languageOf(file));
}

/** One proven test proves a criterion. It is weak or hollow only if none of its tests may yet be sound. */
export function gradeCriterion(proofs: readonly Proof[]): Proof {
  const unproven = proofs.filter(({ grade }) => grade === "unproven");
  const best =
    proofs.find(({ grade }) => grade === "proven") ??
    unproven.find(({ reason }) => reason === "budget") ??
    unproven.find((proof) => !noticesNothing(proof)) ??
    unproven[0] ??
    proofs[0];
  return best ?? { grade: "unproven", reason: "untraced", summary: SUMMARIES.untraced };
}

/** Whether a test was seen not to check what the product does. For other grades that is only unknown. */
export function noticesNothing({ reason }: Proof): boolean {
  return reason === "weak" || reason === "no-code" || reason === "unnoticed" || reason === "reads-source";
}

function describeBreak({ function: { name, file, line, returnsValue }, kind }: Break): ProofEdit {
  const subject = name ? `${name}()` : `the function at ${file}:${line}`;
  const [publicKind, what] = (
    {
      result: ["result", `${subject} gave a slightly different result`],
      nothing: ["result", `${subject} returned nothing`],
      body: ["body", returnsValue ? `${subject} only returned a default value` : `${subject} did nothing`],
      throw: ["throw", `${subject} only failed`],
    } as Record<string, [ProofEdit["kind"], string]>
  )[kind] ?? ["condition", `a condition in ${subject} was flipped`];
  return { kind: publicKind, description: `when ${what}`, function: name, location: `${file}:${line}` };
}
