import { unique } from "../../base/collections.ts";
import { field, hasGrammar, type Node, readSyntax } from "../../toolchains/source/grammars.ts";
import type { ModuleCalls } from "../../toolchains/trace.ts";
import { shortDigest } from "./tree.ts";

/** A function's body, or a whole file. Lines count from 1. Its texts are digests, so that it can be stored. */
export interface Outline {
  /** Where its header starts, with any decorators, and where its body does. */
  line: number;
  bodyLine: number;
  endLine: number;
  text: string;
  /** The parts of its text that take effect even if it never runs. */
  effects: string;
  /** Its text before, between and after the bodies of `inner`. */
  gaps: string;
  inner: Outline[];
}

/** A function whose body changed. Its lines are those before the edit. */
export interface EditedFunction {
  /** The function, then each function around it. */
  scopes: Pick<Outline, "line" | "bodyLine" | "endLine">[];
  addedLines: number;
}

const FUNCTIONS = [
  "function_declaration",
  "function_expression",
  "generator_function",
  "generator_function_declaration",
  "arrow_function",
  "method_definition",
  "function_definition",
];
/** Compilers resolve imports and hoist mocks wherever they stand, and Node searches a file's text for its exports. */
const READ_BY_COMPILERS = /\b(?:import|vi|vitest|jest)\b[^;]*|\bexports\b.*|@jsx.*/g;

/** Undefined for a module that cannot be parsed. */
export async function outlineModule(file: string, text: string): Promise<Outline | undefined> {
  return hasGrammar(file) ? readSyntax(file, text, (root) => outline(root, text, file.endsWith(".py"))) : undefined;
}

/** Whether a trace shows that an edited function did not run. Nothing inside a function that did not run can have. */
export function isUnused({ scopes }: EditedFunction, { ran, idle }: ModuleCalls): boolean {
  return scopes.some(
    ({ line, bodyLine, endLine }) =>
      !ran.some((each) => line <= each && each <= endLine) &&
      (idle?.some((each) => line <= each && each <= bodyLine) ?? true),
  );
}

/** Where a line outside the edited functions stands after the edit. */
export function moveLine(line: number, edits: readonly EditedFunction[]): number {
  const above = edits.filter(({ scopes: [edited] }) => edited && edited.line < line && edited.endLine <= line);
  return above.reduce((moved, { addedLines }) => moved + addedLines, line);
}

/** The functions in which two versions differ. Undefined if they differ in anything but function bodies. */
export function findEditedFunctions(before: Outline, after: Outline): EditedFunction[] | undefined {
  if (before.gaps !== after.gaps) return undefined;
  const edits: EditedFunction[] = [];
  for (const [index, older] of before.inner.entries()) {
    const newer = after.inner[index] as Outline;
    if (older.text === newer.text) continue;
    if (older.effects !== newer.effects) return undefined;
    const { line, bodyLine, endLine } = older;
    const own = { scopes: [], addedLines: newer.endLine - newer.bodyLine - (endLine - bodyLine) };
    for (const { scopes, addedLines } of findEditedFunctions(older, newer) ?? [own]) {
      edits.push({ scopes: [...scopes, { line, bodyLine, endLine }], addedLines });
    }
  }
  return edits;
}

function outline(root: Node, text: string, isPython: boolean): Outline | undefined {
  // Runtimes end a line at these too, and the parser does not, so their line numbers would differ.
  if (root.hasError || /\r(?!\n)|[\u2028\u2029]/.test(text)) return undefined;
  const describeEffects = isPython ? describePythonEffects : scriptEffects(root);
  const bodies = root
    .descendantsOfType(FUNCTIONS)
    .flatMap((node) => field(node, "body") ?? [])
    .sort((a, b) => a.startIndex - b.startIndex || b.endIndex - a.endIndex);
  let next = 0;
  const readOutline = (body: Node, start: number, end: number): Outline => {
    const owner = body.parent?.parent?.type === "decorated_definition" ? body.parent.parent : body.parent;
    const [gaps, inner]: [string[], Outline[]] = [[], []];
    let position = start;
    for (let child = bodies[next]; child && child.startIndex < end; child = bodies[next]) {
      next++;
      gaps.push(text.slice(position, child.startIndex));
      inner.push(readOutline(child, child.startIndex, child.endIndex));
      position = child.endIndex;
    }
    return {
      line: (owner ?? body).startPosition.row + 1,
      bodyLine: body.startPosition.row + 1,
      endLine: body.endPosition.row + 1,
      text: shortDigest(text.slice(start, end)),
      effects: shortDigest(describeEffects(body)),
      gaps: shortDigest([...gaps, text.slice(position, end)]),
      inner,
    };
  };
  return readOutline(root, 0, text.length);
}

/** TypeScript drops an import that no code uses, and with it whatever that module does while it loads. */
function scriptEffects(root: Node): (body: Node) => string {
  const imports = root.namedChildren.filter(({ type }) => type === "import_statement");
  const names = new Set(imports.flatMap((each) => each.descendantsOfType("identifier")).map(({ text }) => text));
  return ({ text }) => {
    const used = (text.match(/[\p{ID_Continue}$]+/gu) ?? []).filter((word) => names.has(word));
    return JSON.stringify([unique(used).sort(), text.match(READ_BY_COMPILERS)]);
  };
}

/** A docstring is data, and the body of a generator does not start when the function is called. */
function describePythonEffects(body: Node): string {
  const first = body.namedChildren.find(({ type }) => type !== "comment")?.text ?? "";
  return JSON.stringify([/^[(\s]*[ruRU]?["']/.test(first) && first, body.text.match(/\byield\b/g)?.length]);
}
