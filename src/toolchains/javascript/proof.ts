import fs from "node:fs";
import { injectedFile } from "../injection/files.ts";
import { type ProofLanguage, type SourceFunction, toCondition, wrap } from "../proof-language.ts";
import { toSpan } from "../source/declarations.ts";
import { children, closest, field, type Node } from "../source/grammars.ts";

const FUNCTIONS = [
  "function_declaration",
  "function_expression",
  "arrow_function",
  "method_definition",
  "generator_function",
  "generator_function_declaration",
];
const TEXT = '"broken"';
const DEFAULTS_BY_TYPE: [RegExp, string][] = [
  [/^(?:void|undefined|never)$/, "undefined"],
  [/^(?:boolean|true|false)$|^\w+ is /, "false"],
  [/^number$/, "1"],
  [/^string$|^["'`]/, TEXT],
  [/\]$|^(?:Readonly)?Array</, "[]"],
  [/^(?:Readonly)?Map</, "new Map()"],
  [/^(?:Readonly)?Set</, "new Set()"],
];
const DEFAULTS_BY_NODE: Record<string, string> = {
  true: "false",
  false: "false",
  number: "1",
  string: TEXT,
  template_string: TEXT,
  array: "[]",
  object: "{}",
  jsx_element: "null",
  jsx_self_closing_element: "null",
};

export const script: ProofLanguage = {
  functionTypes: FUNCTIONS,
  describe(node) {
    const name = readName(node);
    const body = field(node, "body");
    if (!body || isInline(node)) return undefined;
    const returned = findReturnedValues(node, body);
    const annotation = field(node, "return_type");
    const value = defaultOfType(annotation) ?? defaultOfValues(returned);
    const fallback = /^:\s*Promise</.test(annotation?.text ?? "") ? `Promise.resolve(${value})` : value;
    const isConstructor = field(node, "name")?.text === "constructor";
    return {
      name,
      returnsValue: returned.length > 0 && value !== "undefined",
      isConstructor,
      conditions: findConditions(node, body).map(toCondition),
      guard: isConstructor ? guardConstructor(body) : guardFunction(node, body),
      fallback,
    };
  },
  flip: (id, index) => [`verdictCondition(${id}, ${index}, (`, "))"],
  support(file, root, folder) {
    const top = root.firstChild?.type === "hash_bang_line" ? root.firstChild.endIndex + 1 : 0;
    const insertions = [
      { start: top, text: "// @ts-nocheck\n/* eslint-disable */" },
      { start: root.endIndex, text: readRuntime(folder, /\.[cm]?tsx?$/.test(file)) },
    ];
    return { insertions, files: {} };
  },
  binders: {
    variable_declarator: "name",
    function_declaration: "name",
    class_declaration: "name",
    for_in_statement: "left",
  },
  neutralNames:
    /^(?:it|test|t|expect|assert|vi|jest|mock|sinon|console|undefined|NaN|Math|String|Number|Boolean|Array|Object|Promise|Map|Set|Error|parseInt|parseFloat|setTimeout)$/,
};

/** The code that the guards call. */
export function readRuntime(folder: string, isTyped: boolean): string {
  const runtime = fs.readFileSync(injectedFile("javascript/breaks.js"), "utf8");
  // This keeps an inferred return type as it was, so that other files still compile.
  const signature = "function verdictRun<T>(a: any, b: any, c: any, d: any, body: () => T): T;\n";
  return `\n${runtime}`
    .replace(/^(?=function verdictRun)/m, isTyped ? signature : "")
    .replaceAll("PROOF_FOLDER", () => JSON.stringify(folder).slice(1, -1));
}

/** A small callback counts as a part of the function around it. */
function isInline(node: Node): boolean {
  return !readName(node) && field(node, "body")?.type !== "statement_block" && closest(node, FUNCTIONS) !== undefined;
}

function findConditions(node: Node, body: Node): Node[] {
  const findOwner = (inner: Node): Node | undefined => {
    const owner = closest(inner, FUNCTIONS);
    return owner && isInline(owner) ? findOwner(owner) : owner;
  };
  return body
    .descendantsOfType(["if_statement", "ternary_expression", "binary_expression"])
    .filter((each) => findOwner(each)?.id === node.id)
    .flatMap((each) => {
      if (each.type === "ternary_expression") return field(each, "condition") ?? [];
      if (each.type === "if_statement") return children(field(each, "condition"));
      // `{isOpen && <Dialog />}` and `isOpen && close();` stand for an `if`.
      const isGuard = /^(?:jsx_expression|expression_statement)$/.test(each.parent?.type ?? "");
      return (isGuard && field(each, "operator")?.text === "&&" && field(each, "left")) || [];
    });
}

function readName(node: Node): string {
  if (field(node, "name")?.text === "constructor") return field(node.parent?.parent, "name")?.text ?? "constructor";
  // At the top of a file, `const Row = memo(() => …)` is known by the name of the constant.
  const isWrapped = node.parent?.type === "arguments" && !closest(node, FUNCTIONS);
  const holder = isWrapped ? node.parent?.parent?.parent : node.parent;
  const isHeld = /^(?:variable_declarator|pair|\w*field_definition|assignment_expression)$/.test(holder?.type ?? "");
  const name =
    field(node, "name") ?? (isHeld ? children(holder).find(({ type }) => /identifier|member/.test(type)) : undefined);
  return name?.text.split(".").at(-1) ?? "";
}

function findReturnedValues(node: Node, body: Node): Node[] {
  if (body.type !== "statement_block") return [body];
  return body
    .descendantsOfType("return_statement")
    .filter((statement) => closest(statement, FUNCTIONS)?.id === node.id)
    .flatMap(children);
}

function defaultOfType(annotation: Node | undefined): string | undefined {
  if (!annotation) return undefined;
  if (annotation.type === "asserts_annotation") return "undefined";
  const written = annotation.text.replace(/^:\s*/, "").replace(/^Promise<\s*(.*?)\s*>$/s, "$1");
  const type = written.replace(/\s*\|\s*(?:null|undefined)\b/g, "");
  return DEFAULTS_BY_TYPE.find(([pattern]) => pattern.test(type))?.[1];
}

/** Without a type that says more, the values that it returns tell. */
function defaultOfValues(values: readonly Node[]): string {
  return values.length === 0 ? "undefined" : (values.map(defaultOfValue).find(Boolean) ?? "{}");
}

function defaultOfValue(value: Node | undefined): string | undefined {
  if (!value) return undefined;
  const operator = field(value, "operator")?.text ?? "";
  if (/^(?:!|[=!]==?|[<>]=?|in|instanceof)$/.test(operator)) return "false";
  if (/^[-*/%]/.test(operator)) return "1";
  if (value.type === "ternary_expression") return children(value).slice(1).map(defaultOfValue).find(Boolean);
  const isCombined = value.type === "binary_expression" || value.type === "parenthesized_expression";
  return isCombined ? children(value).map(defaultOfValue).find(Boolean) : DEFAULTS_BY_NODE[value.type];
}

/** The body becomes a closure, which `verdictRun` calls or leaves out. */
function guardFunction(node: Node, body: Node): SourceFunction["guard"] {
  const has = (keyword: string): boolean => node.children.some(({ type }) => type === keyword);
  const [async, isGenerator, isBlock] = [has("async") ? "async " : "", has("*"), body.type === "statement_block"];
  // A generator's body needs a function of its own, in which `super` means nothing.
  if (isGenerator && body.descendantsOfType("super").length > 0) return undefined;
  const span = toSpan(body);
  const args = children(field(node, "parameters"))
    .map((parameter) => field(parameter, "pattern") ?? parameter)
    .flatMap(({ type, text }) => (type === "identifier" ? text : []));
  return (id, fallback) => {
    const run = `verdictRun(${id}, [${args}], undefined, () => (${isGenerator ? "[]" : fallback}), `;
    if (isGenerator)
      return wrap(span, `{ return yield* (${run}() => (${async}function* () `, ").apply(this, arguments)) || []) }");
    return isBlock ? wrap(span, `{ return ${run}${async}() => `, ") }") : wrap(span, `${run}${async}() => (`, "))");
  };
}

/** Compilers want the call of `super` to stay where it is, so only what follows it is wrapped. */
function guardConstructor(body: Node): SourceFunction["guard"] {
  const calls = body.descendantsOfType("super").filter(({ parent }) => parent?.type === "call_expression");
  const statement = calls.at(-1)?.parent?.parent;
  if (statement && statement.parent?.id !== body.id) return undefined;
  const [start, end] = [statement?.endIndex ?? body.startIndex + 1, body.endIndex - 1];
  return (id) => {
    const before = `;return verdictRun(${id}, [], this, () => {}, () => {`;
    return start === end ? [{ start, text: `${before}})` }] : wrap({ start, end }, before, "})");
  };
}
