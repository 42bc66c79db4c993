import { type Declared, type Expectation, toSpan } from "../source/declarations.ts";
import { children, closest, field, type Node } from "../source/grammars.ts";

/** The classes, and the functions named `test…`, that are not inside a function. */
export function findPythonTests(root: Node): Declared[] {
  const forModule = readModuleMarks(root);
  return root.descendantsOfType(["class_definition", "function_definition"]).flatMap((definition) => {
    const name = field(definition, "name");
    const isGroup = definition.type === "class_definition";
    if (!name || !(isGroup || name.text.startsWith("test"))) return [];
    if (closest(definition, ["function_definition"])) return [];
    const whole = definition.parent?.type === "decorated_definition" ? definition.parent : definition;
    const decorators = children(whole).flatMap((child) => (child.type === "decorator" ? children(child) : []));
    return {
      start: whole.startIndex,
      end: endOfCode(whole),
      name: name.text,
      written: name.text,
      isGroup,
      expects: [...decorators, ...forModule].flatMap(readExpectation)[0],
      nameSpans: [toSpan(name)],
    };
  });
}

/** The bases of each class at the top of the file. */
export function readBaseClasses(root: Node): Map<string, string[]> {
  const classes = children(root)
    .map((statement) => field(statement, "definition") ?? statement)
    .filter(({ type }) => type === "class_definition");
  return new Map(
    classes.map((each) => [
      field(each, "name")?.text ?? "",
      children(field(each, "superclasses")).map(({ text }) => text),
    ]),
  );
}

/** The texts that `record_property("verifies", …)` is given. */
export function readRecordedIds(root: Node): { text: string; start: number }[] {
  return root.descendantsOfType("call").flatMap((call) => {
    if (!/\brecord_property$/.test(field(call, "function")?.text ?? "")) return [];
    const [key, text] = children(field(call, "arguments")).map(readPlainString);
    return key === "verifies" && text ? [{ text, start: call.startIndex }] : [];
  });
}

function readPlainString(node: Node): string | undefined {
  const parts = children(node);
  return node.type === "string" && parts.length === 3 ? parts[1]?.text : undefined;
}

function readModuleMarks(root: Node): Node[] {
  return children(root).flatMap((statement) => {
    const assignment = statement.type === "expression_statement" ? children(statement)[0] : undefined;
    const value = field(assignment, "left")?.text === "pytestmark" ? field(assignment, "right") : undefined;
    if (!value) return [];
    return value.type === "list" ? children(value) : [value];
  });
}

/** A mark with a condition says nothing here: the report tells whether it applied. */
function readExpectation(mark: Node): Expectation[] {
  const name = (field(mark, "function") ?? mark).text.split(".").at(-1);
  const isConditional = children(field(mark, "arguments")).some(
    (argument) => argument.type !== "keyword_argument" || field(argument, "name")?.text === "condition",
  );
  if (name === "expectedFailure" || (name === "xfail" && !isConditional)) return ["failure"];
  return name === "skip" ? ["skip"] : [];
}

/** The grammar counts the comments that follow a block into it. */
function endOfCode(node: Node): number {
  const last = node.children.findLast(({ type }) => type !== "comment");
  return last && node.type !== "string" ? endOfCode(last) : node.endIndex;
}
