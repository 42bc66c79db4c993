import { isRecord } from "../../../base/collections.ts";
import { oneLine, truncate } from "../../../base/text.ts";
import { MalformedReply, type ReviewFinding, type ReviewReply } from "../judge.ts";
import { asCitation } from "./criterion.ts";
import type { Contract } from "./read.ts";

export const SUMMARY_PLACEHOLDER = "<what is wrong, on one line>";

const CERTAIN = 100;
const STRAY_FINDING = /^[ \t]*- +(summary|location|confidence):/im;
const CONCLUSION =
  /^(?:(?:final|overall|spec|review)[ _-])?(?:verdict|assessment|status|result|recommendation|decision|outcome|conclusion|overall|approved?|pass(?:ed)?|ok|compliant|ready(?:[ _-]to[ _-]merge)?)$/i;
const OBJECTION =
  /^\W*(?:fail|error|block|reject|revise|rethink|escalate|needs?[ _-](?!no)|not[ _-](?!applicable)|non.?compliant|changes[ _-]re|request.changes|issues[ _-]found|with fixes|(?:no|false)\s*(?:$|[.,:—–-]))/i;

/** `askedKeys` are the keys beside `findings` that the gate reads for itself, objections included. */
export function reviewContract(askedKeys: readonly string[] = []): Contract<ReviewReply> {
  return {
    key: "findings",
    read({ findings, ...extra }) {
      // A bare `findings:` is what a reply looks like when it is cut off before its first finding.
      if (!Array.isArray(findings)) throw new MalformedReply('"findings" must be a list; write [] for none');
      if (findings.length === 0) assertNoObjection(Object.entries(extra).filter(([key]) => !askedKeys.includes(key)));
      return { findings: findings.map(readFinding), extra };
    },
    checkProse({ findings, extra }, prose) {
      if (STRAY_FINDING.test(prose)) throw new MalformedReply('a finding stands outside the "findings" list');
      if (findings.length > 0 || Object.entries(extra).some(isObjection)) return;
      const labelled = prose.replaceAll("*", "").matchAll(/^[#> \t-]*(\w[\w ]{0,30}):(.*)$/gm);
      assertNoObjection([...labelled].map(([, key = "", value]) => [key, value]));
    },
  };
}

/** An empty list reads as an approval, so it cannot stand beside a "no". */
function assertNoObjection(entries: readonly [string, unknown][]): void {
  const objection = entries.find(isObjection);
  if (!objection) return;
  const said = truncate(oneLine(objection.join(": ")), 80);
  throw new MalformedReply(`it says "${said}" and lists no finding; give each objection as a finding`);
}

function isObjection([key, value]: [string, unknown]): boolean {
  return CONCLUSION.test(key) && OBJECTION.test(String(value));
}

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
