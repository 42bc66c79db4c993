import { memoize } from "../../base/collections.ts";
import { sha256 } from "../../base/digest.ts";
import { escapeRegExp } from "../../base/text.ts";
import type { ProofLanguage, SourceFunction } from "../../toolchains/proof-language.ts";
import { type Declaration, type Span, toSpan } from "../../toolchains/source/declarations.ts";
import { children, closest, field, type Node, readSyntax } from "../../toolchains/source/grammars.ts";
import type { TestFile } from "../../toolchains/source/parse.ts";
import { proofLanguage } from "../../toolchains/source/paths.ts";
import { readTokens, sliceCode, type Tokens } from "../../toolchains/source/tokens.ts";

/** What a test's source shows, with that of the helpers in its file that it calls. */
export interface TestCode {
  /** Its names and strings in order, without the fields that it only reads. Helpers come first. */
  words: string[];
  /** The names that it gets from elsewhere, other than the test library's. Through these it may see the product. */
  outsideNames: string[];
  /** Whether it loads a module itself. */
  loadsCode: boolean;
  /** The names that it calls. Absent when it may check something without a call: by a statement, or by a type. */
  calls?: string[];
  /** Whether its one check is on two equal calls with literal arguments, and it uses nothing else from outside. */
  comparesCallWithItself: boolean;
}

const LOADS_CODE = /^(?:_*import\w*|require\w*|eval)$/;
const CHECKS_WITHOUT_CALL = /^(?:assert|raise|throw|should|satisfies)$/;
const NAMES = ["identifier", "type_identifier", "shorthand_property_identifier"];
const CONSTANTS = ["variable_declarator", "assignment", "const_spec"];
const NOT_LITERALS = [...NAMES, "call_expression", "meta_property"];
const INNER_FUNCTIONS = ["arrow_function", "function_expression", "function_definition", "lambda", "func_literal"];

/** Reads these tests of one file. Nothing is known of a test in a language that proofs do not read. */
export async function readTestCode(file: TestFile, tests: readonly Declaration[]): Promise<Map<Declaration, TestCode>> {
  const language = await proofLanguage(file.path)?.load();
  if (!language) return new Map();
  return readSyntax(file.path, file.text, (root) => {
    const tokens = readTokens(root, file.text);
    const helpers = new Map([...findConstants(root, file.text), ...findHelpers(root, file.declarations, language)]);
    return new Map(
      tests.flatMap((test) => {
        const node = root.descendantForIndex(test.start, test.end - 1);
        return node ? [[test, describeTest(node, helpers, tokens, language)] as const] : [];
      }),
    );
  });
}

