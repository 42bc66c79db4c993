import { isRecord } from "../../base/collections.ts";
import { fenced } from "../../base/markdown/write.ts";
import type { EdgeCase } from "../../generated/issue.ts";
import type { Finding } from "../../generated/receipt.ts";
import type { Judge, ReviewFinding } from "../../verify/judges/judge.ts";
import { textOf } from "../replies.ts";
import type { Severity } from "./ladder.ts";

/** `symbol` tells whether two verifiers found the same thing. It is not stored. */
export type Found = Finding & { symbol?: string };

export interface Review {
  findings: Found[];
  edgeCases: EdgeCase[];
  evidence: string[];
  /** Why there is no review. */
  failure?: { status: "unavailable" | "malformed"; reason: string };
}

const SEVERITY_WORDS: [RegExp, Severity][] = [
  [/\b(?:critical|blocker)\b/i, "Critical"],
  [/\b(?:high|major)\b/i, "High"],
  [/\b(?:medium|moderate)\b/i, "Medium"],
  [/\b(?:low|minor|nit)\b/i, "Low"],
];
const TASK = [
  "Examine a change beyond its acceptance criteria, which are decided separately. Read the changed files and trace the main paths.",
  "Try empty, null and very large input, invalid and hostile input, dependencies that are down, and boundaries.",
  "Check that generated files are used correctly, that whatever a comment adds or changes was done, and that risky paths have tests.",
  "Severity: Critical is data loss, a security hole, a crash, or a breaking change with no migration. High is a major defect with no workaround, or a high-risk path with no test. Medium is a defect with a workaround, or a notable edge case left open. Low is cosmetic or hardening.",
  "Say what you ran or read and what you saw there, and leave out words of confidence.",
].join("\n");

/** The judge's testing beyond the criteria. `focus` and `sample` set one of a pair apart from the other. */
export async function review(judge: Judge, background: string, focus = "", sample?: string): Promise<Review> {
  const answer = await judge.review({
    task: "additional-testing",
    prompt: [TASK, focus, fenced(background, "text")].filter(Boolean).join("\n\n"),
    findingKeys: {
      severity: "Critical, High, Medium or Low",
      symbol: "the function, type or key concerned",
      rationale: "why it has that severity",
      repro: "a command or steps, with the expected and the actual result",
      fix: "what to do about it",
    },
    replyKeys: {
      edge_cases:
        "a list of what you examined, each with the keys case, result (pass, fail, or gap if you could not tell) and evidence",
    },
    sample,
  });
  const evidence = answer.evidence.map(({ ref }) => ref);
  if (answer.status !== "answered")
    return { findings: [], edgeCases: [], evidence, failure: { status: answer.status, reason: answer.reason } };
  const edgeCases = [answer.value.extra.edge_cases].flat().flatMap(readEdgeCase);
  const findings = answer.value.findings.map(readFinding);
  return { findings: [...findings, ...edgeCases.flatMap(openCaseFinding)], edgeCases, evidence };
}

/** A severity that cannot be read is settled upwards: it must not let a defect through as a caveat. */
function readFinding({ summary, location, confidence, extra }: ReviewFinding): Found {
  const severity = SEVERITY_WORDS.find(([words]) => words.test(textOf(extra.severity)))?.[1];
  const rationale = severity ? textOf(extra.rationale) : "the judge gave no severity, so it counts as High";
  const repro = textOf(extra.repro);
  return {
    summary: textOf(summary),
    severity: severity ?? "High",
    kind: "review",
    location: textOf(location) || undefined,
    confidence,
    detail: [rationale, repro && `repro: ${repro}`].filter(Boolean).join(" — ") || undefined,
    fix: textOf(extra.fix) || undefined,
    symbol: textOf(extra.symbol) || undefined,
  };
}

function readEdgeCase(given: unknown): EdgeCase[] {
  const fields = isRecord(given) ? given : { case: given };
  const [name, evidence, said] = [textOf(fields.case), textOf(fields.evidence), textOf(fields.result).toLowerCase()];
  const result = said.startsWith("fail") ? "fail" : /^pass(?:ed)?$/.test(said) && evidence ? "pass" : "gap";
  if (result !== "fail" && /^(?:none|n\/a)?$/i.test(name)) return [];
  return [{ case: name || "An unnamed case", result, evidence }];
}

function openCaseFinding({ case: name, result, evidence }: EdgeCase): Found[] {
  if (result === "pass") return [];
  const [summary, severity] = result === "fail" ? ["Edge case fails", "Medium"] : ["Edge case not covered", "Low"];
  return [{ summary: `${summary}: ${name}`, severity, kind: "review", detail: evidence || undefined }];
}
