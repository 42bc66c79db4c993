import { toSpan } from "../../toolchains/source/declarations.ts";
import { children, field, type Node, readSyntax } from "../../toolchains/source/grammars.ts";
import type { TextEdit } from "./instrument.ts";

/** A small edit of one line. */
export interface OperatorEdit extends TextEdit {
  line: number;
}

// A comparison is both moved by one, which only a test at the boundary notices, and turned round.
const OPERATORS: Record<string, string[]> = {
  "<": [">=", "<="],
  "<=": [">", "<"],
  ">": ["<=", ">="],
  ">=": ["<", ">"],
  "==": ["!="],
  "!=": ["=="],
  "===": ["!=="],
  "!==": ["==="],
  "&&": ["||"],
  "||": ["&&"],
  and: ["or"],
  or: ["and"],
  "+": ["-"],
  "-": ["+"],
  "*": ["/"],
  "/": ["*"],
  "+=": ["-="],
  "-=": ["+="],
};
const OPERATIONS = [
  "binary_expression",
  "binary_operator",
  "boolean_operator",
  "comparison_operator",
  "augmented_assignment",
  "augmented_assignment_expression",
  "assignment_statement",
];

/** The edits of operators on these lines: first one for each operator, then the boundaries. */
export function findOperatorEdits(file: string, text: string, lines: readonly number[]): Promise<OperatorEdit[]> {
  return readSyntax(file, text, (root) => {
    const operators = root
      .descendantsOfType(OPERATIONS)
      .filter((operation) => !children(operation).some(isText) || !/^[+-]/.test(findOperator(operation)?.text ?? ""))
      .flatMap((operation) => findOperator(operation) ?? [])
      .filter((operator) => lines.includes(operator.startPosition.row + 1));
    return [0, 1].flatMap((choice) =>
      operators.flatMap((operator) => {
        const replacement = OPERATORS[operator.text]?.[choice];
        if (!replacement) return [];
        return { ...toSpan(operator), file, text: replacement, line: operator.startPosition.row + 1 };
      }),
    );
  });
}

function findOperator(operation: Node): Node | undefined {
  return field(operation, "operator") ?? field(operation, "operators");
}

function isText({ type }: Node): boolean {
  return type.includes("string");
}
