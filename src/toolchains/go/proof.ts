import fs from "node:fs";
import path from "node:path";
import { injectedFile } from "../injection/files.ts";
import { type Insertion, type ProofLanguage, toCondition } from "../proof-language.ts";
import { children, field, type Node } from "../source/grammars.ts";

export const go: ProofLanguage = {
  functionTypes: ["function_declaration", "method_declaration"],
  describe(node) {
    const body = field(node, "body");
    if (!body) return undefined;
    const { names, insertions } = nameResults(field(node, "result"));
    const results = names.map((name) => `&${name}`).join(", ");
    const text = `if verdictOn := verdictSwitch(ID); verdictOn.What != "" { if verdictOn.skips(${results}) { return }; defer verdictOn.leave(${results}) };`;
    const start = body.startIndex + 1;
    const name = field(node, "name")?.text ?? "";
    // Go runs `init` before every test, so no test is about it.
    const isInit = name === "init" && node.type === "function_declaration";
    return {
      name,
      returnsValue: names.length > 0,
      conditions: body
        .descendantsOfType("if_statement")
        .flatMap((each) => field(each, "condition") ?? [])
        .map(toCondition),
      guard: isInit ? undefined : (id) => [...insertions, { start, text: text.replace("(ID)", `(${id})`) }],
    };
  },
  flip: (id, index) => [`verdictCondition(${id}, ${index}, bool(`, "))"],
  support(file, root, folder) {
    const name = root.descendantsOfType("package_identifier")[0]?.text ?? "main";
    const runtime = fs
      .readFileSync(injectedFile("go/breaks.go"), "utf8")
      .replace("PACKAGE_NAME", name)
      .replaceAll("PROOF_FOLDER", () => JSON.stringify(folder).slice(1, -1));
    return { insertions: [], files: { [path.posix.join(path.posix.dirname(file), "verdict_proof.go")]: runtime } };
  },
  binders: { short_var_declaration: "left", var_spec: "name", const_spec: "name", range_clause: "left" },
  neutralNames: /^(?:_|t|T|assert|require|len|make|append|string|bool|error|u?int\d*|float\d+)$/,
};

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
