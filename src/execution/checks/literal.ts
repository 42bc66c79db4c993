import { type Fence, parseMarkdown } from "../../base/markdown/document.ts";
import { codeSpans } from "../../base/markdown/query.ts";
import { oneLine } from "../../base/text.ts";
import { type Expectation, readExpectation, SPAN } from "./expectation.ts";
import { commandLikeness, runsAsWritten } from "./shell.ts";

export interface LiteralCommand {
  command: string;
  /** All must hold. */
  expectations: Expectation[];
  /** The expectations in the criterion's own words, such as "is at most 215". */
  expected: string;
  /** A command that must succeed first. */
  after?: string;
  /** Where it runs, from the root. */
  folder?: string;
}

export interface Literal {
  commands: LiteralCommand[];
  /** Commands that cannot be run as written, or whose expectation needs a reader. */
  unrunnable: string[];
  /** Whether passing commands leave nothing to judge. */
  settles: boolean;
  /** The remaining condition in words. */
  rest: string;
}

type Reading = Omit<Literal, "settles">;

const MASK = `${SPAN}(\\d+)${SPAN}`;
const MASKS = new RegExp(MASK, "g");
/** One span, or several that share a verb. */
const SUBJECTS = new RegExp(`${MASK}(?:(?:,? and |, )${MASK})*`, "g");
const AFTER = new RegExp(`^,? after (?:running )?${MASK}`, "i");
const FOLDER = new RegExp(`^,? (?:(?:when )?run )?(?:in|from|inside) ${MASK}`, "i");
const BASELINE = /^ ?\((?:baseline|was|currently):? \d+\)/i;
const MARKER = /\bobservable(?: success criterion)? ?:/i;
const OPENS_CLAUSE = /(?:^|[.;:\n—–]|\band|\ue001,) ?(?:(?:both|run|running|the commands?|verify|check) )*$/i;
const ENDS_CLAUSE = /^(?: ?(?:$|[.;\n—–(])|,(?! or\b)| and | with (?:every|all|no|zero) )/i;
// A command under such words is about another state than the commit's, or is not meant to be run.
const CIRCUMSTANCE =
  /\b(?:given|when|whenever|if|unless|until|once|before|after|without|previously|today|currently|either|never|not|at base)\b/i;
const TRAILING_CIRCUMSTANCE =
  /^[ ,(—–]+(?:but |only )*(?:when|if|unless|until|once|before|after|given|except|without|run|in|from|on|for|at|using)\b/i;
const SCENARIO = /(?:^|[.\n] ?)(?:given|when)\b/i;
const FILLER = /\b(?:and|both|run|running|the commands?|verify|check)\b|[^\p{L}\p{N}\ue000]/giu;
/** Stands where a command and its expectation were taken out. */
const TAKEN = "\ue001";
const EXPECTS = String.raw`→|->|=>|expect|should|must|prints?|exits?|returns?|outputs?\b|no |none\b|nothing|empty|zero|fails?\b`;
const NOTE = new RegExp(String.raw`\s# ?((?:${EXPECTS}|[<>≥≤\d])[^'"\n]*)$`, "i");
const LINE_OF_NOTE = new RegExp(String.raw`^# ?(?:${EXPECTS}|\d+$)`, "i");
const LOOK_BACK = 400;
const EXITS_ZERO = {
  expectations: [{ kind: "exit", codes: [0] }],
  expected: "exits 0",
} satisfies Partial<LiteralCommand>;

/** Reads the commands of one criterion, each with what it should show. Whatever is unclear is left in `rest`. */
export function readLiteral(text: string, options: { bareCommands?: boolean } = {}): Literal {
  const { fences, prose } = /```|~~~/.test(text)
    ? parseMarkdown(text, "criterion", { allowUnclosed: true })
    : { fences: [], prose: [text] };
  const readings = [
    readProse(prose.join("\n"), options.bareCommands ?? false),
    ...fences.map((fence) => readFence(fence, prose.slice(0, fence.line).findLast((line) => line.trim()) ?? "")),
  ];
  const all = readings.flatMap((reading) => reading.commands);
  const commands = [...new Map(all.map((command) => [JSON.stringify(command), command])).values()];
  const unrunnable = readings.flatMap((reading) => reading.unrunnable);
  const rest = oneLine(readings.map((reading) => reading.rest).join(" "));
  return { commands, unrunnable, rest, settles: commands.length > 0 && unrunnable.length === 0 && rest === "" };
}

function readProse(prose: string, bareCommands: boolean): Reading {
  const { masked, spans } = maskSpans(prose);
  const marker = MARKER.exec(masked);
  const text = masked.slice(marker ? marker.index + marker[0].length : 0).trim();
  const bareAllowed = bareCommands || text.replace(SUBJECTS, "").replace(FILLER, "") === "";
  const scenarioAt = SCENARIO.exec(text)?.index ?? text.length;
  const reading: Reading = { commands: [], unrunnable: [], rest: "" };
  let [rest, position] = ["", 0];
  for (const match of text.matchAll(SUBJECTS)) {
    // The spans of an expectation may run on into the next subject: prints `a` and `npm test` exits 0.
    const start = match.index < position ? text.indexOf(SPAN, position) : match.index;
    const end = match.index + match[0].length;
    if (start < 0 || start >= end) continue;
    const before = rest.slice(-LOOK_BACK) + text.slice(Math.max(position, start - LOOK_BACK), start);
    const sentence = before.split(/\. |\n/).at(-1) ?? "";
    if (start > scenarioAt || !OPENS_CLAUSE.test(before) || CIRCUMSTANCE.test(sentence)) continue;
    const codes = [...text.slice(start, end).matchAll(MASKS)].map(([, index]) => spans[Number(index)] ?? "");
    const clauses = codes.map((code) => readClause(code, text.slice(end, end + LOOK_BACK), spans, bareAllowed));
    if (clauses.every((clause) => clause !== undefined)) {
      reading.commands.push(...clauses.map((clause) => clause.literal));
      rest += text.slice(position, start) + TAKEN;
      position = end + Math.min(...clauses.map((clause) => clause.length));
    } else {
      reading.unrunnable.push(...codes.filter((code) => commandLikeness(code) === "certain"));
    }
  }
  const parts = (rest + text.slice(position)).split(TAKEN).filter((part) => part.replace(FILLER, "") !== "");
  const words = parts.map((part) => part.replace(/^[\s,.;]*(?:and )?|(?:[,;]| and|, and) ?$/g, "").trim()).join("; ");
  return { ...reading, rest: words.replace(MASKS, (_, index) => `\`${spans[Number(index)]}\``) };
}

