import { ANY, type Declared, unescapeName } from "../source/declarations.ts";
import { children, field, type Node } from "../source/grammars.ts";

/** What a file says about its names. Scopes are not followed, so a name that is given two values has none. */
export interface Variables {
  /** The exported name of each named import, by its local name. */
  imports: Map<string, string>;
  values: Map<string, Node | undefined>;
  /** The names that are called, or declared as a function or a class. */
  functions: Set<string>;
}

export function readVariables(root: Node, calls: readonly Node[]): Variables {
  const variables: Variables = { imports: new Map(), values: new Map(), functions: new Set() };
  for (const specifier of root.descendantsOfType("import_specifier")) {
    const name = field(specifier, "name")?.text ?? "";
    variables.imports.set(field(specifier, "alias")?.text ?? name, name);
  }
  for (const declarator of root.descendantsOfType("variable_declarator")) {
    const [target, value] = [field(declarator, "name"), field(declarator, "value")];
    const name = target?.text ?? "";
    variables.values.set(name, variables.values.has(name) ? undefined : value);
    if (target?.type !== "object_pattern" || !value?.text.startsWith("require(")) continue;
    for (const part of children(target)) {
      variables.imports.set((field(part, "value") ?? part).text, (field(part, "key") ?? part).text);
    }
  }
  const named = [
    ...calls.map((call) => field(call, "function")),
    ...root.descendantsOfType("new_expression").map((call) => field(call, "constructor")),
  ];
  for (const node of named) if (node?.type === "identifier") variables.functions.add(node.text);
  for (const declaration of root.descendantsOfType(["function_declaration", "class_declaration"])) {
    const name = field(declaration, "name")?.text ?? "";
    variables.values.set(name, variables.values.has(name) ? undefined : declaration);
  }
  return variables;
}

/** The name that a call's first argument gives. */
export function readTitle(title: Node, variables: Variables): Pick<Declared, "name" | "written"> {
  if (title.type === "string" || title.type === "template_string") {
    const parts = children(title).map((part) => (part.type === "template_substitution" ? ANY : part.text));
    return { name: unescapeName(parts.join("")), written: title.text.slice(1, -1) };
  }
  if (title.type === "binary_expression" && field(title, "operator")?.text === "+") {
    let first = title;
    while (first.type === "binary_expression") first = children(first)[0] ?? first;
    const { name, written } = readTitle(first, variables);
    return { name: written ? name + ANY : ANY, written };
  }
  const subject = field(title, "property")?.text === "name" ? field(title, "object") : title;
  return { name: (subject?.type === "identifier" && functionName(subject.text, variables)) || ANY, written: "" };
}

/** Runners name a group after the function or class that is given in place of its title. */
function functionName(name: string, { imports, values, functions }: Variables): string | undefined {
  const type = values.get(name)?.type ?? "";
  if (/^(?:function_declaration|class_declaration|arrow_function)$/.test(type)) return name;
  return functions.has(name) && !values.has(name) ? imports.get(name) : undefined;
}
