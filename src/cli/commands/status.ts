import type { ListedClaim } from "../../api/claims.ts";
import { type SubjectStatus, status } from "../../api/status.ts";
import { describeTotals } from "../../api/totals.ts";
import { groupBy, unique } from "../../base/collections.ts";
import { listSome, oneLine, plural, truncate } from "../../base/text.ts";
import { EXIT, type Invocation } from "../command.ts";
import { STYLES } from "../receipt-text.ts";
import { table } from "../table.ts";
import type { Style, Terminal } from "../terminal.ts";

const MOST_UNBOUND = 3;
const MOST_COMMENTS = 10;
const MOST_CLAIMS = 40;
const CLAIM_STYLES: Record<ListedClaim["state"], Style> = {
  failing: "red",
  hollow: "red",
  open: "yellow",
  unverified: "yellow",
  waived: "dim",
  unproven: "green",
  proven: "green",
};

export async function run(invocation: Invocation): Promise<number> {
  const { words, flags, call, terminal } = invocation;
  if (flags.unbound) return printUnbound(invocation);
  if (flags.claims) return printClaims(invocation);
  const result = await status({ ...call, subjects: words });
  const header = ["GATE", "SUBJECT", "VERDICT", "PASSED", "FRESHNESS", "CHANGED"].map((title) =>
    terminal.paint(title, "dim"),
  );
  const unbound = result.subjects.filter(isUnbound);
  const folded = unbound.length > MOST_UNBOUND ? unbound : [];
  const rows = result.subjects.filter((subject) => !folded.includes(subject)).map((subject) => row(terminal, subject));
  const lines = [
    ...(rows.length > 0 ? [table([header, ...rows])] : []),
    ...(folded.length > 0
      ? [`${plural(folded.length, "spec")} with no test bound. Start with: verdict bind --suggest <spec>`]
      : []),
    `Criteria: ${describeTotals(result.totals)}.`,
  ];
  const nothing = 'No specs are known yet. Run "verdict init", or "verdict verify path/to/spec.md".';
  terminal.print(result.subjects.length > 0 ? lines.join("\n") : nothing);
  for (const { path, message } of result.subjects.flatMap(({ damaged }) => damaged))
    terminal.log(`Warning: ${path} ${message}.`);
  for (const note of result.unlisted ?? []) terminal.log(`Warning: ${note}`);
  terminal.json(result);
  return EXIT.passed;
}

function isUnbound({ freshness, changed, damaged, totals }: SubjectStatus): boolean {
  return freshness === "never" && changed.length + damaged.length + totals.unverified === 0;
}

function row(
  terminal: Terminal,
  { gate, subject, outcome, state = "-", counts, freshness, changed }: SubjectStatus,
): string[] {
  const passed = counts ? `${counts.pass}/${counts.pass + counts.fail + counts.error + counts.unmapped}` : "-";
  return [
    gate,
    terminal.paint(subject),
    terminal.paint(state, freshness === "current" ? (STYLES[state] ?? STYLES[outcome ?? ""]) : "dim"),
    passed,
    terminal.paint(freshness === "never" ? "never verified" : freshness, STYLES[freshness]),
    terminal.paint(truncate(oneLine(changed.join("; ")), 200)),
  ];
}

async function printUnbound({ words, call, terminal }: Invocation): Promise<number> {
  const result = await (await import("../../api/unbound.ts")).unbound({ ...call, subjects: words });
  const shown = words.length > 0 ? result.unbound : result.unbound.slice(0, MOST_COMMENTS);
  const lines = shown.map(({ text, location, comment }) => {
    const words = truncate(oneLine(text), 100);
    return `${terminal.paint(location ? `${words} (${location})` : words, "dim")}\n${terminal.paint(comment)}`;
  });
  const rest = result.unbound.length - shown.length;
  if (rest > 0) lines.push(`And ${rest} more. Name a spec to see all of its own.`);
  terminal.print(
    lines.length > 0
      ? `Paste each comment above the test that proves its criterion, or use "verdict bind --suggest".\n\n${lines.join("\n")}`
      : "Every criterion has a test or a check.",
  );
  terminal.json(result);
  return EXIT.passed;
}

async function printClaims({ words, call, terminal }: Invocation): Promise<number> {
  const { claims, CLAIM_STATES, describeClaims } = await import("../../api/claims.ts");
  const result = await claims({ ...call, subjects: words });
  const sorted = result.claims.toSorted((a, b) => CLAIM_STATES.indexOf(a.state) - CLAIM_STATES.indexOf(b.state));
  const isSummary = words.length === 0 && sorted.length > MOST_CLAIMS;
  const bySpec = [...groupBy(sorted, ({ subject }) => subject)];
  const claimRow = ({ state, criterion, text }: ListedClaim): string[] => [
    `  ${terminal.paint(state === "unverified" ? "to verify" : state, CLAIM_STYLES[state])}`,
    terminal.paint(criterion.slice(criterion.indexOf("#") + 1)),
    terminal.paint(truncate(text.replaceAll("**", ""), 100), "dim"),
  ];
  const specBlock = ([subject, own]: [string, ListedClaim[]]): string => {
    const places = listSome(unique(own.map(({ by }) => by.replace(/:\d+$/, ""))), 2);
    return `${terminal.paint(subject, "bold")}, claimed in ${terminal.paint(places)}\n${table(own.map(claimRow))}`;
  };
  const specRows = bySpec.map(([subject, own]) => [
    terminal.paint(own[0]?.name ?? subject),
    describeClaims(own),
    terminal.paint(subject, "dim"),
  ]);
  const has = (wanted: ListedClaim["state"]): boolean => sorted.some(({ state }) => state === wanted);
  const lines = [
    ...(isSummary ? [table(specRows)] : bySpec.map(specBlock)),
    `${plural(sorted.length, "claim")}: ${describeClaims(sorted)}.`,
    ...(isSummary ? ["See each claim of a spec with: verdict status --claims <spec>"] : []),
    ...(has("open") ? ["An open claim has no test. Pick one with: verdict bind --suggest <spec>"] : []),
    ...(has("hollow") ? ["A hollow claim has a test that passes whatever the code does."] : []),
    ...(has("unverified") ? ["Run their tests with: verdict verify --stale"] : []),
  ];
  terminal.print(sorted.length > 0 ? lines.join("\n") : "No criterion is ticked or claimed.");
  if (result.started.length > 0) {
    const count = plural(result.started.length, "criterion has", "criteria have");
    const tasks = listSome(unique(result.started.map(({ waits_for }) => waits_for)), 3);
    terminal.printText(`Not claimed yet: ${count} only some tasks ticked. Still open: ${tasks}`);
  }
  for (const note of [...result.unlisted, ...result.unreadable]) terminal.log(`Warning: ${note}`);
  terminal.json(result);
  return EXIT.passed;
}
