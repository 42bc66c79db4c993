import { oneLine } from "../../base/text.ts";
import type { Finding } from "../../generated/receipt.ts";
import type { Translation } from "../../generated/ticket.ts";
import { receiptPath } from "../../ledger/paths.ts";
import type { ReceiptOf } from "../../ledger/receipt.ts";
import type { Assessed } from "./stages/follow-up.ts";

const FOLLOW_UP_STATES = { resolved: "Resolved", remains: "Remains", unchecked: "Not checked again" };

/** The operator's summary of the two stages. `facts` follow the stages' lines. */
export function stagesReport(receipt: ReceiptOf<Assessed>, facts: readonly string[] = []): string {
  const { work, spec, craft, strengths, translations, follow_up = [] } = receipt.details.assessment;
  const routed = (route: string): string[] =>
    receipt.findings
      .filter((finding) => (finding.route ?? "accept") === route)
      .map((finding) => findingText(finding, translations));
  const followUps = follow_up.map(
    ({ state, summary, location }) => `  ${FOLLOW_UP_STATES[state]}: ${withLocation(summary, location)}`,
  );
  return reportOf(receipt, [
    [
      `Reviewed ${work.description}.`,
      `Stage 1, spec compliance: ${spec.status}. ${spec.summary}`,
      ...receipt.criteria.map(
        ({ id, verdict, by }) => `  ${verdict.padEnd(5)}  ${id}${by === "none" ? "" : `  (${by})`}`,
      ),
      `Stage 2, craft quality: ${craft.status}. ${craft.summary}`,
      ...facts,
    ],
    followUps.length > 0 ? ["Since the last review", ...followUps] : [],
    numbered("Auto-Fix (worker handles)", routed("auto-fix"), "Fix these, no discussion needed."),
    numbered("Ask Operator", routed("ask-operator"), "These block the task until you decide."),
    numbered("Accept (noted, no action)", [...routed("accept"), ...strengths.map((text) => `Strength: ${text}`)]),
  ]);
}

/** The headline above the first block, and what was not seen, the cost and the receipt's path below the last. */
export function reportOf(receipt: ReceiptOf<unknown>, [first = [], ...others]: readonly string[][]): string {
  const { gate, subject, short_revision, snapshot, label, unseen, usage } = receipt;
  const headline = `${gate} ${subject} at ${short_revision}${snapshot ? " with uncommitted work" : ""}: ${label}`;
  const cost = usage.cost_usd ? `, about $${usage.cost_usd.toFixed(4)}` : "";
  const footer = [
    ...unseen.map((note) => `Unseen: ${oneLine(note)}`),
    ...(usage.judge_calls ? [`Judge calls: ${usage.judge_calls}${cost}`] : []),
    `Receipt: ${receiptPath(receipt)}`,
  ];
  return [[headline, ...first], ...others, footer]
    .filter((block) => block.length > 0)
    .map((block) => block.join("\n"))
    .join("\n\n");
}

export function numbered(title: string, items: readonly string[], lead?: string): string[] {
  if (items.length === 0) return [title, "  None."];
  return [title, ...(lead ? [`  ${lead}`] : []), ...items.map((item, index) => `  ${index + 1}. ${item}`)];
}

export function findingText(finding: Finding, translations: readonly Translation[]): string {
  const { severity, confidence, summary, location, detail, fix, evidence = [] } = finding;
  const text = translations.find((translation) => translation.summary === summary)?.text ?? summary;
  const isLost = evidence.some(({ resolved }) => resolved === false);
  const rating = confidence === undefined ? severity : `${severity}, ${confidence}`;
  const lines = [
    `[${rating}] ${withLocation(text, isLost ? `${location}, not found` : location)}`,
    detail,
    fix && `Fix: ${fix}`,
  ];
  return lines.flatMap((line) => (line ? [oneLine(line)] : [])).join("\n     ");
}

function withLocation(text: string, location: string | undefined): string {
  return oneLine(location ? `${text} (${location})` : text);
}
