import { ANY, type Declared, type Expectation, toSpan } from "../source/declarations.ts";
import { children, closest, field, type Node } from "../source/grammars.ts";
import { readTitle, readVariables, type Variables } from "./test-names.ts";

const TEST_FUNCTION = /^(?:[xf]?(?:describe|it|test)|suite|context|specify)$/;
const TEST_OWNER = /^(?:t|ctx|Deno)$/;
/** An imported function that is named like this is taken for an extended `test`. */
const LIKE_A_TEST = /^(?:test|it)[A-Z_]|[a-z](?:Test|It)$/;
/** Members whose call gives a function that declares tests. */
const FACTORY = /^(?:each|for|extend|prop|if|\w+If)$/;
const NOT_A_DECLARATION = /^(?:use|step|configure|info|slow|scoped|[gs]et\w*|(?:before|after)\w*)$/;
const FUNCTIONS = ["arrow_function", "function_expression", "generator_function"];
const EXPECTATIONS = new Map<string, Expectation>([
  ["fail", "failure"],
  ["fails", "failure"],
  ["failing", "failure"],
  ["expectFailure", "failure"],
  ["todo", "placeholder"],
  ["skip", "skip"],
  ["fixme", "skip"],
  ["xit", "skip"],
  ["xtest", "skip"],
  ["xdescribe", "skip"],
]);

/** The tests and groups of JavaScript and TypeScript. */
export function findScriptTests(root: Node): Declared[] {
  const calls = root.descendantsOfType("call_expression");
  const variables = readVariables(root, calls);
  const found: Declared[] = [];
  for (const call of calls) {
    const chain = readChain(field(call, "function"), variables);
    if (!chain || chain.some((link) => NOT_A_DECLARATION.test(link))) continue;
    if (isFactory(field(call, "function"))) continue;
    const declared = readDeclaration(call, chain, variables);
    const around = found.findLast(({ end }) => end >= call.endIndex);
    const isImported = !TEST_FUNCTION.test(chain[0] ?? "");
    if (declared && (!isImported || looksLikeTest(call, around))) found.push(declared);
    // Playwright's `test.fail()` is about the test or the group that it stands in.
    else if (!declared && around && chain.at(-1) === "fail") around.expects = "failure";
  }
  return found;
}

/** The names from a test function to the call, such as `it`, `skip`, `each`. Undefined for any other callee. */
function readChain(callee: Node | undefined, variables: Variables, depth = 0): string[] | undefined {
  if (!callee || depth > 20) return undefined;
  const follow = (node: Node | undefined): string[] | undefined => readChain(node, variables, depth + 1);
  switch (callee.type) {
    case "identifier": {
      const name = callee.text;
      const imported = variables.imports.get(name) ?? "";
      const known = [name, imported].find((each) => TEST_FUNCTION.test(each));
      if (known) return [known];
      return imported && LIKE_A_TEST.test(name) ? [name] : follow(variables.values.get(name));
    }
    case "member_expression": {
      const [object, property] = [field(callee, "object"), field(callee, "property")?.text ?? ""];
      const isOwned = object?.type === "identifier" && TEST_OWNER.test(object.text);
      if (isOwned) return TEST_FUNCTION.test(property) ? [property] : undefined;
      return follow(object)?.concat(property);
    }
    case "call_expression":
      return isFactory(field(callee, "function")) ? follow(field(callee, "function")) : undefined;
    case "ternary_expression":
      // Which branch is taken, and so whether it skips, shows only in a run.
      return follow(field(callee, "consequence"))?.filter((link) => EXPECTATIONS.get(link) !== "skip");
    case "parenthesized_expression":
    case "await_expression":
      return follow(children(callee)[0]);
    default:
      return undefined;
  }
}

function isFactory(callee: Node | undefined): boolean {
  return FACTORY.test(field(callee, "property")?.text ?? "");
}

function readDeclaration(call: Node, chain: readonly string[], variables: Variables): Declared | undefined {
  const [title, ...rest] = children(field(call, "arguments"));
  if (!title || field(call, "arguments")?.type !== "arguments") return undefined;
  const { name, written } = readTitle(title, variables);
  const hasBody = [title, ...rest].some(mayBeFunction);
  // `test.skip(condition, "why")` and `context(value)` declare nothing.
  if (written === "" && !rest.some(mayBeFunction)) return undefined;

  const isGroup = chain.some((link) => /describe|suite|context/.test(link));
  const isTable = chain.includes("each") || chain.includes("for");
  const stated = [...chain, ...rest.flatMap(readOptions)].flatMap((word) => EXPECTATIONS.get(word) ?? []);
  const isEmpty = !hasBody && !rest.some(holdsBody);
  // A variable may have a test function's name, as in `context.names.has("a")` or `test("a", "b")`.
  const isLookalike =
    chain.slice(1).some((link) => !/^(?:only|each|concurrent)$/.test(link)) ||
    rest.some(({ type }) => type === "string");
  if (isEmpty && isLookalike && stated.length === 0) return undefined;
  const outer = call.parent;
  const isPrefixed = outer && /^(?:await_expression|return_statement|unary_expression)$/.test(outer.type);
  return {
    start: isPrefixed ? outer.startIndex : call.startIndex,
    end: call.endIndex,
    name: isTable ? name.replace(/%[sdifjopO#$]|\$[\w#]+(\.\w+)*/g, ANY).replaceAll("%%", "%") : name,
    written,
    isGroup,
    expects: stated[0] ?? (isEmpty ? "placeholder" : undefined),
    nameSpans: [toSpan(title)],
  };
}

function mayBeFunction({ type }: Node): boolean {
  return !/^(?:string|template_string|number|object|binary_expression|undefined)$/.test(type);
}

/** Deno takes the body among the options. */
function holdsBody(options: Node): boolean {
  return children(options).some((option) => (field(option, "key") ?? field(option, "name") ?? option).text === "fn");
}

/** The options that are plainly switched on, as in `{ todo: true }` or `{ skip: "no database" }`. */
function readOptions(argument: Node): string[] {
  if (argument.type !== "object") return [];
  return children(argument)
    .filter((option) => /^(?:true|string)$/.test(field(option, "value")?.type ?? ""))
    .map((option) => field(option, "key")?.text ?? "");
}

/** An imported function declares a test only where one can stand, and with a body that declares none. */
function looksLikeTest(call: Node, around: Declared | undefined): boolean {
  const body = children(field(call, "arguments")).find(({ type }) => FUNCTIONS.includes(type));
  if (!body || (around ? !around.isGroup : closest(call, FUNCTIONS))) return false;
  return !body.descendantsOfType("call_expression").some((inner) => /^(?:it|test|describe)\b/.test(inner.text));
}
