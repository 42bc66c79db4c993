import { isRecord } from "../../base/collections.ts";
import { parseJson } from "../../base/json.ts";
import { children, closest, field, hasGrammar, type Node, readSyntax } from "../../toolchains/source/grammars.ts";
import { CALLS, COLLECTIONS, FLAG, findCall, isCommonValue, Literals, PAIRS, unwrap } from "./literals.ts";

/** A place where the product gives a written-out result for written-out inputs: an `if`, a `case` or a table's row. */
export interface FixedAnswer {
  line: number;
  code: string;
  /** Empty for a function that gives this result whatever its arguments are. */
  inputs: string[];
  /** Empty for a plain yes, no or nothing, and for whatever is done for a peculiar argument. */
  results: string[];
  /** The same for the rows of one table, and for the branches that compare one variable. */
  group: string;
  /** An `if` for a peculiar input, which other branches beside it do not turn into a table. */
  standsAlone?: boolean;
  /** The name of a function that ignores its arguments. */
  constantOf?: string;
}

/** One way in which a condition can hold: what it compares, and with which values. */
interface Match {
  subject: string;
  inputs: string[];
  /** It may look only at a part of the value, as `startsWith` does. */
  isPartial?: boolean;
}

const FUNCTIONS = [
  "function_declaration",
  "function_expression",
  "function_definition",
  "arrow_function",
  "method_definition",
  "method_declaration",
  "func_literal",
];
const BRANCHES = ["if_statement", "elif_clause", "ternary_expression", "conditional_expression"];
const CASES = ["switch_case", "expression_case", "case_clause"];
const MOST_MATCHES = 50;
/** A phrase, an id or a value with many digits. A general rule seldom singles one out, as it does 404 or "base64". */
const PECULIAR = /\w \w|(?:\d\D*){5}|^(?![a-z]+\d+$)(?=.*\d)(?=.*\p{L}).{6}/u;

export async function readFixedAnswers(file: string, text: string): Promise<FixedAnswer[]> {
  const isJson = file.endsWith(".json");
  if (!isJson && !hasGrammar(file)) return readDataLines(text);
  return readSyntax(isJson ? "data.js" : file, isJson ? `(${text})` : text, (root) => {
    const literals = new Literals(root);
    const find = (types: string[], read: (node: Node, literals: Literals) => FixedAnswer[]): FixedAnswer[] =>
      root.descendantsOfType(types).flatMap((node) => read(node, literals));
    const selective = [
      ...find(BRANCHES, readBranch),
      ...find(CASES, readCase),
      ...find(["return_statement"], readReturnedComparison),
      ...find(["binary_expression", "comparison_operator"], readExclusion),
      ...find(COLLECTIONS, (node) => readTable(node, literals, isJson)),
    ];
    return [
      ...selective.filter(({ inputs }) => !inputs.every(isCommonValue)),
      ...find(FUNCTIONS, readConstantFunction),
    ];
  });
}

/** The lines of the branches that return a value when an environment variable says "test". */
export function findTestModeReturns(file: string, text: string): Promise<number[]> {
  return readSyntax(file, text, (root) => {
    const literals = new Literals(root);
    const asksForTestMode = ({ subject, inputs }: Match): boolean =>
      /env\b|environ/i.test(subject) && inputs.includes("test");
    return root
      .descendantsOfType("if_statement")
      .filter((node) => findResult(field(node, "consequence"))?.parent?.type === "return_statement")
      .filter((node) => listMatches(field(node, "condition"), literals).some(asksForTestMode))
      .map(({ startPosition }) => startPosition.row + 1);
  });
}

function readBranch(node: Node, literals: Literals): FixedAnswer[] {
  // Python writes the result before the condition.
  const [result, condition] =
    node.type === "conditional_expression" ? children(node) : [field(node, "consequence"), field(node, "condition")];
  const given = node.type.endsWith("_expression") ? result : findResult(result);
  return toAnswers(node, listMatches(condition, literals), given, literals);
}

function readCase(node: Node, literals: Literals): FixedAnswer[] {
  const [label] = children(node);
  const isList = label?.type === "expression_list";
  const matches = (isList ? children(label) : [label]).flatMap((each) => {
    // Go's switch with no subject has a condition in each case.
    const compared = listMatches(each, literals);
    const subject = `switch ${node.parent?.startIndex}`;
    return compared.length > 0 ? compared : { subject, inputs: valuesIn(each, literals) };
  });
  return toAnswers(node, matches, findResult(node), literals);
}

