/** In a name, stands for a part that is only known when the test runs. */
export const ANY = "\0";

/** What the source says will become of a test, which a JUnit report may show as a pass. */
export type Expectation = "failure" | "skip" | "placeholder";

/** Offsets into a file's text. */
export interface Span {
  start: number;
  end: number;
}

/** A test, or a group of tests, as a language's reader finds it. It starts at its first decorator or annotation. */
export interface Declared extends Span {
  /** Its name as a report would give it. */
  name: string;
  /** The words in which the source names it. */
  written: string;
  isGroup: boolean;
  expects?: Expectation;
  /** Where its name stands, which its digest leaves out. */
  nameSpans: Span[];
}

export interface Declaration extends Omit<Declared, "nameSpans"> {
  path: string;
  line: number;
  endLine: number;
  /** Its groups and its name, as in a case's `title`. */
  title: string;
  /** Of its code without its name, comments or layout: the same after a rename or a move, and different after an edit. */
  digest: string;
}

/** A comment that names a criterion. Without a `test`, it stands above none. */
export interface Mark {
  id: string;
  path: string;
  line: number;
  test?: Declaration;
  /** From `verifies:` or `Validates: Requirements`. The id is as written, such as `FR-001` or `1.1`, and may name nothing. */
  loose?: true;
}

/** A string that holds an id, where tests take their names from data. Only a run shows whether it becomes a name. */
export interface Row {
  text: string;
  path: string;
  line: number;
}

export function toSpan(node: { startIndex: number; endIndex: number }): Span {
  return { start: node.startIndex, end: node.endIndex };
}

/** The value of a string's content, near enough to compare it with a reported name. */
export function unescapeName(content: string): string {
  return content.replace(/\\(?:u([\da-fA-F]{4})|(.))/g, (_, hex: string | undefined, mark: string) => {
    if (hex) return String.fromCharCode(Number.parseInt(hex, 16));
    return /[nt]/.test(mark) ? " " : mark;
  });
}
