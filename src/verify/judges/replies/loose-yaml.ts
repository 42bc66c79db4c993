import { parseDocument, visit } from "yaml";
import { attempt, messageOf } from "../../../base/errors.ts";
import { MalformedReply } from "../judge.ts";

const ENTRY = /^( *(?:- +)*)([\w-]+ ?:(?: +|$))?(.*)$/s;
// A model stuck in a loop can nest deeply enough to exhaust the parser's stack, which can abort Node.
const LONGEST_ANSWER = 200_000;
const MOST_BRACKETS = 600;
const CLOSERS: Record<string, string> = { '"': '"', "'": "'", "[": "]", "{": "}" };

/** YAML or JSON. Unlike `JSON.parse` it refuses a repeated key, and a sha such as 0012345 or 12e4567 stays text. */
export function parseStrictYaml(source: string): unknown {
  assertBounded(source);
  try {
    const document = parseDocument(source, { logLevel: "silent", prettyErrors: false });
    if (document.errors[0]) throw document.errors[0];
    visit(document, {
      Scalar(_key, node) {
        if (typeof node.value === "number" && /^[0-9a-f]{7,}$/i.test(node.source ?? "")) node.value = node.source;
      },
    });
    return document.toJS({ maxAliasCount: 0 });
  } catch (error) {
    throw new MalformedReply(`it is not valid YAML or JSON (${messageOf(error).split("\n", 1)[0]})`);
  }
}

/** YAML as models write it: a sentence is read whole, though it holds `: ` or ` #`, or opens with a backtick. */
export function parseLooseYaml(lines: readonly string[], key: string): unknown {
  assertBounded(lines.join("\n"));
  const repaired: string[] = [];
  for (let index = 0, end = 1; index < lines.length; index = end, end++) {
    const line = lines[index] ?? "";
    const [, lead = "", name = "", value = ""] = ENTRY.exec(line) ?? [];
    if (value.trim() === "" || value.trim() === "-" || /^#(\s|$)/.test(value)) {
      repaired.push(line);
      continue;
    }
    const isBlock = /^[|>][-+\d]{0,2}\s*$/.test(value);
    const depth = name ? lead.length + 1 : lead.includes("-") ? indentOf(line) + 1 : lead.length;
    const continues = (next: string): boolean => {
      if (next.trim() === "") return isBlock;
      if (/^[[{]/.test(value) && /^\s*[\]}]\s*$/.test(next)) return true;
      // An indented second answer must not vanish into a sentence of the first.
      return indentOf(next) >= depth && (isBlock || !next.trimStart().toLowerCase().startsWith(`${key}:`));
    };
    while (end < lines.length && continues(lines[end] ?? "")) end++;
    const rest = lines.slice(index + 1, end);
    if (isBlock) repaired.push([line, ...rest].join("\n"));
    else repaired.push(lead + name + asScalar([value, ...rest].map((part) => part.trim()).join(" ")));
  }
  return parseStrictYaml(repaired.join("\n"));
}

function assertBounded(source: string): void {
  if (source.length > LONGEST_ANSWER || source.split(/[[{]/).length > MOST_BRACKETS || /^ *(- +){20}/m.test(source)) {
    throw new MalformedReply("the answer is too long or too deeply nested");
  }
}

function asScalar(value: string): string {
  const closer = CLOSERS[value[0] ?? ""];
  if (closer === undefined) return /^[\w.]+$|^~$/.test(value) ? value : JSON.stringify(value);
  if (!value.includes(closer, 1)) throw new MalformedReply("it was cut off");
  return attempt(() => parseStrictYaml(value)) === undefined ? JSON.stringify(value) : value;
}

export function indentOf(line: string): number {
  return line.length - line.trimStart().length;
}