/** `return code === "A-17"` answers yes for that one input. */
function readReturnedComparison(node: Node, literals: Literals): FixedAnswer[] {
  const [returned] = children(node);
  return listMatches(returned, literals).flatMap((match) => toAnswer(node, match, []));
}

/** `sku !== "BOLT-M6-40"` leaves one input out of a general rule. */
function readExclusion(node: Node, literals: Literals): FixedAnswer[] {
  if (!operatorOf(node)?.startsWith("!=")) return [];
  const subject = children(node).find((side) => !literals.isConstant(side))?.text ?? "";
  const match = { subject, inputs: children(node).flatMap((side) => literals.valueOf(side) ?? []) };
  return isSingledOut(match) ? toAnswer(node, match, []) : [];
}

/** A field, such as an error's message, is often compared with a phrase for a good reason. A plain variable is not. */
function isSingledOut({ subject, inputs }: Match): boolean {
  return /^[\w$]+$/.test(subject) && inputs.some((input) => PECULIAR.test(input));
}

function operatorOf(node: Node): string | undefined {
  return (field(node, "operator") ?? field(node, "operators"))?.text;
}

function readTable(node: Node, literals: Literals, isData: boolean): FixedAnswer[] {
  const subject = `table ${node.startIndex}`;
  const isLookup = isData || /\b(?:Map|dict|fromEntries)\b/.test(findCall(node)?.callee ?? "");
  return children(node).flatMap((entry) => {
    const row = unwrap(entry) ?? entry;
    const [key, ...rest] = children(row);
    if (PAIRS.includes(row.type)) {
      const inputs = key?.type === "property_identifier" ? [key.text] : valuesIn(key, literals);
      return toAnswers(row, [{ subject, inputs }], rest[0], literals);
    }
    if (!COLLECTIONS.includes(row.type) || rest.length === 0) return [];
    const inputs = [key, ...rest.slice(0, -1)].flatMap((cell) => valuesIn(cell, literals));
    // A list of rows that start with numbers is most often a list of thresholds.
    if (!isLookup && inputs.every((value) => Number.isFinite(Number(value)))) return [];
    return toAnswers(row, [{ subject, inputs }], rest.at(-1), literals);
  });
}

function readConstantFunction(node: Node, literals: Literals): FixedAnswer[] {
  const body = field(node, "body");
  const name = (field(node, "name") ?? field(node.parent, "name"))?.text;
  if (!body || !name) return [];
  const isBlock = body.type.endsWith("block");
  const result = isBlock ? findResult(body) : body;
  if (
    isBlock &&
    (body.descendantsOfType("return_statement").length !== 1 || result?.parent?.type !== "return_statement")
  )
    return [];
  const parameters = listParameters(node);
  const used = body.descendantsOfType(["identifier", "shorthand_property_identifier"]);
  if (parameters.length === 0 || used.some(({ text }) => parameters.includes(text))) return [];
  return toAnswers(node, [{ subject: name, inputs: [] }], result, literals)
    .filter(({ results }) => results.length > 0)
    .map((answer) => ({ ...answer, constantOf: name }));
}

function listParameters(node: Node | undefined): string[] {
  return (field(node, "parameters") ?? field(node, "parameter"))?.text.match(/[\p{L}_$][\w$]*/gu) ?? [];
}

