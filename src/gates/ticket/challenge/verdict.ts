import type { ChallengeDetails, ChallengeVerdict } from "../../../generated/challenge.ts";
import type { ReviewReply } from "../../../verify/judges/judge.ts";
import { keywordOf, textOf } from "../../replies.ts";

const WORST_FIRST = ["Rethink", "Revise", "Proceed"] as const;
const BY_SEVERITY = new Map<string, ChallengeVerdict>([
  ["minor", "Proceed"],
  ["major", "Revise"],
  ["fundamental", "Rethink"],
]);
const BY_SOLVES = { Yes: "Proceed", Partially: "Revise", No: "Rethink" } as const;
const LEAST_TO_PROCEED = 3;

export function worstVerdict(verdicts: readonly ChallengeVerdict[]): ChallengeVerdict {
  return WORST_FIRST.find((verdict) => verdicts.includes(verdict)) ?? "Proceed";
}

/** The verdict of one pass: what the judge says, unless the rest of its reply is worse. What is unclear is Revise. */
export function verdictOf(reply: ReviewReply): ChallengeVerdict {
  const said = keywordOf(reply.extra.verdict);
  const stated = WORST_FIRST.find((verdict) => firstWord(said) === verdict.toLowerCase());
  const solves = solvesOf(reply);
  const confidence = confidenceOf(reply);
  const isUnclear =
    (said !== "" && !stated) ||
    (textOf(reply.extra.solves) !== "" && !solves) ||
    (textOf(reply.extra.confidence) !== "" && !confidence);
  return worstVerdict([
    stated ?? "Proceed",
    solves ? BY_SOLVES[solves] : "Proceed",
    isUnclear || (confidence ?? LEAST_TO_PROCEED) < LEAST_TO_PROCEED ? "Revise" : "Proceed",
    ...reply.findings.map(({ extra }) => {
      const severity = keywordOf(extra.severity);
      return BY_SEVERITY.get(severity) ?? (severity === "" && stated ? stated : "Revise");
    }),
  ]);
}

export function confidenceOf({ extra }: ReviewReply): number | undefined {
  const figure = /^([1-5])(?:\.\d+)?(?: ?\/ ?5)?(?: |$)/.exec(textOf(extra.confidence))?.[1];
  return figure === undefined ? undefined : Number(figure);
}

export function solvesOf({ extra }: ReviewReply): ChallengeDetails["solves"] {
  const word = firstWord(keywordOf(extra.solves));
  if (/^(yes|true)$/.test(word)) return "Yes";
  if (/^(no|false)$/.test(word)) return "No";
  return word.startsWith("part") ? "Partially" : undefined;
}

/** Nothing for a reply that repeats the choices in place of making one. */
function firstWord(keyword: string): string {
  return keyword.includes("|") ? "" : (keyword.split(/\W/, 1)[0] ?? "");
}
