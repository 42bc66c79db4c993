import { flatMapInTurn } from "../../base/collections.ts";
import { type Declaration, type Span, toSpan } from "../../toolchains/source/declarations.ts";
import { closest, hasGrammar, type Node, readSyntax } from "../../toolchains/source/grammars.ts";
import { readTokens } from "../../toolchains/source/tokens.ts";
import type { Change } from "./change.ts";
import { isProductCode } from "./code.ts";

// Tells an edit that only follows the product's interface, such as a rename or a new parameter, from one that expects
// something else. It compares tokens, so layout, comments and quotes make no difference.

export type Token = { text: string; start: number };

/** How the product's names and signatures changed. */
export interface InterfaceChange {
  /** The names that the changed files define: only on the base, only in the work, and all of the work's. */
  removed: Set<string>;
  added: Set<string>;
  defined: Set<string>;
  /** The names that the work's changed files hold, a library's too. */
  used: Set<string>;
  hasNewParameters: boolean;
}

/** `values`: an input or an expected value is gone. `code`: other code is gone. `added`: only something is new. */
export type TestEdit = "none" | "follows" | "added" | "code" | "values";

const IMPORTS = ["import_statement", "import_from_statement", "import_declaration", "package_clause"];
const IDENTIFIERS = ["", "property_", "shorthand_property_", "field_", "type_"]
  .map((kind) => `${kind}identifier`)
  .concat("shorthand_property_identifier_pattern");
