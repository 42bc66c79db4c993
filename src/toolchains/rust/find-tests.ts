import { type Declared, toSpan } from "../source/declarations.ts";
import { field, type Node } from "../source/grammars.ts";

const TEST_ATTRIBUTE = /^#\[[\w:]*test(?:_case)?\b/;

/** Rust's modules, and the functions with a test attribute. */
export function findRustTests(root: Node): Declared[] {
  return root.descendantsOfType(["mod_item", "function_item"]).flatMap((item) => {
    const name = field(item, "name");
    const attributes = readAttributes(item);
    const isGroup = item.type === "mod_item";
    if (!name || !field(item, "body")) return [];
    if (!isGroup && !attributes.some(({ text }) => TEST_ATTRIBUTE.test(text))) return [];
    return {
      start: (attributes[0] ?? item).startIndex,
      end: item.endIndex,
      name: name.text,
      written: name.text,
      isGroup,
      expects: attributes.some(({ text }) => /^#\[ignore\b/.test(text)) ? "skip" : undefined,
      nameSpans: [toSpan(name)],
    };
  });
}

function readAttributes(item: Node): Node[] {
  const attributes: Node[] = [];
  for (let above = item.previousSibling; above; above = above.previousSibling) {
    if (above.type === "attribute_item") attributes.unshift(above);
    else if (!above.type.endsWith("comment")) break;
  }
  return attributes;
}
