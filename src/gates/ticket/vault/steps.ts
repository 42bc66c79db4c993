import { codeSpans } from "../../../base/markdown/query.ts";
import { oneLine } from "../../../base/text.ts";
import { type LiteralCommand, readLiteral } from "../../../execution/checks/literal.ts";
import { commandLikeness, runsAsWritten } from "../../../execution/checks/shell.ts";

/** A `Run:` line of a ticket, with the `Expected:` line below it. */
export interface Step {
  command: string;
  expected: string;
  /** What to run and compare; absent where only a reader can tell, or the step is to fail before the work is done. */
  check?: LiteralCommand;
}

const LABEL = /^\s*(?:(?:[-*+>]|\d+[.)]|\[[ xX]\])\s+)*[*_]*(run|expected)[*_]*:[*_]*\s*(.*)$/i;
const EXPECTED_ON_SAME_LINE = /(?<=\S)[\s,.;/→—–-]+(?=[*_]*Expected[*_]*:)/;
const FENCE = /^\s*(?:```|~~~)/;
const SUCCESS =
  /\b(?:pass(?:es|ed|ing)?|ok|green|succe(?:eds?|ss(?:ful(?:ly)?)?)|clean|(?:no|without) (?:errors?|failures))\b/i;
const FAILURE = /(?<!\b(?:no|0|zero|without) )\b(?:fail\w*|errors?|red|non-?zero)\b|\bnot\b/i;

export function readSteps(text: string): Step[] {
  const lines = text
    .replace(/<!--.*?-->/gs, "")
    .split("\n")
    .flatMap((line) => line.split(EXPECTED_ON_SAME_LINE));
  const steps: Step[] = [];
  let command: string | undefined;
  for (const [index, line] of lines.entries()) {
    const [, label, value = ""] = LABEL.exec(line) ?? [];
    if (/^#{1,6} /.test(line) && !command?.includes(line)) command = undefined;
    if (label?.toLowerCase() === "run") command = readCommand(value.trim(), lines.slice(index + 1));
    else if (label && command) {
      const expected = oneLine(value.replaceAll("**", ""));
      steps.push({ command, expected, check: readCheck(command, expected) });
      command = undefined;
    }
  }
  return steps;
}

/** A code span, the bare rest of the line, or the fence below it. */
function readCommand(value: string, below: readonly string[]): string | undefined {
  const [span] = codeSpans(value);
  // "Run: Read `notes.md` and confirm" is a task for a reader.
  if (span) return span.start === 0 ? span.code : undefined;
  if (value !== "") return commandLikeness(value) === "no" ? undefined : value;
  const start = below.findIndex((line) => line.trim() !== "");
  if (!FENCE.test(below[start] ?? "")) return undefined;
  const end = below.findIndex((line, index) => index > start && FENCE.test(line));
  const content = below.slice(start + 1, end).join("\n");
  return end < 0 ? undefined : content.trim();
}

function readCheck(command: string, expected: string): LiteralCommand | undefined {
  if (!runsAsWritten(command) || /^\W*fail/i.test(expected)) return undefined;
  const [sentence = ""] = expected.split(/\. | \(/);
  if (SUCCESS.test(sentence) && !FAILURE.test(sentence) && !expected.startsWith("`")) {
    return { command, expected, expectations: [{ kind: "exit", codes: [0] }] };
  }
  // "exit 0" reads as it stands; "no matches" and "`3 pending`" need a verb.
  const gist = expected.replace(/ \([^`]*\)\.?$/, "");
  const readings = [gist, `prints ${gist}`].map((words) => readLiteral(`\`\` ${command} \`\` ${words}`));
  return readings.find(({ settles }) => settles && expected !== "")?.commands[0];
}
