import { isRecord } from "../../base/collections.ts";
import { oneLine } from "../../base/text.ts";
import { MalformedReply, type ReviewFinding, type ReviewReply } from "../judge.ts";
import { asCitation } from "./criterion.ts";
import type { Contract } from "./read.ts";

export const SUMMARY_PLACEHOLDER = "<what is wrong, on one line>";

const CERTAIN = 100;
const STRAY_FINDING = /^[ \t]*- +(summary|location|confidence):/im;

export const REVIEW_CONTRACT: Contract<ReviewReply> = {
  key: "findings",
  read({ findings, ...extra }) {
    // A bare `findings:` is what a reply looks like when it is cut off before its first finding.
    if (!Array.isArray(findings)) throw new MalformedReply('"findings" must be a list; write [] for none');
    return { findings: findings.map(readFinding), extra };
  },
  checkProse(_reply, prose) {
    if (STRAY_FINDING.test(prose)) throw new MalformedReply('a finding stands outside the "findings" list');
  },
};

function readFinding(given: unknown, index: number): ReviewFinding {
  const { summary, location, confidence, ...extra } = isRecord(given) ? given : {};
  const text = typeof summary === "string" ? oneLine(summary) : "";
  if (text === "" || text === SUMMARY_PLACEHOLDER) throw new MalformedReply(`finding ${index + 1} has no summary`);
  return { summary: text, location: asCitation(location), confidence: readConfidence(confidence), extra };
}

/** Gates drop findings of low confidence, so every doubt about the figure is settled upwards. */
function readConfidence(given: unknown): number {
  const written = typeof given === "number" || typeof given === "string" ? String(given).trim() : "";
  const [, digits, percent] = /^(\d+(?:\.\d+)?) ?(%|\/ ?100)?$/.exec(written) ?? [];
  if (digits === undefined) return CERTAIN;
  const figure = Number(digits);
  // 0.9, and 1.0 too, are on a scale that ends at 1.
  return Math.min(CERTAIN, Math.round(figure <= 1 && !percent ? figure * CERTAIN : figure));
}
