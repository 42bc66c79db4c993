import { type Declared, toSpan } from "../source/declarations.ts";
import { children, field, type Node } from "../source/grammars.ts";

export const TEST_ANNOTATION = /^@[\w.]*Test(?:Factory|Template)?\b/m;
export const SKIP_ANNOTATION = /^@(?:[\w.]+\.)?(?:Disabled|Ignore)\b/m;

/** Java's classes, and the methods that have a test annotation or are named `test…`. */
export function findJavaTests(root: Node): Declared[] {
  return root.descendantsOfType(["class_declaration", "method_declaration"]).flatMap((member) => {
    const name = field(member, "name");
    const isGroup = member.type === "class_declaration";
    const annotations = children(children(member).find(({ type }) => type === "modifiers"));
    const listed = annotations.map(({ text }) => text).join("\n");
    const isNamedTest = name?.text.startsWith("test") && field(member, "type")?.type === "void_type";
    if (!name || !(isGroup || isNamedTest || TEST_ANNOTATION.test(listed))) return [];
    const display = annotations.find((annotation) => field(annotation, "name")?.text === "DisplayName");
    const title = display?.descendantsOfType("string_literal")[0];
    return {
      ...toSpan(member),
      name: name.text,
      written: title?.text.slice(1, -1) ?? name.text,
      isGroup,
      expects: SKIP_ANNOTATION.test(listed) ? "skip" : undefined,
      nameSpans: [name, display ?? name].map(toSpan),
    };
  });
}
