import { oneLine, printable } from "../text.ts";

// Text from specs, commits and judges must stay text wherever it is written.

/** One line that cannot open a block, a tag, an image, a fence or a bold `**Label:**` that other tools parse. */
export function inlineText(text: string): string {
  const line = oneLine(text);
  if (!/^[^A-Za-z"]|[*<]|```|~~~|__|!\[/.test(line)) return line;
  return line
    .replace(/\*{2,}|`{3,}|~{3,}|(?<!\w)_{2,}/g, (marks) => marks.replace(/./g, "\\$&"))
    .replace(/<(?=[A-Za-z/!?])/g, "&lt;")
    .replace(/!\[/g, "!\\[")
    .replace(/^(?:[#>|=]|[-+*](?=[ -]|$)|_(?= )|\[(?=[^\]]*\]:))/, "\\$&")
    .replace(/^(\d+)([.)](?: |$))/, "$1\\$2");
}

export function tableCell(text: string): string {
  return inlineText(text).replace(/(?<!\\)\\*\|/g, "\\|");
}

export function inlineCode(text: string): string {
  const code = oneLine(text);
  if (!code.includes("`")) return `\`${code}\``;
  const marks = "`".repeat(longestBacktickRun(code) + 1);
  return `${marks} ${code} ${marks}`;
}

/** A fenced block that its content cannot close. */
export function fenced(text: string, language = ""): string {
  const marks = "`".repeat(Math.max(3, longestBacktickRun(text) + 1));
  return `${marks}${language}\n${printable(text).replace(/\n$/, "")}\n${marks}`;
}

/** A quoted YAML scalar on one line, which cannot close the fence that it may stand in. */
export function yamlString(text: string): string {
  const quoted = JSON.stringify(oneLine(text));
  return quoted.includes("```") ? quoted.replace(/`{3,}/g, (marks) => "\\x60".repeat(marks.length)) : quoted;
}

function longestBacktickRun(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
}

export function hasConflictMarkers(text: string): boolean {
  return /^<{7}(?: |$)/m.test(text);
}
