import { unique } from "../../base/collections.ts";
import { inlineCode } from "../../base/markdown/write.ts";
import { listSome, oneLine, plural, truncate } from "../../base/text.ts";
import type { CriterionNote, IssueDetails, Pairing, Route } from "../../generated/issue.ts";
import type { Decision, Finding } from "../../generated/receipt.ts";
import type { Result } from "../../verify/gate.ts";
import { isBlocking, isCaveat, markOf, SEVERITIES } from "./ladder.ts";
import type { Report } from "./layout.ts";
import { PLACEHOLDER, quote, quoteEvidence } from "./wording.ts";

type Concluded = Pick<Result<IssueDetails>, "label" | "criteria" | "findings" | "unseen" | "details">;

const DEGRADED = "DEGRADED: single-reviewer (one-shot reviewer failed 2×)";
const MOST_LISTED = 20;
const ROUTES: Record<Route, string> = { "design-qa": "design-qa", verify: "bundled runtime verify" };
const RATIONALES: Record<string, string> = {
  criterion: "an unmet criterion blocks acceptance",
  suite: "acceptance needs a passing suite",
  mandatory: "acceptance needs every mandatory command to pass",
  "malformed-review": "an unreadable review is no approval",
  "caller-contract": "pre-flight finding, not about the code",
  planning: "pre-flight finding, not about the code",
};

/** What the report says. It depends on the result alone, so a receipt always prints the same. */
export function composeReport(subject: string, result: Concluded): Report {
  const { label, criteria, findings = [], unseen = [], details } = result;
  const { commands, edge_cases, notes, paired } = details;
  const isDegraded = paired?.verifiers.filter(({ verdict }) => verdict === null).length === 1;
  const ran =
    commands.length > 0 ? commands.map(({ command }) => command) : criteria.flatMap(({ rerun }) => rerun ?? []);
  const command = oneLine(unique(ran).join(" && "));
  return {
    depth: details.depth,
    verdict: label,
    command: command.search(PLACEHOLDER) >= 0 ? inlineCode(command) : command,
    heading: [quote(subject), quote(details.title) || "Untitled", ...(isDegraded ? [DEGRADED] : [])].join(" — "),
    criteria: criteria.map((decision) => ({
      id: decision.id,
      mark: markOf(decision),
      text: quote(decision.text),
      evidence: evidenceOf(decision, notes[decision.id] ?? {}),
    })),
    additional: [
      ...commands.map(({ kind, status, summary }) => [
        kind === "suite" ? "Full suite" : "Mandatory command",
        `${status}: ${summary}`,
      ]),
      ...edge_cases.map((each) => [each.case, `${each.result}, by the judge: ${each.evidence || "no evidence given"}`]),
      ...[...unseen, ...details.waiting].map((note) => ["Not tested", note]),
    ].map((parts) => parts.map(quoteEvidence).join(" — ")),
    coverage: [
      `New tests: ${listSome(details.new_tests.map(quote), MOST_LISTED) || "None"}`,
      `Key files: ${listSome(details.files.map(quote), MOST_LISTED) || "None"}`,
      `Coverage delta: ${describeCoverage(details.coverage)}`,
      ...findings.filter(({ kind }) => kind === "contamination").map(({ summary }) => quote(summary)),
    ],
    issues: Object.fromEntries(
      SEVERITIES.map((level) => [level, findings.filter(({ severity }) => severity === level).map(findingLine)]),
    ),
    reconciliation: paired ? reconciliation(label, paired) : [],
    rationale: rationale(result),
  };
}

function describeCoverage(coverage: IssueDetails["coverage"]): string {
  if (!coverage) return "Not measured";
  const { changed_functions: changed, not_run } = coverage;
  const ran = `the tests ran ${changed - not_run.length} of ${plural(changed, "new or changed function")}`;
  return not_run.length === 0 ? ran : `${ran}; not seen to run: ${listSome(not_run.map(quote), MOST_LISTED)}`;
}

