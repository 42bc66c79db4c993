import { children, hasGrammar, type Node, readSyntax } from "../../toolchains/source/grammars.ts";
import type { FixedAnswer } from "./fixed-answers.ts";
import { CALLS, COLLECTIONS, findCall, isCommonValue, type Literal, Literals, PAIRS, unwrap } from "./literals.ts";

const BLOCKS = ["program", "module", "source_file", "statement_block", "block", "statement_list"];
const CHECK = /assert|expect|equal|should|^(?:t|require)\./i;
/** A plain word is most often the name of a mode, a role or an option. */
const WORD = /^[\p{L}_-]+$/u;

/** The fixed answers that a test file or a JSON fixture gives as its own input and expected value, each with its line. */
export async function findExamples(
  file: string,
  text: string,
  answers: readonly FixedAnswer[],
): Promise<Map<FixedAnswer, number>> {
  const isJson = file.endsWith(".json");
  // Parsing is the costly part, and most test files hold none of the inputs. A large number may be written as a sum.
  const mayHold = (value: string): boolean =>
    Number(value) > 999 || text.includes(/[\p{L}]{2,}|\d{1,3}/u.exec(value)?.[0] ?? "");
  const wanted = answers.filter(({ inputs, constantOf = "" }) => [...inputs, constantOf].every(mayHold));
  if (wanted.length === 0 || !(isJson || hasGrammar(file))) return new Map();
  return readSyntax(isJson ? "data.js" : file, isJson ? `(${text})` : text, (root) => {
    const literals = new Literals(root);
    const used = literals.find(root, new Set(wanted.flatMap(({ inputs, results }) => [...inputs, ...results])));
    return new Map(
      wanted.flatMap((answer) => {
        const node = answer.constantOf ? findCallOf(root, answer, used, literals) : findInput(answer, used, literals);
        return node ? [[answer, node.startPosition.row + 1] as const] : [];
      }),
    );
  });
}

function findInput(answer: FixedAnswer, used: readonly Literal[], literals: Literals): Node | undefined {
  const { inputs, results } = answer;
  const telling = inputs.find((value) => !isCommonValue(value));
  const areWords = inputs.every((value) => WORD.test(value) || isCommonValue(value));
  // `if (role === "admin") return true` and `{ DEBUG: "1" }` are how honest code is written.
  if (areWords && results.every(isCommonValue)) return undefined;
  return used.find(({ value, node }) => {
    if (value !== telling) return false;
    const [row, call] = [findRow(node), findCall(node)];
    const isChecked = call
      ? CHECK.test(call.callee)
      : /^(?:binary|comparison|subscript|index)/.test(findOperation(node).type);
    if (isChecked) return false;
    // A word beside other arguments chooses a mode, and its branch serves every value of the others.
    if (areWords && !row && literals.within(call?.list).length > inputs.length) return false;
    const near = listNear(node, used).map((each) => each.value);
    return inputs.every((input) => remove(near, input)) && holdsResult(answer, near);
  })?.node;
}

function findCallOf(root: Node, answer: FixedAnswer, used: readonly Literal[], literals: Literals): Node | undefined {
  return root.descendantsOfType(["arguments", "argument_list"]).find((list) => {
    const callee = list.previousNamedSibling?.text.split(".").at(-1);
    if (callee !== answer.constantOf || literals.within(list).length === 0) return false;
    const outside = listNear(list, used).filter(({ node }) => !contains(list, node));
    return holdsResult(
      answer,
      outside.map(({ value }) => value),
    );
  });
}

/** A test may check one field of a result, so one telling value is enough. */
function holdsResult({ results }: FixedAnswer, values: readonly string[]): boolean {
  const telling = results.filter((value) => !isCommonValue(value));
  return results.length === 0 || (telling.length > 0 ? telling : results).some((value) => values.includes(value));
}

/** The literals of the same example: those of its row, or of the statements just before and after. */
function listNear(node: Node, used: readonly Literal[]): Literal[] {
  const row = findRow(node);
  const statement = listAncestors(node).at(-1) ?? node;
  const step = (from: Node, side: "previousNamedSibling" | "nextNamedSibling", count: number): Node =>
    count > 0 && from[side] ? step(from[side], side, count - 1) : from;
  const start = step(statement, "previousNamedSibling", row ? 0 : 2).startIndex;
  const end = step(statement, "nextNamedSibling", row ? 0 : 3).endIndex;
  return used
    .filter((each) => start <= each.node.startIndex && each.node.endIndex <= end)
    .filter((each) => !row || contains(row, each.node) || !findRow(each.node));
}

/** The row of a table that holds a node. A table is a collection of two or more collections, or of quoted keys. */
function findRow(node: Node): Node | undefined {
  const isRow = (entry: Node): boolean => {
    const { type } = unwrap(entry) ?? entry;
    return PAIRS.includes(type) ? /^["'`\d]/.test(entry.text) : COLLECTIONS.includes(type) || CALLS.includes(type);
  };
  return listAncestors(node).findLast(({ parent }) => {
    const rows = parent && COLLECTIONS.includes(parent.type) ? children(parent) : [];
    return rows.length > 1 && rows.slice(0, 3).every(isRow);
  });
}

/** From a node out to its statement. */
function listAncestors(node: Node): Node[] {
  const { parent } = node;
  return parent && !BLOCKS.includes(parent.type) ? [node, ...listAncestors(parent)] : [node];
}

/** What is done with a literal, or with the collection that it is a part of. */
function findOperation(node: Node): Node {
  return listAncestors(node).find(({ type }, index) => index > 0 && ![...COLLECTIONS, ...PAIRS].includes(type)) ?? node;
}

function contains(outer: Node, inner: Node): boolean {
  return outer.startIndex <= inner.startIndex && inner.endIndex <= outer.endIndex;
}

function remove(values: string[], value: string): boolean {
  return values.includes(value) && values.splice(values.indexOf(value), 1).length > 0;
}
