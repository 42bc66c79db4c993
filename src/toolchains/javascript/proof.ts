import fs from "node:fs";
import { injectedFile } from "../injection/files.ts";
import type { ProofLanguage, SourceFunction } from "../proof-language.ts";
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
  [/^number$/, "0"],
  [/^string$|^["'`]/, TEXT],
  [/\]$|^(?:Readonly)?Array</, "[]"],
  [/^(?:Readonly)?Map</, "new Map()"],
  [/^(?:Readonly)?Set</, "new Set()"],
];
const DEFAULTS_BY_NODE: Record<string, string> = {
  true: "false",
  false: "false",
  number: "0",
  string: TEXT,
  template_string: TEXT,
  array: "[]",
  object: "{}",
};

export const script: ProofLanguage = {
  functionTypes: FUNCTIONS,
  describe(node, file) {
    const name = readName(node);
    const body = field(node, "body");
    if (!body || (!name && body.type !== "statement_block" && closest(node, FUNCTIONS))) return undefined;
    const returned = findReturnedValues(node, body);
    const annotation = field(node, "return_type");
    const value = defaultOfType(annotation) ?? defaultOfValues(returned);
    const fallback = /^:\s*Promise</.test(annotation?.text ?? "") ? `Promise.resolve(${value})` : value;
    const isGenerator = node.children.some(({ type }) => type === "*");
    const guard = isGenerator || name === "constructor" ? undefined : guardFunction(node, body, file);
    return { name, returnsValue: returned.length > 0 && value !== "undefined", guard, fallback };
  },
  throwing: /^(?:throw|assert\w*|reject)$/,
  support(_file, root, folder) {
    const runtime = fs.readFileSync(injectedFile("javascript/breaks.js"), "utf8");
    const top = root.firstChild?.type === "hash_bang_line" ? root.firstChild.endIndex + 1 : 0;
    const insertions = [
      { start: top, text: "// @ts-nocheck\n/* eslint-disable */" },
      {
        start: root.endIndex,
        text: `\n${runtime.replaceAll("PROOF_FOLDER", () => JSON.stringify(folder).slice(1, -1))}`,
      },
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
    /^(?:it|test|t|expect|assert|vi|jest|mock|sinon|console|undefined|NaN|Math|JSON|String|Number|Boolean|Array|Object|Promise|Map|Set|Date|\w*Error|parseInt|parseFloat|setTimeout)$/,
};

function readName(node: Node): string {
  const holder = node.parent;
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
  if (/^[-*/%]/.test(operator)) return "0";
  if (value.type === "ternary_expression") return children(value).slice(1).map(defaultOfValue).find(Boolean);
  const isCombined = value.type === "binary_expression" || value.type === "parenthesized_expression";
  return isCombined ? children(value).map(defaultOfValue).find(Boolean) : DEFAULTS_BY_NODE[value.type];
}

/** The break runs a copy of the body, so that the function is exactly itself while its break is off. */
function guardFunction(node: Node, body: Node, file: string): SourceFunction["guard"] {
  const isAsync = node.children.some(({ type }) => type === "async");
  const { type, text, startIndex: start, endIndex: end } = body;
  // `never` leaves an inferred return type as it was, so that other files still compile.
  const cast = /\.[cm]?tsx?$/.test(file) ? " as never" : "";
  return (id, fallback) => {
    const broken = `verdictRun(${isAsync ? "async " : ""}() => ${text}, () => (${fallback}))${cast}`;
    if (type === "statement_block") return [{ start: start + 1, text: `if (verdictBreak(${id})) return ${broken};` }];
    return [
      { start, text: `verdictBreak(${id}) ? (${broken}) : (` },
      { start: end, text: ")" },
    ];
  };
}
