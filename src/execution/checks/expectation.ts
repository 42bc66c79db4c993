import { hasFlag, isCounter, isSearch, lastStage } from "./shell.ts";

/** Both ends are included. */
export interface Range {
  min: number;
  max: number;
}

export type Expectation =
  | { kind: "exit"; codes: number[] | "non-zero" }
  /** `number`: what it prints. `lines`: how many lines it prints. `passing`: how many tests it reports as passed. */
  | ({ kind: "number" | "lines" | "passing" } & Range)
  | { kind: "text"; text: string; only: boolean };

/** Stands for code span number n in masked text, as `${SPAN}n${SPAN}`. */
export const SPAN = "\ue000";

const WORDS = "zero one two three four five six seven eight nine ten".split(" ");
const NUMBER = `(?:\\d{1,3}(?:,\\d{3})+|\\d+(?:\\.\\d+)?|(?:${WORDS.join("|")})\\b)`;
const BOUNDS: [words: string, range: (value: number) => Range][] = [
  ["at least|no fewer than|no less than|≥|>=", (value) => ({ min: value, max: Infinity })],
  ["at most|no more than|≤|<=", (value) => ({ min: -Infinity, max: value })],
  ["more than|greater than|over|above|>", (value) => ({ min: value + 1e-6, max: Infinity })],
  ["fewer than|less than|under|below|<", (value) => ({ min: -Infinity, max: value - 1e-6 })],
  ["exactly|equal to|==?|", (value) => ({ min: value, max: value })],
];
const AMOUNT = `(?<bound>${BOUNDS.map(([words]) => words).join("|")}) ?(?<value>${NUMBER})(?: or (?<open>more|fewer|less))?`;
const VERB = "(?<verb>→|->|=>|is|are|equals?|(?:print|output|return|find|report|show|yield|give|list)(?:s|ing)?)";
const HITS = "(?:hits?|match(?:es)?|matching lines?|lines?|results?)";
const CODE = "(?:\\d{1,3}|zero)";
const STATUS = "(?:with )?(?:an? )?(?:exit )?(?:code |status )?";
const EXITS = `(?:(?:→ |-> |returns? |with )?exit(?:s|ing)? ${STATUS})`;

type Groups = Record<string, string | undefined>;
type Reader = (groups: Groups, command: string, spans: readonly string[]) => Expectation | undefined;

const FORMS: [RegExp, Reader][] = (
  [
    [`${EXITS}non-?zero(?: (?:exit )?(?:code|status))?|fails?`, () => ({ kind: "exit", codes: "non-zero" })],
    [`${EXITS}(?<codes>${CODE}(?: or ${CODE})*)`, ({ codes = "" }) => exit(codes.split(/ or /i).map(toNumber))],
    ["pass(?:es)?|succeeds?|(?:is|are) green|(?:exits?|runs?) (?:cleanly|successfully)", () => exit([0])],
    [`(?:${VERB}|with) ${AMOUNT} (?:tests? pass(?:ing|ed)|passing(?: tests?)?|passed)`, passing],
    [`(?:${VERB} ?)?${AMOUNT} ${HITS}`, (groups, command) => hits(rangeOf(groups), command)],
    [`${VERB} (?:no (?:${HITS}|output)|nothing|empty(?: output)?)`, (_, command) => hits({ min: 0, max: 0 }, command)],
    [`${VERB} (?:an? )?(?:hits?|match(?:es)?)`, (_, command) => hits({ min: 1, max: Infinity }, command)],
    [`(?:${VERB} ?)?${AMOUNT}`, printedNumber],
    [`${VERB} (?<only>only |exactly )?${SPAN}(?<span>\\d+)${SPAN}`, printedText],
  ] satisfies [string, Reader][]
).map(([form, read]) => [
  new RegExp(`^ ?(?:(?:must|should|still|both|each|all|now|also) )*(?:be )?(?:${form})(?![\\w%-]|[.,]\\d)`, "i"),
  read,
]);

/** The expectation that opens `text`, in which code spans are masked, and how many characters it takes. */
export function readExpectation(
  text: string,
  command: string,
  spans: readonly string[],
): { expectation: Expectation; length: number } | undefined {
  for (const [form, read] of FORMS) {
    const match = form.exec(text);
    if (!match) continue;
    const expectation = read(match.groups ?? {}, command, spans);
    return expectation && { expectation, length: match[0].length };
  }
  return undefined;
}

function exit(codes: number[]): Expectation {
  return { kind: "exit", codes };
}

function passing(groups: Groups): Expectation {
  return { kind: "passing", ...rangeOf(groups) };
}

function hits(range: Range, command: string): Expectation | undefined {
  const stage = lastStage(command);
  if (!stage || !isSearch(stage) || !hasFlag(stage, "q", "quiet|silent")) {
    return { kind: isCounter(stage) ? "number" : "lines", ...range };
  }
  // A quiet search prints nothing whatever it finds, so only its exit status tells.
  if (range.max === 0) return exit([1]);
  return range.min === 1 && range.max === Infinity ? exit([0]) : undefined;
}

function printedNumber(groups: Groups, command: string): Expectation | undefined {
  const [stage, range] = [lastStage(command), rangeOf(groups)];
  if (isCounter(stage)) return { kind: "number", ...range };
  if (!groups.verb && !groups.bound) return undefined;
  if (/^(print|output)/i.test(groups.verb ?? "")) return { kind: "number", ...range };
  // "returns 0" may then mean the exit status, and "returns 200" an HTTP status that is not printed.
  const mayBeStatus = range.min === range.max && range.max <= 1 && !/^(jq|yq|awk|echo|cat)$/.test(stage?.program ?? "");
  if (mayBeStatus || (stage?.program === "curl" && !command.includes("%{http_code}"))) return undefined;
  return isSearch(stage) ? hits(range, command) : { kind: "number", ...range };
}

function printedText(groups: Groups, command: string, spans: readonly string[]): Expectation | undefined {
  const text = spans[Number(groups.span)]?.trim() ?? "";
  if (/^\d+$/.test(text)) return printedNumber({ verb: groups.verb, value: text }, command);
  if (!text || /<[a-z][\w -]*>|…/i.test(text)) return undefined;
  return { kind: "text", text, only: groups.only !== undefined || /^(is|are|equals?)$/i.test(groups.verb ?? "") };
}

function rangeOf({ bound = "", value = "", open }: Groups): Range {
  const words = open ? (open.toLowerCase() === "more" ? "at least" : "at most") : bound;
  const range = BOUNDS.find(([pattern]) => new RegExp(`^(${pattern})$`, "i").test(words))?.[1];
  return range?.(toNumber(value)) ?? { min: Number.NaN, max: Number.NaN };
}

function toNumber(text: string): number {
  return /^\d/.test(text) ? Number(text.replaceAll(",", "")) : WORDS.indexOf(text.toLowerCase());
}
