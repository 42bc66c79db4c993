import { NESTING } from "../result.ts";
import { ANY, type Declared, type Expectation, toSpan, unescapeName } from "../source/declarations.ts";
import { children, field, type Node } from "../source/grammars.ts";

const TEST_FUNCTION = /^(?:Test|Example|Fuzz)(?!Main$)/;
const NAME_FIELD = /^(?:name|desc|description|title|scenario)$/i;

/** Go's test functions, their subtests, and the rows of a table that subtests take their names from. */
export function findGoTests(root: Node): Declared[] {
  return root.descendantsOfType(["function_declaration", "method_declaration"]).flatMap((test) => {
    const name = field(test, "name");
    if (!name || !TEST_FUNCTION.test(name.text) || field(test, "result")) return [];
    const runs = test.descendantsOfType("call_expression").flatMap(readRun);
    const rows = runs.some((run) => run.name === ANY) ? test.descendantsOfType("literal_value").flatMap(readRows) : [];
    const own: Declared = {
      ...toSpan(test),
      // A suite's method runs as a subtest of whichever function starts the suite.
      name: test.type === "method_declaration" ? ANY + NESTING + name.text : name.text,
      written: name.text,
      isGroup: false,
      expects: readSkip(test),
      nameSpans: [toSpan(name)],
    };
    return [own, ...runs, ...rows];
  });
}

function readRun(call: Node): Declared[] {
  const [title, body] = children(field(call, "arguments"));
  const isRun = field(field(call, "function"), "field")?.text === "Run";
  return isRun && title && body ? [{ ...subtest(call, title), expects: readSkip(body) }] : [];
}

/** A row starts its line, with its name as the first field or as its key in a map. */
function readRows(table: Node): Declared[] {
  return children(table).flatMap((row) => {
    if (row.previousSibling?.endPosition.row === row.startPosition.row) return [];
    const isKeyed = row.type === "keyed_element";
    const fields = children(isKeyed ? field(row, "value") : row)[0];
    if (fields?.type !== "literal_value") return [];
    const first = children(fields)[0];
    const nameField = NAME_FIELD.test(field(first, "key")?.text ?? "") ? field(first, "value") : undefined;
    const title = children(isKeyed ? field(row, "key") : nameField)[0];
    return title?.type === "interpreted_string_literal" ? [subtest(row, title)] : [];
  });
}

function subtest(node: Node, title: Node): Declared {
  const { name, written } = readTitle(title);
  const reported = name.replace(/\s/g, "_").replaceAll("/", NESTING);
  return { ...toSpan(node), name: reported, written, isGroup: false, nameSpans: [toSpan(title)] };
}

function readTitle(title: Node): Pick<Declared, "name" | "written"> {
  if (title.type.endsWith("string_literal")) {
    const written = title.text.slice(1, -1);
    return { name: title.type === "raw_string_literal" ? written : unescapeName(written), written };
  }
  const isFormat = field(title, "function")?.text === "fmt.Sprintf";
  const first = isFormat ? children(field(title, "arguments"))[0] : field(title, "left");
  const { name, written } = first ? readTitle(first) : { name: ANY, written: "" };
  if (written === "") return { name: ANY, written };
  return { name: isFormat ? name.replace(/%[-+#\d.]*[a-zA-Z]/g, ANY) : name + ANY, written };
}

function readSkip(test: Node): Expectation | undefined {
  const statements = children(children(field(test, "body"))[0]);
  const skips = statements.some(({ type, text }) => type === "expression_statement" && /^\w+\.Skip\w*\(/.test(text));
  return skips ? "skip" : undefined;
}
