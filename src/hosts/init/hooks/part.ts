/** One thing that `init --hooks` puts into a file. Each call takes the file's text and gives the new text. */
export interface Part {
  file: string;
  isExecutable?: boolean;
  add(text: string, newline: string): string;
  /** An empty text means that nothing else is in the file. */
  remove(text: string, newline: string): string;
}

/** A text without the lines from `# verdict:begin` to `# verdict:end`. */
export function withoutBlock(text: string): string {
  return text.replace(/^# verdict:begin\r?\n.*?^# verdict:end(?:\r?\n|$)/ms, "");
}

export function markedBlock(lines: readonly string[], newline: string): string {
  return ["# verdict:begin", ...lines, "# verdict:end", ""].join(newline);
}
