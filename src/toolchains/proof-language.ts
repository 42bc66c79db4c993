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
  /** A constructor has the name of its class. */
  isConstructor?: boolean;
  /** It answers requests, or makes a closure that does. `middleware` passes them on, as a router does too. */
  serves?: "handler" | "middleware";
  /** The conditions that a proof can flip, each with the code that it governs, and any `prefix` that a call needs there. */
  conditions: (Span & { governs: string; prefix?: string })[];
  /** What makes it breakable. Absent for one that cannot be replaced. */
  guard?: (id: number, fallback?: string) => Insertion[];
  /** A default of its type, as code. Go needs none. */
  fallback?: string;
}

/** Text that goes in at an offset, in place of what stands up to `end`. */
export interface Insertion {
  start: number;
  end?: number;
  text: string;
  /** Of those at one offset, the lowest goes in first. */
  order?: number;
}

/** Puts text around a span, such that wrapped spans nest. */
export function wrap({ start, end }: Span, before: string, after: string): Insertion[] {
  return [
    { start, text: before, order: start - end },
    { start: end, text: after, order: end - start - 2 ** 31 },
  ];
}

/** For `SourceFunction.conditions`. */
export function toCondition(condition: Node): SourceFunction["conditions"][number] {
  return { start: condition.startIndex, end: condition.endIndex, governs: condition.parent?.text ?? "" };
}

/** What proving needs to know of one language. */
export interface ProofLanguage {
  functionTypes: string[];
  /** Undefined for one that counts as a part of the function around it. */
  describe(
    node: Node,
    file: string,
  ):
    | Pick<SourceFunction, "name" | "returnsValue" | "isConstructor" | "serves" | "conditions" | "guard" | "fallback">
    | undefined;
  /** The text that goes before and after a condition, so that it can be flipped. */
  flip(id: number, index: number): [before: string, after: string];
  /** Makes a file's guards work: what goes into it, and the other files that it needs, by path. */
  support(file: string, root: Node, folder: string): { insertions: Insertion[]; files: Record<string, string> };
  /** Each node that gives a local name a value, with the field that holds the name. */
  binders: Record<string, string>;
  /** The names of test libraries and of plain values. A test that uses no other can see no product and no platform. */
  neutralNames: RegExp;
}