/** The digest of a test file without its tests: its imports, hooks and helpers, on which each of them rests. */
export const digestSurroundings: (file: TestFile) => string = memoize(({ text, declarations }) => {
  let [outside, offset] = ["", 0];
  for (const { start, end } of declarations.filter(({ isGroup }) => !isGroup)) {
    outside += text.slice(offset, Math.max(offset, start));
    offset = Math.max(offset, end);
  }
  return sha256((outside + text.slice(offset)).replace(/^\s*(?:\/\/|#).*|[\s;]/gm, ""));
});

function describeTest(test: Node, helpers: Map<string, Node>, tokens: Tokens, language: ProofLanguage): TestCode {
  const parts = new Set([test]);
  const outside: string[] = [];
  // A set's loop also visits what is added on the way.
  for (const part of parts) {
    for (const name of findFreeNames(part, part === test, language)) {
      const helper = helpers.get(name);
      if (helper) parts.add(helper);
      else if (!language.neutralNames.test(name)) outside.push(name);
    }
  }
  const code = [...parts].reverse().flatMap((part) => sliceCode(tokens, toSpan(part)).map(({ text }) => text));
  const body = test.descendantsOfType(language.functionTypes)[0];
  const own = sliceCode(tokens, toSpan(field(body, "body") ?? test)).map(({ text }) => text);
  const mayCheck =
    own.some((text) => CHECKS_WITHOUT_CALL.test(text)) ||
    test.text.includes("@ts-") ||
    test.descendantsOfType(["type_annotation", "var_spec"]).length > 0;
  const calls =
    mayCheck || !body ? undefined : own.filter((text, index) => /^[\w$]+$/.test(text) && own[index + 1] === "(");
  const loadsCode = code.some((text) => LOADS_CODE.test(text));
  // Neither `assert.ok(…)` nor `response.ok` is a call of the product's own `ok`.
  const isForeign = (index: number): boolean =>
    code[index - 1] === "." && (code[index + 1] !== "(" || language.neutralNames.test(code[index - 2] ?? ""));
  return {
    words: code.filter((text, index) => /\w/.test(text) && !isForeign(index)),
    outsideNames: outside,
    loadsCode,
    calls,
    comparesCallWithItself: outside.length === 2 && parts.size === 1 && repeatsCall(field(body, "body"), outside[0]),
  };
}

function repeatsCall(body: Node | undefined, name: string | undefined): boolean {
  const [first, second] = (body?.descendantsOfType(["call_expression", "call"]) ?? []).filter((call) => {
    const names = call.descendantsOfType(NAMES).filter((each) => !isMemberName(each));
    return names.length === 1 && names[0]?.text === name && call.text.startsWith(name ?? "");
  });
  if (!body || !first || first.text !== second?.text) return false;
  const statements = /block$/.test(body.type) ? children(body) : [];
  const isAssignment = new RegExp(String.raw`^[\w$ ]+:?= *${escapeRegExp(first.text)};?$`);
  const checks = statements
    .flatMap((each) => (each.type === "statement_list" ? children(each) : each))
    .filter(({ text }) => !isAssignment.test(text));
  return checks.length <= 1;
}

/** Whether these functions use only their arguments and each other, so that equal calls must give equal results. */
export async function arePure(functions: readonly SourceFunction[]): Promise<boolean> {
  for (const { file, source } of functions) {
    const language = await proofLanguage(file)?.load();
    if (!language || /\b(?:this|self|random)\b/.test(source)) return false;
    const isKnown = (name: string): boolean =>
      language.neutralNames.test(name) || functions.some((each) => each.name === name);
    if (!(await readSyntax(file, source, (root) => findFreeNames(root, false, language).every(isKnown)))) return false;
  }
  return true;
}

/** The functions that the file declares outside its tests, where their names are unambiguous. */
function findHelpers(root: Node, declarations: readonly Declaration[], language: ProofLanguage): Map<string, Node> {
  const isInTest = ({ start }: Span): boolean =>
    declarations.some((test) => !test.isGroup && test.start <= start && start < test.end);
  const named = root
    .descendantsOfType(language.functionTypes)
    .filter((node) => !isInTest(toSpan(node)) && node.parent?.type !== "decorated_definition")
    .map((node) => [(field(node, "name") ?? field(node.parent, "name"))?.text ?? "", node] as const);
  return new Map(named.filter(([name]) => named.filter(([other]) => other === name).length === 1));
}

/** The values that the file declares at its top from literals alone, and never assigns to again. */
function findConstants(root: Node, text: string): Map<string, Node> {
  const constants = new Map<string, Node>();
  for (const node of root.descendantsOfType(CONSTANTS)) {
    const name = field(node, "name") ?? field(node, "left");
    const value = field(node, "value") ?? field(node, "right");
    if (name?.type !== "identifier" || !value || node.parent?.parent?.id !== root.id) continue;
    // An empty list or object is there to be filled, perhaps by the product.
    const isLiteral = value.descendantsOfType(NOT_LITERALS).length === 0 && !/\[\s*\]|\{\s*\}/.test(value.text);
    const assignment = new RegExp(
      String.raw`(?<![\w$.])${escapeRegExp(name.text)}(?:\.\w+|\[.*?\])*\s*(?:[-+*/|&?]*=(?!=)|\+\+|--)`,
    );
    const rest = text.slice(0, node.startIndex) + text.slice(node.endIndex);
    if (isLiteral && !assignment.test(rest)) constants.set(name.text, value);
  }
  return constants;
}

/** The names that it uses and gives no value itself. A test's own parameters are among them: they are fixtures. */
function findFreeNames(node: Node, isTest: boolean, { binders }: ProofLanguage): string[] {
  const functions = node.descendantsOfType([...INNER_FUNCTIONS, "function_declaration"]);
  const bound = [
    ...node.descendantsOfType(Object.keys(binders)).map((binder) => field(binder, binders[binder.type] ?? "")),
    ...functions.map((inner) => field(inner, "name")),
    ...functions.slice(isTest ? 1 : 0).map((inner) => field(inner, "parameters") ?? field(inner, "parameter")),
  ];
  const locals = new Set(
    bound
      .filter((target) => target?.type !== "attribute" && target?.type !== "subscript")
      .flatMap((target) => target?.text.match(/[\w$]+/g) ?? []),
  );
  return node
    .descendantsOfType(NAMES)
    .filter((name) => !isMemberName(name) && !locals.has(name.text) && !closest(name, ["import_statement"]))
    .map(({ text }) => text);
}

/** Python's grammar has no type of its own for these. */
function isMemberName(name: Node): boolean {
  const { parent } = name;
  const member = parent?.type === "keyword_argument" ? field(parent, "name") : field(parent, "attribute");
  return member?.id === name.id;
}
