import { compareText } from "../base/collections.ts";
import type { Decision, Receipt } from "../generated/receipt.ts";
import type { Damage } from "../ledger/receipt.ts";
import type { Project } from "../repo/project.ts";
import { wordsDigest } from "../specs/bindings/binding.ts";
import { onlyOne } from "../specs/bindings/names.ts";
import { formerHistories } from "../verify/bindings.ts";
import type { GateEntry } from "../verify/gate.ts";
import { findCriterion } from "./find-criterion.ts";

/** The runs that decided one criterion, newest first, under whichever id and in whichever spec it stood then. */
export async function criterionLog(
  project: Project,
  word: string,
  gate?: GateEntry,
): Promise<{ runs: { receipt: Receipt; decision: Decision }[]; damaged: Damage[] }> {
  const { target, criterion, found } = await findCriterion(project, word, gate);
  const histories = [
    project.ledger.history(target.name, target.subject),
    ...formerHistories(project, target, [criterion]),
  ];
  const receipts = histories.flatMap((history) => [...history.all()]);
  receipts.reverse().sort((a, b) => compareText(b.finished_at, a.finished_at));

  const ids = new Set([criterion.id, ...(criterion.aliases ?? [])]);
  let later = { id: criterion.id, words: wordsDigest(criterion), others: new Set(found.criteria.map(wordsDigest)) };
  const runs = receipts.flatMap((receipt) => {
    const named = receipt.criteria.filter(({ id }) => ids.has(id));
    const sameWords = named.filter((decision) => decisionWords(decision) === later.words);
    // Other words under its id are its own old wording, unless they live on as another criterion.
    const reworded = named.filter((decision) => !later.others.has(decisionWords(decision)));
    const decision = sameWords[0] ?? reworded.find(({ id }) => id === later.id) ?? onlyOne(reworded);
    if (!decision) return [];
    later = { id: decision.id, words: decisionWords(decision), others: new Set(receipt.criteria.map(decisionWords)) };
    return decision.cause === "not-asked" ? [] : { receipt, decision };
  });
  return { runs, damaged: histories.flatMap((history) => history.damagedSince()) };
}

function decisionWords({ words, text }: Decision): string {
  return words ?? wordsDigest({ text });
}