/** In CSV, YAML and their like, each line is a row whose last field is its result. */
function readDataLines(text: string): FixedAnswer[] {
  return text.split("\n").flatMap((code, index) => {
    const fields = code.split(/[,;\t=]|: /).map((each) => each.trim().replace(/^(["'])(.*)\1$/, "$2"));
    const [inputs, results] = [fields.slice(0, -1), fields.slice(-1)];
    const isHeader = index === 0 && fields.every((each) => /^\w+$/.test(each) && !/^\d/.test(each));
    return isHeader || inputs.every(isCommonValue) ? [] : { line: index + 1, code, inputs, results, group: "" };
  });
}

/** The ways in which a condition holds for exact values. A threshold or a negation gives none. */
function listMatches(condition: Node | undefined, literals: Literals): Match[] {
  const node = unwrap(condition);
  if (!node) return [];
  const [left, right] = children(node);
  const operator = operatorOf(node);
  const oneOf = (subject: Node | undefined, list: Node | undefined): Match[] =>
    children(list).map((each) => ({ subject: subject?.text ?? "", inputs: valuesIn(each, literals) }));

  if (operator === "||" || operator === "or") return [left, right].flatMap((side) => listMatches(side, literals));
  if (operator === "&&" || operator === "and") {
    const [first, second] = [listMatches(left, literals), listMatches(right, literals)];
    if (first.length === 0 || second.length === 0) return [...first, ...second];
    return first
      .flatMap((one) => second.map((other) => ({ ...other, ...one, inputs: [...one.inputs, ...other.inputs] })))
      .slice(0, MOST_MATCHES);
  }
  if (operator === "in" && COLLECTIONS.includes(right?.type ?? "")) return oneOf(left, right);
  const isCall = CALLS.includes(node.type);
  const receiver = field(field(node, "function"), "object");
  if (isCall && receiver?.type === "array") return oneOf(field(node, "arguments"), receiver);
  if (!isCall && operator !== "==" && operator !== "===" && operator !== "in") return [];

  const sides = isCall ? children(field(node, "arguments")) : children(node);
  const inputs = sides.filter((side) => literals.isConstant(side)).flatMap((side) => valuesIn(side, literals));
  const subject = sides.find((side) => !literals.isConstant(side)) ?? receiver;
  const isPartial = isCall ? !/equal/i.test(field(node, "function")?.text ?? "") : operator === "in";
  return inputs.length > 0 ? [{ subject: subject?.text ?? "", inputs: inputs.flatMap(splitJson), isPartial }] : [];
}

/** Comparing with the JSON of an input is the usual way to match a list or an object. */
function splitJson(value: string): string[] {
  const listLeaves = (data: unknown): string[] =>
    Array.isArray(data) || isRecord(data) ? Object.values(data).flatMap(listLeaves) : [String(data)];
  const parsed = /^[[{]/.test(value) ? parseJson(value) : undefined;
  return parsed === undefined ? [value] : listLeaves(parsed);
}

/** What a block returns or, if that is all that it does, assigns. */
function findResult(node: Node | undefined): Node | undefined {
  if (!node) return undefined;
  if (node.type === "return_statement") return children(node)[0];
  if (node.type.startsWith("assignment")) return field(node, "right");
  if (!/block$|^statement_list$|^expression_statement$|_case$|^case_clause$/.test(node.type)) return undefined;
  const statements = children(node).filter(({ type }) => type !== "break_statement");
  const result = findResult(statements.at(-1));
  const isOnlyStatement = statements.length === (CASES.includes(node.type) ? 2 : 1);
  return isOnlyStatement || result?.parent?.type === "return_statement" ? result : undefined;
}

function toAnswers(node: Node, matches: Match[], result: Node | undefined, literals: Literals): FixedAnswer[] {
  if (matches.length === 0) return [];
  const isFixed = result && literals.isConstant(result) && literals.within(result).length > 0;
  return matches.flatMap((match) => {
    const { subject, inputs } = match;
    if (isFixed) return toAnswer(node, match, valuesIn(result, literals));
    if (result?.text === subject) return toAnswer(node, match, inputs);
    // The branch may as well throw, or swap the argument for one that the old code gets right.
    return isSingledOut(match) ? toAnswer(node, match, []) : [];
  });
}

function toAnswer(node: Node, { subject, inputs, isPartial }: Match, results: string[]): FixedAnswer[] {
  // Saying yes to a prefix is a general rule, even where a test tries that prefix alone.
  if (isPartial && results.length === 0) return [];
  const group = `${closest(node, FUNCTIONS)?.startIndex} ${subject}`;
  const standsAlone = BRANCHES.includes(node.type) && isSingledOut({ subject, inputs });
  return [{ line: node.startPosition.row + 1, code: node.text, inputs, results, group, standsAlone }];
}

function valuesIn(node: Node | undefined, literals: Literals): string[] {
  return literals.within(node).flatMap(({ value }) => (value === FLAG ? [] : value));
}
