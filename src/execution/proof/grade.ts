import { listSome, oneLine, truncate } from "../../base/text.ts";
import type { Proof, ProofEdit } from "../../generated/receipt.ts";
import { languageOf } from "../../toolchains/source/paths.ts";
import type { Break } from "./breaks.ts";
import type { DeclaredTest, Usage } from "./candidates.ts";
import type { Trial } from "./trial.ts";

type Reason = NonNullable<Proof["reason"]>;

const MESSAGE_CHARACTERS = 300;
/** A criterion like this is met when nothing goes wrong, so its test needs no assertion. */
const ABOUT_CRASHES =
  /(?:\bnot|n't|\bnever|\bno|\bwithout)\W*(?:\w+\W+)?(?:panic|throw|crash|rais|error|exception|fail)/i;
/** One like this guards against something that no break of ours does. */
const ABOUT_ABSENCE =
  /\b(?:not|no|never|nothing|without|still|same|unchanged|untouched|alone|intact|keeps?|preserves?|ignores?|idempotent|deterministic|stable)\b|n't\b/i;
/** A broken function gives 0 or nothing, which keeps to any upper limit. */
const ABOUT_LIMITS = /\b(?:at most|up to|under|below|within|(?:less|fewer) than|limit(?:s|ed)?|max(?:imum)?|capped)\b/i;

const SUMMARIES: Record<Reason, string> = {
  "no-code": "The test runs none of the product's code, and reads none of its files.",
  "no-assertion": "The test has no assertion.",
  unnoticed: "The test still passed with each function that it runs broken.",
  "reads-source": "The test reads source code as text, and runs none of it.",
  "no-function": "The test runs no function of the product that can be replaced.",
  crashed: "The test only crashed when the code was broken; no assertion failed.",
  "not-reached": "The test did not reach the edited code, or could not be run on it in an isolated checkout.",
  untraced: "The runner cannot tell which code the test runs.",
  "no-sandbox": "No broken code was run under the test.",
  budget: "The test noticed none of the breaks that were tried, and there was no budget for the rest.",
};

export function gradeTest(trial: Trial): Proof {
  const { test, caught } = trial;
  if (!caught) {
    const [grade, reason] = explainMiss(trial);
    return {
      grade,
      reason,
      summary: reason === "no-sandbox" ? `${SUMMARIES[reason]} ${trial.noSandbox}` : SUMMARIES[reason],
      test: test.id,
    };
  }
  const edit = describeEdit(caught.breaks);
  const { location } = caught.failure;
  const failure = { message: quoteAssertion(trial, location), location };
  return {
    grade: "proven",
    summary: `The test failed by assertion ${edit.description}.`,
    test: test.id,
    edit,
    failure,
  };
}

/**
 * The line of the test that failed, as its source has it. What the test printed is never kept: under broken code it
 * shows values that no ordinary run does, such as a password that it compares.
 */
export function quoteAssertion({ source }: DeclaredTest, location = ""): string {
  const isInTest = source !== undefined && location.startsWith(`${source.path}:`);
  const line = isInTest ? source.text.split("\n")[Number.parseInt(location.slice(source.path.length + 1), 10) - 1] : "";
  return truncate(oneLine(line ?? ""), MESSAGE_CHARACTERS) || "An assertion failed.";
}

/** A test is hollow only when nothing about it is unknown. */
function explainMiss(trial: Trial): ["hollow" | "unproven", Reason] {
  const { code, usage, plan, reactions, crashedOnBase, isRepeatable } = trial;
  if (!isRepeatable) return ["unproven", "not-reached"];
  if (!usage) return ["unproven", trial.noSandbox ? "no-sandbox" : "untraced"];
  if (crashedOnBase) return ["unproven", "crashed"];
  const isKnown = code !== undefined && !usage.isPartial && usage.reads.length === 0;
  if (isKnown && code.isSelfContained && usage.functions.length === 0) return ["hollow", "no-code"];
  if (trial.noSandbox) return ["unproven", "no-sandbox"];
  if (plan.attempts.length === 0) return ["unproven", readsOnlySource(usage) ? "reads-source" : "no-function"];
  if (reactions.includes("unreached")) return ["unproven", "not-reached"];
  const hasNoAssertion = code?.mayAssert === false;
  if (reactions.includes("crashed")) return ["unproven", hasNoAssertion ? "no-assertion" : "crashed"];
  if (reactions.length < plan.attempts.length || !plan.isExhaustive) return ["unproven", "budget"];
  // What only its hooks run may have nothing to do with it, as when it checks a constant.
  const callsProduct = usage.functions.some(({ name }) => code?.words.includes(name));
  if (!hasNoAssertion) return [isKnown && callsProduct && !code.expectsAbsence ? "hollow" : "unproven", "unnoticed"];
  // Where the product itself throws on bad input, calling it is a check.
  const mayThrow = usage.functions.some(({ throws }) => throws);
  return [isKnown && !mayThrow ? "hollow" : "unproven", "no-assertion"];
}

export function readsOnlySource({ functions, reads, isPartial }: Usage): boolean {
  return !isPartial && functions.length === 0 && reads.length > 0 && reads.every((file) => languageOf(file));
}

/** One proven test proves a criterion, and it is hollow only if all of its tests are. */
export function gradeCriterion(text: string, proofs: readonly Proof[]): Proof {
  const weighed = proofs.map((proof) => allowForGuards(text, proof));
  const best =
    weighed.find(({ grade }) => grade === "proven") ??
    weighed.find(({ grade }) => grade === "unproven") ??
    weighed.find(({ reason }) => reason === "unnoticed") ??
    weighed[0];
  return best ?? { grade: "unproven", reason: "untraced", summary: SUMMARIES.untraced };
}

/** A test that guards against something can be sound, and still notice no break. */
function allowForGuards(text: string, proof: Proof): Proof {
  const title = proof.test?.slice(proof.test.indexOf("::") + 2) ?? "";
  const words = `${text}\n${title.replace(/_|(?<=[a-z])(?=[A-Z])/g, " ")}`;
  if (proof.reason === "no-assertion" && ABOUT_CRASHES.test(words)) {
    return { ...proof, grade: "unproven", reason: "crashed", summary: "The test only checks that nothing crashes." };
  }
  const isGuard = ABOUT_ABSENCE.test(words) || ABOUT_LIMITS.test(words);
  return proof.reason === "unnoticed" && isGuard ? { ...proof, grade: "unproven" } : proof;
}

function describeEdit(breaks: readonly Break[] | undefined): ProofEdit {
  const [first] = breaks ?? [];
  if (!breaks || !first || first.kind === "mark") return { kind: "base", description: "on the base's source" };
  const names = listSome(
    breaks.map(({ function: { name, file, line } }) => (name ? `${name}()` : `the function at ${file}:${line}`)),
  );
  const descriptions = {
    result: `when ${names} returned another value of the same type`,
    body: first.function.returnsValue ? `when ${names} only returned a default value` : `when ${names} did nothing`,
    throw: `when ${names} only failed`,
  };
  const { name, file, line } = first.function;
  return { kind: first.kind, description: descriptions[first.kind], function: name, location: `${file}:${line}` };
}