function evidenceOf({ id, verdict, by, justification, evidence }: Decision, note: CriterionNote): string {
  const cited = evidence.flatMap(({ kind, ref, location, resolved }) =>
    kind === "citation" ? [resolved ? (location ?? ref) : `${ref} (not found)`] : (location ?? []),
  );
  const places = cited.length > 0 ? ` (see ${listSome(unique(cited).map(quoteEvidence), 5)})` : "";
  const round = note.since_round === undefined ? "an earlier round" : `round ${note.since_round}`;
  const opening = by === "carried" ? `PASS — unchanged since ${round}: ` : verdict === "error" ? "unverified: " : "";
  const said = opening + quoteEvidence(truncate(justification.replace(/^OUT-OF-SCOPE: /, ""), 1_000)) + places;
  const remarks = [
    ...(note.route && verdict === "unmapped" ? [`runtime route: ${ROUTES[note.route]}`] : []),
    ...(note.amended_by === undefined ? [] : [`as amended by comment ${note.amended_by}`]),
    ...(note.contested_by === undefined || verdict === "pass"
      ? []
      : [
          `if comment ${note.contested_by} changes it, restate it in a comment that starts "Override: AC${id.split(":").at(-1)}:"`,
        ]),
  ];
  return remarks.length > 0 ? [said.replace(/\.$/, ""), ...remarks].join("; ") : said;
}

function findingLine({ summary, location, kind = "", detail, fix, sources }: Finding): string {
  const isRun = ["criterion", "suite", "mandatory"].includes(kind);
  const parts = [
    location ? `${summary} (${location})` : summary,
    RATIONALES[kind],
    detail && (isRun ? `repro: ${truncate(detail, 1_500)}` : detail),
    fix && `fix: ${fix}`,
    sources && `found by ${sources.join(" and ")}`,
  ];
  return parts.flatMap((part) => (part ? quoteEvidence(part) : [])).join(" — ");
}

function reconciliation(label: string, { verifiers, contradictions }: Pairing): string[] {
  const next =
    label === "BLOCK"
      ? "fix what blocks, then verify again"
      : contradictions.length > 0
        ? "the operator, or a vote, settles the contradictions"
        : label === "APPROVE"
          ? "record the approval"
          : "follow up the caveats";
  return [
    ...verifiers.map(({ name, verdict }) => `${name}: ${verdict ?? "no verdict"}`),
    `Contradictions: ${contradictions.map(quoteEvidence).join("; ") || "None"}`,
    `Next step: ${next}`,
  ];
}

function rationale({ criteria, findings = [], details: { notes } }: Concluded): string {
  const marked = (mark: string): Decision[] => criteria.filter((decision) => markOf(decision) === mark);
  const [failed, deferred] = [marked("FAIL"), marked("OUT-OF-SCOPE")];
  const routes = unique(deferred.flatMap(({ id }) => notes[id]?.route ?? [])).map((route) => ROUTES[route]);
  const survivors = failed
    .filter(({ id }) => notes[id]?.failed_in_round !== undefined)
    .map(({ id }) => quoteEvidence(id));
  const [blocking, caveats] = [findings.filter(isBlocking).length, findings.filter(isCaveat).length];
  const parts = [
    `${marked("PASS").length} of ${plural(criteria.length, "criterion", "criteria")} PASS`,
    failed.length > 0 && `${failed.length} FAIL`,
    deferred.length > 0 && `${deferred.length} OUT-OF-SCOPE, awaiting ${routes.join(" and ")}`,
    blocking > 0 ? plural(blocking, "Critical or High issue") : "no Critical or High issue",
    caveats > 0 && plural(caveats, "Medium or Low caveat"),
    survivors.length > 0 && `${listSome(survivors)} failed in the round before too, so take that to the operator`,
  ];
  return `${parts.filter(Boolean).join("; ")}.`;
}
