import { isRecord } from "../../../base/collections.ts";
import { oneLine, truncate } from "../../../base/text.ts";
import type { EvidenceKind } from "../../../generated/receipt.ts";
import { type Contract, type CriterionReply, MalformedReply } from "../judge.ts";

export const JUSTIFICATION_LIMIT = 400;
export const JUSTIFICATION_PLACEHOLDER = `<why, on one line of at most ${JUSTIFICATION_LIMIT} characters>`;

export const EVIDENCE_KINDS: Record<EvidenceKind, string> = {
  text: "it is about what files hold, such as their wording, a name or a setting",
  code: "it is about behaviour that you can follow through the code",
  measurement: "only a run can show it, such as a speed, a rate, a load or a test's result",
  product: "only the running product can show it, such as a rendered page or a deployed system",
  opinion: "it is a matter of taste, and names nothing that could be observed",
};

const DISSENT = /\bverdict(?:[*_`"' ]{0,5}[:=]| is\b)[*_`"'\s]{0,9}(?:fail|error)/i;

export const CRITERION_CONTRACT: Contract<CriterionReply> = {
  key: "verdict",
  read({ verdict, justification, evidence, needs, ...others }) {
    const reply = {
      verdict: readVerdict(verdict),
      justification: readJustification(justification),
      evidence: readCitations(evidence),
      needs: readEvidenceKind(needs),
    };
    assertNotTakenBack(reply, JSON.stringify(others));
    return reply;
  },
  gist: ({ verdict, needs }) => (verdict === "pass" ? [verdict, needs ?? null] : verdict),
  checkProse(reply, prose) {
    if (/^[ \t]*justification:/m.test(prose)) throw new MalformedReply("it holds part of another answer");
    assertNotTakenBack(reply, prose);
  },
};

/** A pass stands only if nothing beside it gives another verdict, in whatever form. */
function assertNotTakenBack({ verdict }: CriterionReply, beside: string): void {
  if (verdict === "pass" && DISSENT.test(beside)) throw new MalformedReply("it holds answers that disagree");
}

function readVerdict(given: unknown): CriterionReply["verdict"] {
  const word = readWord(given);
  if (word === "pass" || word === "fail" || word === "error") return word;
  throw new MalformedReply(`the verdict ${truncate(JSON.stringify(given), 60)} is not one of pass, fail and error`);
}

/** A judge may leave it out. One that names another kind must not be taken to mean the mildest. */
function readEvidenceKind(given: unknown): EvidenceKind | undefined {
  if (given === undefined || given === null) return undefined;
  const word = readWord(given) ?? "";
  if (Object.hasOwn(EVIDENCE_KINDS, word)) return word as EvidenceKind;
  throw new MalformedReply(`"needs" is not one of ${Object.keys(EVIDENCE_KINDS).join(", ")}`);
}

function readWord(given: unknown): string | undefined {
  return typeof given === "string" ? given.split(" #", 1)[0]?.trim().toLowerCase() : undefined;
}

function readJustification(given: unknown): string {
  const text = typeof given === "string" || typeof given === "number" ? oneLine(String(given)) : "";
  if (text === "" || text === JUSTIFICATION_PLACEHOLDER) throw new MalformedReply("the justification is missing");
  const { length } = [...text];
  if (length <= JUSTIFICATION_LIMIT) return text;
  throw new MalformedReply(`the justification has ${length} characters, and the limit is ${JUSTIFICATION_LIMIT}`);
}

function readCitations(given: unknown): string[] {
  return [given].flat().map(asCitation).filter(Boolean);
}

/** A place in the repository as text, also when it comes as `{ path, line }`. */
export function asCitation(given: unknown): string {
  if (Array.isArray(given)) return given.map(asCitation).join(", ");
  if (!isRecord(given)) return oneLine(String(given ?? ""));
  const place = given.path ?? given.file ?? given.commit ?? given.sha;
  if (place !== undefined) return [place, given.line].map(asCitation).filter(Boolean).join(":");
  return Object.entries(given)
    .map(([name, value]) => `${oneLine(name)}: ${asCitation(value)}`)
    .join(", ");
}
