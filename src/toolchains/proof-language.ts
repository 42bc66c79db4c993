import type { Node } from "web-tree-sitter";
import type { Span } from "./source/declarations.ts";

/** A function of the product. Its span includes its decorators. */
export interface SourceFunction extends Span {
  file: string;
  /** Empty when it has none. */
  name: string;
  line: number;
  endLine: number;
  /** The line on which its body starts. */
  bodyLine: number;
  source: string;
  /** Of its code, without comments or layout. */
  digest: string;
  parameters: string[];
  unusedParameters: string[];
  returnsValue: boolean;
  /** Whether its own code throws, raises or panics. */
  throws: boolean;
  /** What makes it breakable. Absent for one that cannot be replaced, such as a generator. */
  guard?: (id: number, fallback?: string) => Insertion[];
  /** A default of its type, as code. Go needs none. */
  fallback?: string;
}

/** Text that goes in at an offset, in place of what stands up to `end`. */
export interface Insertion {
  start: number;
  end?: number;
  text: string;
}

/** What proving needs to know of one language. */
export interface ProofLanguage {
  functionTypes: string[];
  /** Undefined for one that counts as a part of the function around it. */
  describe(node: Node, file: string): Pick<SourceFunction, "name" | "returnsValue" | "guard" | "fallback"> | undefined;
  throwing: RegExp;
  /** Makes a file's guards work: what goes into it, and the other files that it needs, by path. */
  support(file: string, root: Node, folder: string): { insertions: Insertion[]; files: Record<string, string> };
  /** Each node that gives a local name a value, with the field that holds the name. */
  binders: Record<string, string>;
  /** Names that cannot lead to the product. */
  neutralNames: RegExp;
}
