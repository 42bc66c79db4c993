import fs from "node:fs";
import path from "node:path";
import { injectedFile } from "../injection/files.ts";
import { type ProofLanguage, toCondition } from "../proof-language.ts";
import { children, closest, field, type Node } from "../source/grammars.ts";

// One leading underscore: inside a class, Python would rename a name with two.
const MODULE = "_verdict_proof";
const DEFAULTS: [RegExp, string][] = [
  [/^(?:None|NoReturn)$/, "None"],
  [/^(?:bool|true|false|comparison_operator|not_operator)$/, "False"],
  [/^(?:int|float|integer|binary_operator)$/, "1"],
  [/^(?:str|string)$/, '"broken"'],
  [/^(?:list|sequence|iterable)/i, "[]"],
  [/^(?:dict|mapping)/i, "{}"],
  [/^set\b/i, "set()"],
  [/^tuple/i, "()"],
];

export const python: ProofLanguage = {
  functionTypes: ["function_definition"],
  describe(node) {
    const findOwn = (type: string): Node[] =>
      node.descendantsOfType(type).filter((inner) => closest(inner, ["function_definition"])?.id === node.id);
    const returned = findOwn("return_statement")
      .flatMap(children)
      .filter(({ type }) => type !== "none");
    const fallback = findDefault(field(node, "return_type")?.text, returned);
    const start = node.startIndex;
    const indent = readIndent(node);
    const guard = (id: number) => [{ start, text: `@${MODULE}.breakable(${id}, lambda: ${fallback})\n${indent}` }];
    const name = field(node, "name")?.text ?? "";
    const isConstructor = name === "__init__";
    const isAsyncGenerator = node.firstChild?.type === "async" && findOwn("yield").length > 0;
    const conditions = [
      ...[...findOwn("if_statement"), ...findOwn("elif_clause")].map((each) => field(each, "condition")),
      ...findOwn("conditional_expression").map((each) => children(each)[1]),
      ...findOwn("if_clause").map((each) => children(each)[0]),
    ];
    return {
      name: (isConstructor && field(closest(node, ["class_definition"]), "name")?.text) || name,
      returnsValue: returned.length > 0,
      isConstructor,
      conditions: conditions.flatMap((each) => (each ? toCondition(each) : [])),
      guard: isAsyncGenerator ? undefined : guard,
    };
  },
  flip: (id, index) => [`${MODULE}.condition(${id}, ${index}, (`, "))"],
  support(_file, root, folder) {
    // The docstring and `from __future__` must stay first.
    const isPreamble = (statement: Node): boolean =>
      statement.type === "future_import_statement" || statement.firstChild?.type === "string";
    const start = children(root).find((statement) => !isPreamble(statement))?.startIndex ?? 0;
    const text = `__import__("sys").path.append(${JSON.stringify(folder)}); import ${MODULE}\n`;
    const runtime = fs.readFileSync(injectedFile(`python/${MODULE}.py`), "utf8");
    return { insertions: [{ start, text }], files: { [path.join(folder, `${MODULE}.py`)]: runtime } };
  },
  binders: {
    assignment: "left",
    for_statement: "left",
    for_in_clause: "left",
    as_pattern: "alias",
    function_definition: "name",
  },
  neutralNames:
    /^(?:pytest|mock|mocker|Mock|MagicMock|print|len|range|sum|min|max|abs|round|sorted|all|any|isinstance|str|int|float|bool|list|dict|set|tuple)$/,
};

function findDefault(annotation: string | undefined, returned: readonly Node[]): string {
  const type = annotation?.replace(/^(?:\w+\.)?Optional\[|^typing\.|\s*\|\s*None$|["']/g, "") ?? "";
  const values = returned.flatMap((value) =>
    value.type === "conditional_expression" ? children(value).slice(0, 1) : value,
  );
  for (const hint of [type, ...values.map((value) => value.type)]) {
    const found = DEFAULTS.find(([pattern]) => pattern.test(hint));
    if (found) return found[1];
  }
  return returned.length > 0 ? "{}" : "None";
}

function readIndent(node: Node): string {
  const root = node.tree.rootNode;
  const offset = node.startIndex - root.startIndex;
  return root.text.slice(offset - node.startPosition.column, offset);
}