/** The text without emphasis, comments or withdrawn words, on one line a paragraph, with its code spans set aside. */
function maskSpans(prose: string): { masked: string; spans: string[] } {
  const text = prose.replace(/[\ue000\ue001]/g, "");
  const found = codeSpans(text);
  const masked = found
    .map((span, index) => `${text.slice(found[index - 1]?.end ?? 0, span.start)}${SPAN}${index}${SPAN}`)
    .join("")
    .concat(text.slice(found.at(-1)?.end ?? 0))
    .replace(/<!--(?:(?!<!--).)*?-->|~~[^~]*~~/gs, "")
    .replace(/^\s*(?:[-*+]|\d+[.)])\s+(?:\[[ xX]\]\s+)?/, "")
    .replace(/\*+|(?<![\p{L}\p{N}_])_+|(?<!_)_+(?![\p{L}\p{N}_])/gu, "")
    .replace(/^\s*AC[ -]?\d+[:.)]?\s+/, "")
    .replace(/\s+/g, (space, at, all) => (/\n.*\n/s.test(space) || opensLine(space, all, at) ? "\n" : " "));
  return { masked, spans: found.map((span) => span.code.trim()) };
}

/** A line end counts before a new command, list item or scenario step; elsewhere it is only wrapping. */
function opensLine(space: string, text: string, at: number): boolean {
  const next = text.slice(at + space.length, at + space.length + 6);
  return space.includes("\n") && (/^(Given|GIVEN|When|WHEN|- )/.test(next) || text[at - 1] === ":");
}

