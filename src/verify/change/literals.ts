import { groupBy } from "../../base/collections.ts";
import { children, closest, field, type Node } from "../../toolchains/source/grammars.ts";

// The values that are written out in JavaScript, TypeScript, Python and Go. Their grammars are alike enough to share this.

const STRINGS = ["string", "template_string", "interpreted_string_literal", "raw_string_literal", "rune_literal"];
const NUMBERS = ["number", "integer", "float", "int_literal", "float_literal"];
const FLAGS = ["true", "false", "null", "undefined", "none", "nil"];
const DECLARATIONS = ["variable_declarator", "assignment", "const_spec", "var_spec", "short_var_declaration"];
const PARAMETERS = ["formal_parameters", "parameters", "parameter_list"];
const NAMES = /[\p{L}_$][\w$]*/gu;
const WRAPPERS = ["parenthesized_expression", "literal_element", "expression_list", "case_pattern", "as_expression"];

const OPERATIONS: Record<string, (left: number, right: number) => number> = {
  "+": (left, right) => left + right,
  "-": (left, right) => left - right,
  "*": (left, right) => left * right,
  "**": (left, right) => left ** right,
  "<<": (left, right) => left * 2 ** right,
};

export const COLLECTIONS = ["array", "object", "list", "tuple", "set", "dictionary", "literal_value"];
export const PAIRS = ["pair", "keyed_element"];
export const CALLS = ["call", "call_expression", "new_expression"];

/** Stands for true, false, null and their like, which a test often checks without writing them. */
export const FLAG = "\0";

export interface Literal {
  /** A string's content or a number's digits, so that `7` and a key of `"7"` are the same. */
  value: string;
  node: Node;
}

/** Reads the literals of one file. A name that is given one literal, once, counts as that literal. */
export class Literals {
  readonly #constants = new Map<string, string>();
  readonly #variables: Set<string>;

  constructor(root: Node) {
    const nameOf = (node: Node): string => (field(node, "name") ?? field(node, "left"))?.text ?? "";
    const declarations = groupBy(root.descendantsOfType(DECLARATIONS), nameOf);
    const declared = [...declarations.keys(), ...root.descendantsOfType(PARAMETERS).map(({ text }) => text)];
    this.#variables = new Set(["this", ...(declared.join(" ").match(NAMES) ?? [])]);
    for (const [name, [only, other]] of declarations) {
      const written = unwrap(field(only, "value") ?? field(only, "right"));
      const value = written && !other ? readValue(written) : undefined;
      // A local that starts at zero or empty is a counter or a buffer.
      if (value !== undefined && !isCommonValue(value)) this.#constants.set(name, value);
    }
  }

  valueOf(node: Node): string | undefined {
    return node.type === "identifier" ? this.#constants.get(node.text) : readValue(node);
  }

  /** All literals in a piece of code, without the names of its objects' fields. */
  within(node: Node | undefined): Literal[] {
    if (!node) return [];
    const value = this.valueOf(node);
    if (value !== undefined) return [{ value, node }];
    return children(node)
      .slice(PAIRS.includes(node.type) ? 1 : 0)
      .flatMap((child) => this.within(child));
  }

  /** Whether an expression reads no variable. It may still call a function, as in `Decimal("1.5")`. */
  isConstant(node: Node): boolean {
    if (this.valueOf(node) !== undefined) return true;
    if (/^(?:identifier|this|shorthand_property_identifier)$/.test(node.type)) return false;
    const [, receiver = ""] = /^([^.]+)\./.exec(field(node, "function")?.text ?? "") ?? [];
    if (receiver.match(NAMES)?.some((name) => this.#variables.has(name))) return false;
    const isNamed = PAIRS.includes(node.type) || node.type === "keyword_argument";
    const parts = CALLS.includes(node.type)
      ? children(field(node, "arguments"))
      : children(node).slice(isNamed ? 1 : 0);
    return parts.every((part) => this.isConstant(part));
  }

  /** The places where any of these values is used. */
  find(root: Node, values: ReadonlySet<string>): Literal[] {
    return root.descendantsOfType([...STRINGS, ...NUMBERS, "identifier"]).flatMap((written) => {
      let node = written;
      // The last operand stands for the whole of a negation or a sum.
      while (node.parent?.endIndex === node.endIndex && readValue(node.parent) !== undefined) node = node.parent;
      const value = this.valueOf(node);
      return value !== undefined && values.has(value) ? { value, node } : [];
    });
  }
}

/** Values that honest code compares with all the time: the empty, the first, and short separators such as "/". */
export function isCommonValue(value: string): boolean {
  return /^(?:-?[01]|[^\p{L}\p{N}]{0,2})$/u.test(value);
}

export function unwrap(node: Node | undefined): Node | undefined {
  const [first, second] = node && WRAPPERS.includes(node.type) ? children(node) : [];
  return first && (!second || node?.type === "as_expression") ? unwrap(first) : node;
}

/** The call that has this node among its arguments, with the text of what it calls. */
export function findCall(node: Node): { callee: string; list: Node } | undefined {
  const list = closest(node, ["arguments", "argument_list", "statement_block", "block"]);
  const callee = field(list?.parent, "function") ?? field(list?.parent, "constructor");
  return list && callee && { callee: callee.text, list };
}

function readValue(node: Node): string | undefined {
  const { type } = node;
  if (FLAGS.includes(type)) return FLAG;
  if (NUMBERS.includes(type)) return String(Number(node.text.replace(/_|n$/g, "")));
  if (type.startsWith("unary_")) return /^-[\d._]+$/.test(node.text) ? String(Number(node.text)) : undefined;
  if (type.startsWith("binary_")) return calculate(node);
  if (!STRINGS.includes(type) || children(node).some((part) => /substitution|interpolation/.test(part.type)))
    return undefined;
  return node.text.replace(/^[a-z]{0,2}("""|'''|["'`])([\s\S]*)\1$/i, "$2").replace(/\\(["'`\\])/g, "$1");
}

/** A test may write `1024 ** 2 - 1` or join two strings where the product has the result, or the other way round. */
function calculate(node: Node): string | undefined {
  const operator = field(node, "operator")?.text ?? "";
  const operation = OPERATIONS[operator];
  const [left, right] = [unwrap(field(node, "left")), unwrap(field(node, "right"))];
  const second = operation && right && readValue(right);
  const first = second === undefined ? undefined : left && readValue(left);
  if (!operation || first === undefined || second === undefined) return undefined;
  if (/["'`]/.test(node.text)) return operator === "+" ? first + second : undefined;
  return String(operation(Number(first), Number(second)));
}
