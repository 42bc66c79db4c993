import fs from "node:fs";
import path from "node:path";
import { injectedFile } from "../injection/files.ts";
import { type Insertion, type ProofLanguage, type SourceFunction, toCondition } from "../proof-language.ts";
import { children, field, type Node } from "../source/grammars.ts";

export const go: ProofLanguage = {
  functionTypes: ["function_declaration", "method_declaration"],
  describe(node) {
    const body = field(node, "body");
    if (!body) return undefined;
    const name = field(node, "name")?.text ?? "";
    // Go runs `init` before every test, so no test is about it.
    const isInit = name === "init" && node.type === "function_declaration";
    return {
      name,
      returnsValue: field(node, "result") !== undefined,
      serves: findRole(node),
      conditions: body
        .descendantsOfType("if_statement")
        .flatMap((each) => field(each, "condition") ?? [])
        .map(toCondition),
      guard: isInit ? undefined : guardDeclaration(node, body),
    };
  },
  flip: (id, index) => [`verdictCondition(${id}, ${index}, bool(`, "))"],
  support(file, root, folder) {
    const name = root.descendantsOfType("package_identifier")[0]?.text ?? "main";
    const runtimes = root.text.includes('"net/http"') ? ["breaks", "handlers"] : ["breaks"];
    const files = runtimes.map((runtime) => [
      path.posix.join(path.posix.dirname(file), `verdict_${runtime}.go`),
      fs
        .readFileSync(injectedFile(`go/${runtime}.go`), "utf8")
        .replace("PACKAGE_NAME", name)
        .replaceAll("PROOF_FOLDER", () => JSON.stringify(folder).slice(1, -1)),
    ]);
    return { insertions: [], files: Object.fromEntries(files) };
  },
  binders: { short_var_declaration: "left", var_spec: "name", const_spec: "name", range_clause: "left" },
  neutralNames: /^(?:_|t|T|assert|require|len|make|append|string|bool|error|u?int\d*|float\d+)$/,
};

/** Web frameworks pass a handler their own context, and nothing else. */
const FRAMEWORK_PARAMETERS = /^\(\w+ \*?(?!context\.)\w+\.(?:Context|Ctx)\)$/;
const PASSES_ON = /\.ServeHTTP\(|\b[Nn]ext\((?:\w+(?:, \w+)?)?\)\s*(?:\n|\})/;

function findRole(node: Node): SourceFunction["serves"] {
  if (!/http\.Request|\.(?:Context|Ctx)\)/.test(node.text)) return undefined;
  const handlers = [node, ...node.descendantsOfType("func_literal")].filter(
    (each) => findWriter(each) || FRAMEWORK_PARAMETERS.test(field(each, "parameters")?.text ?? ""),
  );
  if (handlers.length === 0) return undefined;
  return handlers.every(({ text }) => PASSES_ON.test(text)) ? "middleware" : "handler";
}

/** A break of a function is also one of the HTTP handlers that it makes, as a middleware does. */
function guardDeclaration(node: Node, body: Node): (id: number) => Insertion[] {
  const handlers = body.descendantsOfType("func_literal").filter((each) => findWriter(each) !== undefined);
  const start = body.startIndex + 1;
  const insertions = handlers.flatMap((each) => guard(each, "verdictMade.orNow(ID)"));
  if (handlers.length > 0) insertions.push({ start, text: "verdictMade := verdictSwitch(ID);" });
  // Where the handler is the result, it is broken in no other way: without it, any request would fail.
  const isFactory = handlers.length > 0 && !/^\(?\*|^(?:error)?$/.test(field(node, "result")?.text ?? "");
  if (isFactory) insertions.push({ start, text: 'if verdictMade.What != "" { verdictMade.enter() };' });
  else insertions.push(...guard(node, "verdictSwitch(ID)"));
  return (id) => insertions.map((each) => ({ ...each, text: each.text.replace("(ID)", `(${id})`) }));
}

function guard(node: Node, readSwitch: string): Insertion[] {
  const { names, insertions } = nameResults(field(node, "result"));
  const results = names.map((name) => `&${name}`).join(", ");
  const writer = findWriter(node);
  const serve = writer ? `; defer verdictOn.serve(&${writer})()` : "";
  const text = `if verdictOn := ${readSwitch}; verdictOn.What != "" { if verdictOn.skips(${results}) { return }; defer verdictOn.leave(${results})${serve} };`;
  return [...insertions, { start: (field(node, "body")?.startIndex ?? 0) + 1, text }];
}

/** The name of an HTTP handler's writer. A helper that gets no request writes only a part of the response. */
function findWriter(node: Node): string | undefined {
  const find = (type: string): Node | undefined =>
    children(field(node, "parameters")).find((each) => field(each, "type")?.text === type);
  const name = find("*http.Request") && field(find("http.ResponseWriter"), "name")?.text;
  return name === "_" ? undefined : name;
}

/** With every result named, a bare `return` gives the defaults, and a deferred call can change what is returned. */
function nameResults(result: Node | undefined): { names: string[]; insertions: Insertion[] } {
  const names: string[] = [];
  const insertions: Insertion[] = [];
  const invent = (start: number, end = start): void => {
    names.push(`verdictResult${names.length}`);
    insertions.push({ start, end, text: `${names.at(-1)} ` });
  };
  if (result && result.type !== "parameter_list") {
    insertions.push({ start: result.startIndex, text: "(" }, { start: result.endIndex, text: ")" });
    invent(result.startIndex);
    return { names, insertions };
  }
  for (const declaration of children(result)) {
    const own = declaration.childrenForFieldName("name");
    if (own.length === 0) invent(declaration.startIndex);
    for (const name of own) {
      if (name.text === "_") invent(name.startIndex, name.endIndex);
      else names.push(name.text);
    }
  }
  return { names, insertions };
}