/** A command with the words after it, and how many characters of those it takes. */
function readClause(
  command: string,
  tail: string,
  spans: readonly string[],
  bareAllowed: boolean,
): { literal: LiteralCommand; length: number } | undefined {
  const likeness = commandLikeness(command);
  if (likeness === "no" || !runsAsWritten(command)) return undefined;
  const literal: LiteralCommand = { command, expectations: [], expected: "" };
  let length = 0;
  const take = (pattern: RegExp): string | undefined => {
    const match = pattern.exec(tail.slice(length));
    length += match?.[0].length ?? 0;
    return match ? (spans[Number(match[1])] ?? "") : undefined;
  };
  literal.folder = take(FOLDER);
  const from = length;
  for (let joint = ""; ; joint = /^(?:,? and|,)?/i.exec(tail.slice(length))?.[0] ?? "") {
    const next = readExpectation(tail.slice(length + joint.length), command, spans);
    const end = length + joint.length + (next?.length ?? 0);
    // In "exits 0 and 3 files are written", the second part is prose.
    if (!next || (joint && /^ (?!and |after |with |in |from )[a-z]/i.test(tail.slice(end)))) break;
    literal.expectations.push(next.expectation);
    length = end;
  }
  literal.expected = oneLine(tail.slice(from, length).replace(MASKS, (_, index) => `\`${spans[Number(index)]}\``));
  take(BASELINE);
  literal.after = take(AFTER);
  literal.folder ??= take(FOLDER);

  const { after, folder, expectations } = literal;
  const remainder = tail.slice(length);
  if (!ENDS_CLAUSE.test(remainder) || TRAILING_CIRCUMSTANCE.test(remainder)) return undefined;
  if (after !== undefined && (commandLikeness(after) !== "certain" || !runsAsWritten(after))) return undefined;
  if (folder !== undefined && !/^(?!.*\.\.)(?:\.\/)?[\w@-]+(?:\/[\w@-]*)+$/.test(folder)) return undefined;
  if (likeness === "possible" && !/exit/i.test(literal.expected)) return undefined;
  if (expectations.length > 0) return { literal, length };
  return bareAllowed ? { literal: { ...literal, ...EXITS_ZERO }, length } : undefined;
}

function readFence({ language, content }: Fence, leadIn: string): Reading {
  const reading: Reading = { commands: [], unrunnable: [], rest: "" };
  if (!/^(bash|sh|shell)$/.test(language)) return { ...reading, rest: content };
  const written = content
    .replaceAll("\\\n", "")
    .split("\n")
    .map((line) => line.trim());
  const lines = written.filter((line) => line && !line.startsWith("#"));
  const isTranscript = lines.some((line) => line.startsWith("$ ")) && lines.some((line) => !line.startsWith("$ "));
  const isQualified = /:\W*$/.test(leadIn) && (CIRCUMSTANCE.test(leadIn) || /\b(fails?|non-?zero)\b/i.test(leadIn));
  // Lines that depend on each other are one script, which stops at its first failure.
  const isScript = lines.some((line) =>
    /^(?:cd|export|set|source|\.|for|while|if|case) |^\w+=\S*$|<<|[|&{]$/.test(line),
  );
  const asOne = isScript && lines.length > 1;
  // Exit 0 must not stand in for an expectation that cannot be tied to one command's output.
  const hasLooseNote =
    written.some((line) => LINE_OF_NOTE.test(line)) || (asOne && lines.slice(0, -1).some((line) => NOTE.test(line)));
  if (isTranscript || isQualified || hasLooseNote) return { ...reading, unrunnable: lines, rest: content };
  for (const command of asOne ? [scriptOf(content)] : lines.map((line) => line.replace(/^\$ /, ""))) {
    const note = NOTE.exec(command)?.[1];
    const noted = note ? readClause(command, ` ${note.replace(/^expect(?:s|ed)?:?/i, "→")}`, [], false) : undefined;
    if (noted) reading.commands.push(noted.literal);
    else if (note || !runsAsWritten(command)) reading.unrunnable.push(command);
    else reading.commands.push({ command, ...EXITS_ZERO });
  }
  return reading;
}

/** `set -e` passes over a failed `! a` or `a && b`. Where no block or quotation may hold it, its status is tested. */
function scriptOf(content: string): string {
  const script = content.replace(/^\$ /gm, "").trim();
  const isFlat = !/^\s*(?:for|while|until|if|case) |<<|[{(]$/m.test(script) && script.split("\n").every(runsAsWritten);
  const tested = isFlat ? script.replace(/^(?=[ \t]*! |[^#\n]*&&).*[^\\|&\s][ \t]*\n/gm, "$&(exit $?)\n") : script;
  return `set -e\n${tested}`;
}