const PUNCTUATION = /^(?:[()[\]{},.:&\n]|:?=|=>|const|let|var|new|async|await|_)$/;
const LITERAL = /^(?:[a-z]{0,2}["`]|\.?\d|(?:true|false|null|nil|none|undefined)$)/i;
const NAME = /^[\p{L}_$][\p{L}\p{N}_$]*$/u;
/** An added token of these can turn a failing check into a passing one, whatever happened to the product. */
const CHANGES_OUTCOME = /^(?:[-+*/%!?]|\|\||\?\?|not|or|return|try|catch|except|continue|break)$/;

export async function readInterfaceChange(change: Change): Promise<InterfaceChange> {
  const code = await change.code();
  const paths = change.files.map(({ path }) => path).filter(isProductCode);
  const readNames = async (side: "before" | "after"): Promise<Set<string>> => {
    const tokens = await flatMapInTurn(paths, async (file) => readCode(file, await code[side].read(file)));
    return new Set(tokens.map(({ text }) => text).filter((text) => NAME.test(text) && !LITERAL.test(text)));
  };
  const [before, used] = [await readNames("before"), await readNames("after")];
  const gone = new Set([...before].filter((name) => !used.has(name)));
  const removed = await flatMapInTurn(paths, async (file) => listDefinitions(file, await code.before.read(file), gone));
  const defined = await flatMapInTurn(paths, async (file) => listDefinitions(file, await code.after.read(file), used));
  const earlier = await flatMapInTurn(paths, (file) => code.before.functions(file));
  return {
    used,
    defined: new Set(defined),
    removed: new Set(removed),
    added: new Set(defined.filter((name) => !before.has(name))),
    hasNewParameters: (await code.functions()).some(({ name, parameters }) =>
      earlier.some((old) => name !== "" && old.name === name && old.parameters.join() !== parameters.join()),
    ),
  };
}

/** Which of these names a file defines. A name that it only used, such as `RangeError`, cannot have been renamed. */
export function listDefinitions(file: string, text: string, names: ReadonlySet<string>): Promise<string[]> {
  const isDefined = (node: Node): boolean => {
    const { parent } = node;
    if (!parent) return false;
    if (node.type.startsWith("shorthand") || /parameters?$/.test(parent.type)) return true;
    if (/^(?:member_expression|attribute)$/.test(parent.type)) return isDefined(parent);
    const fields = parent.type.startsWith("assignment") ? ["left"] : ["name", "key", "alias", "property"];
    return fields.some((name) => parent.childrenForFieldName(name).some((child) => child.equals(node)));
  };
  return readSyntax(file, text, (root) =>
    root
      .descendantsOfType(IDENTIFIERS)
      .filter((node) => names.has(node.text) && isDefined(node) && !closest(node, IMPORTS))
      .map((node) => node.text),
  );
}

/** The tokens of a file, without its imports. Each line of a data file counts as one value. */
export async function readCode(file: string, text: string): Promise<Token[]> {
  if (!hasGrammar(file)) {
    return [...text.matchAll(/\S.*/g)].map(({ 0: line, index }) => ({
      text: `"${line.trim().replace(/,$/, "")}`,
      start: index,
    }));
  }
  return readSyntax(file, text, (root) => {
    const required = root.namedChildren.filter((node) =>
      /^(?:const|let|var)\b[^=]+=\s*require\([^)]*\)[\w.]*;?$/.test(node.text),
    );
    const imports = [...root.descendantsOfType(IMPORTS), ...required].map(toSpan);
    return readTokens(root, text, file.endsWith(".py")).code.filter(
      (token) => !imports.some((span) => holds(span, token)),
    );
  });
}

/** The tokens of one test, without its title. */
export function codeOfTest(tokens: readonly Token[], test: Declaration): Token[] {
  const own = tokens.filter((token) => holds(test, token));
  const title = own.findIndex(({ text }) => text.replace(/^["`]/, "") === test.written || text === test.name);
  return own.filter((_, index) => index !== title);
}

/** The tokens of a file's tables, hooks and helpers. The titles of groups are left out. */
export function codeOutsideTests(tokens: readonly Token[], declarations: readonly Declaration[]): Token[] {
  const tests = declarations.filter(({ isGroup }) => !isGroup);
  const titles = new Set(declarations.flatMap(({ isGroup, written }) => (isGroup ? [written, `"${written}`] : [])));
  return tokens.filter((token) => !titles.has(token.text) && !tests.some((test) => holds(test, token)));
}

export function classifyEdit(before: readonly Token[], after: readonly Token[], product: InterfaceChange): TestEdit {
  const [oldTexts, newTexts] = [before, after].map((tokens) =>
    tokens.map(({ text }) => text).filter((text) => text !== "\n"),
  ) as [string[], string[]];
  if (oldTexts.join("\0") === newTexts.join("\0")) return "none";
  // A failure message often names the function that it is about.
  const withoutRenames = (text: string): string =>
    /^["`].*%/.test(text)
      ? text.replace(/\w+/g, (word) => (product.removed.has(word) || product.added.has(word) ? "" : word))
      : text;
  const old = oldTexts.filter((text) => !PUNCTUATION.test(text) && !product.removed.has(text)).map(withoutRenames);
  const now = newTexts.filter((text) => !PUNCTUATION.test(text)).map(withoutRenames);

  const inserted = findInserted(old, now);
  if (!inserted) {
    const values = (texts: string[]): string[] => texts.filter((text) => LITERAL.test(text));
    return findInserted(values(old), values(now)) ? "code" : "values";
  }
  if (inserted.some((text) => CHANGES_OUTCOME.test(text))) return "code";
  const takesMore =
    product.hasNewParameters || inserted.some((text) => product.added.has(text) && product.removed.size === 0);
  // A library's function, such as `round` or `toLowerCase`, may build a new argument. Anywhere else it blunts a check.
  const isExplained = (text: string): boolean =>
    product.defined.has(text) || (takesMore && (LITERAL.test(text) || product.used.has(text) || old.includes(text)));
  return inserted.every(isExplained) ? "follows" : "added";
}

/** What `now` has besides all of `old` in its order. Undefined if it lacks some of that. */
function findInserted(old: readonly string[], now: readonly string[]): string[] | undefined {
  let matched = 0;
  const inserted = now.filter((text) => {
    if (text !== old[matched]) return true;
    matched++;
    return false;
  });
  return matched === old.length ? inserted : undefined;
}

function holds({ start, end }: Span, token: Token): boolean {
  return start <= token.start && token.start < end;
}
