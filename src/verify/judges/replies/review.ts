import { isRecord } from "../../../base/collections.ts";
import { oneLine, truncate } from "../../../base/text.ts";
import { type Contract, MalformedReply, type ReviewFinding, type ReviewReply } from "../judge.ts";
import { asCitation } from "./criterion.ts";

export const SUMMARY_PLACEHOLDER = "<what is wrong, on one line>";

const CERTAIN = 100;
const STRAY_FINDING = /^[ \t]*- +(summary|location|confidence):/im;
const CONCLUSION =
  /^(?:(?:final|overall|spec|review)[ _-])?(?:verdict|assessment|status|result|recommendation|decision|outcome|conclusion|overall|approved?|pass(?:ed)?|ok|compliant|ready(?:[ _-]to[ _-]merge)?)$/i;
const OBJECTION =
  /^\W*(?:fail|error|block|reject|revise|rethink|escalate|needs?[ _-](?!no)|not[ _-](?!applicable)|non.?compliant|changes[ _-]re|request.changes|issues[ _-]found|with fixes|(?:no|false)\s*(?:$|[.,:—–-]))/i;

const REASSURANCE =
  /(?:\b(?:no|nothing|without|zero|0)|(?:not|n't) (?:find|see|spot))\b(?: [\w-]+){0,3}? ?(?:(?:issue|problem|finding|bug|defect|concern|error|failure|objection|blocker|violation|gap)s?|wrong|missing|fail\w*|block\w*|(?:changes|fixes) \w+)\b/gi;
// A false match costs one retry, so this errs towards matching.
const COMPLAINT =
  /[❌✗✘⛔🚫⚠]|n't\b|\b(?:not|never|cannot|but|however|should|must|missing|lacks?|wrong|incorrect|incomplete|broken|fail(?:s|ed|ing)?|issues?|problems?|bugs?|defects?|concerns?|violat\w+|reject\w*|needs? (?:fix|work|change)\w*)\b/iu;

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
      const complaint = prose.split("\n").find((line) => COMPLAINT.test(line.replace(REASSURANCE, "")));
      if (complaint) throw unlisted(complaint);
    },
  };
}

/** An empty list reads as an approval, so it cannot stand beside a "no". */
function assertNoObjection(entries: readonly [string, unknown][]): void {
  const objection = entries.find(isObjection);
  if (objection) throw unlisted(objection.join(": "));
}

function unlisted(words: string): MalformedReply {
  const said = truncate(oneLine(words), 80);
  return new MalformedReply(
    `it says "${said}" and lists no finding; give each objection as a finding, and write nothing else`,
  );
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

/** Gates drop findings of low confidence, so a figure that is unclear is read as the higher confidence. */
function readConfidence(given: unknown): number {
  const written = typeof given === "number" || typeof given === "string" ? String(given).trim() : "";
  const [, digits, percent] = /^(\d+(?:\.\d+)?) ?(%|\/ ?100)?$/.exec(written) ?? [];
  if (digits === undefined) return CERTAIN;
  const figure = Number(digits);
  // 0.9, and 1.0 too, are on a scale that ends at 1.
  return Math.min(CERTAIN, Math.round(figure <= 1 && !percent ? figure * CERTAIN : figure));
}
