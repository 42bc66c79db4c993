import path from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import type { Node, Parser } from "web-tree-sitter";
import { once, remember } from "../../base/collections.ts";
import { toolchainOf } from "./paths.ts";

export type { Node };

const parsers = new Map<string, Promise<Parser>>();

const loadRuntime = once(async () => {
  const runtime = await import("web-tree-sitter");
  await runtime.Parser.init({ locateFile: () => findWasm("web-tree-sitter", "web-tree-sitter.wasm") });
  return runtime;
});

export function hasGrammar(file: string): boolean {
  return grammarOf(file) !== undefined;
}

function grammarOf(file: string): string | undefined {
  return toolchainOf(file)?.extensions[path.extname(file)];
}

/** Parses a file for `read`. The tree is freed afterwards, so the result must hold no node. Offsets are UTF-16. */
export async function readSyntax<T>(file: string, text: string, read: (root: Node) => T): Promise<T> {
  const grammar = grammarOf(file);
  if (!grammar) throw new Error(`There is no grammar for ${file}.`);
  return readSyntaxAs(grammar, text, read);
}

export async function readSyntaxAs<T>(grammar: string, text: string, read: (root: Node) => T): Promise<T> {
  const parser = await remember(parsers, grammar, () => loadParser(grammar));
  // Files are parsed while tests run, and a runner blocks if nobody reads what it prints.
  await nextTurn();
  const tree = parser.parse(grammar.startsWith("t") ? hideTableTypes(text) : text);
  if (!tree) throw new Error(`The ${grammar} parser gave up.`);
  try {
    return read(tree.rootNode);
  } finally {
    tree.delete();
  }
}

/** A node's named children, without the comments among them. */
export function children(node: Node | null | undefined): Node[] {
  return node?.namedChildren.filter((child) => !child.type.endsWith("comment")) ?? [];
}

export function field(node: Node | null | undefined, name: string): Node | undefined {
  return node?.childForFieldName(name) ?? undefined;
}

/** The nearest node above this one that has one of these types. */
export function closest(node: Node, types: readonly string[]): Node | undefined {
  let outer = node.parent;
  while (outer && !types.includes(outer.type)) outer = outer.parent;
  return outer ?? undefined;
}

async function loadParser(grammar: string): Promise<Parser> {
  const { Language, Parser } = await loadRuntime();
  const { setFlagsFromString } = await import("node:v8");
  // V8 would spend seconds optimising the shell's huge lexer, to read one line. A module keeps the budget it loads with.
  if (grammar === "bash") setFlagsFromString("--wasm-tiering-budget=2000000000");
  const language = await Language.load(findWasm("@vscode/tree-sitter-wasm/wasm", `tree-sitter-${grammar}.wasm`));
  if (grammar === "bash") setFlagsFromString("--wasm-tiering-budget=1800000");
  return new Parser().setLanguage(language);
}

/** The build copies these files beside the bundle. Unbundled source finds them in their packages. */
function findWasm(folder: string, name: string): string {
  const isBundled = !import.meta.url.endsWith(".ts");
  const relative = isBundled ? `grammars/${name}` : `../../../node_modules/${folder}/${name}`;
  return path.join(path.dirname(fileURLToPath(import.meta.url)), relative);
}

/** TypeScript's grammar takes the type arguments of a tagged template for two comparisons. */
function hideTableTypes(text: string): string {
  return text.replace(/(?<=\.each)<[^`()]{1,1000}>(?=`)/g, (types) => types.replace(/[^\n]/g, " "));
}
