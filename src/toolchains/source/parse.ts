import { findKotlinTests, readKotlinTokens } from "../java/find-kotlin-tests.ts";
import { readBaseClasses, readRecordedIds } from "../python/find-tests.ts";
import { NESTING } from "../result.ts";
import { ANY, type Declaration, type Declared, type Mark, type Row } from "./declarations.ts";
import { hasGrammar, type Node, readSyntax } from "./grammars.ts";
import { idsIn, readTargets } from "./ids.ts";
import { withHeirs } from "./inheritance.ts";
import { findDirectives, findMarkedTest } from "./marks.ts";
import { hasTestName, languageOf, toolchainOf } from "./paths.ts";
import { bisect, blankOut, digestCode, readTokens, type Tokens } from "./tokens.ts";

export interface TestFile {
  path: string;
  text: string;
  declarations: Declaration[];
  marks: Mark[];
  rows: Row[];
}

interface Source {
  path: string;
  text: string;
  tokens: Tokens;
  findLine(offset: number): number;
}

export async function parseTestFile(path: string, text: string): Promise<TestFile> {
  const language = languageOf(path) ?? "other";
  const source = { path, text, findLine: lineFinder(text) };
  if (path.endsWith(".kt")) {
    const tokens = readKotlinTokens(text);
    return assemble({ ...source, tokens }, findKotlinTests(text, tokens));
  }
  if (!hasGrammar(path)) return assemble({ ...source, tokens: readCommentLines(text) }, []);
  const findTests = await toolchainOf(path)?.loadReader?.();
  return readSyntax(path, text, (root) => {
    const tokens = readTokens(root, text, language === "python");
    const file = assemble({ ...source, tokens }, findTests?.(root) ?? []);
    if (language !== "python") return file;
    const marks = [...file.marks, ...findRecordedMarks(root, file.declarations)];
    return { ...file, marks: withHeirs(marks, file.declarations, readBaseClasses(root)) };
  });
}

function assemble(source: Source, found: Declared[]): TestFile {
  const declarations = nest(source, found);
  const code = blankOut(source.text, source.tokens.comments);
  const marks = findMarks(source, code, declarations);
  return { path: source.path, text: source.text, declarations, marks, rows: findRows(source, code, declarations) };
}

/** In a language without a grammar only whole lines count as comments: after code, a mark may be an operator. */
function readCommentLines(text: string): Tokens {
  const comments = [...text.matchAll(/^[ \t]*(?:\/\/|--|[#*%;]).*/gm)].map(({ 0: line, index }) => ({
    start: index,
    end: index + line.length,
  }));
  return { code: [], comments, strings: [], docstrings: [] };
}

/** Gives each declaration its full title and what its groups expect, and drops the groups that hold no test. */
function nest({ path, tokens, findLine }: Source, found: Declared[]): Declaration[] {
  const open: Declaration[] = [];
  const used = new Set<Declaration>();
  const all = found
    .sort((a, b) => a.start - b.start)
    .map(({ nameSpans, ...declared }) => {
      while ((open.at(-1)?.end ?? Infinity) <= declared.start) open.pop();
      const outer = open.at(-1)?.title ?? rustModulePath(path);
      const declaration: Declaration = {
        ...declared,
        expects: declared.expects ?? open.at(-1)?.expects,
        path,
        line: findLine(declared.start),
        endLine: findLine(declared.end - 1),
        title: (outer ? outer + NESTING : "") + declared.name.replace(/\s+/g, " ").trim(),
        digest: digestCode(tokens, declared, nameSpans),
      };
      open.push(declaration);
      if (!declared.isGroup || languageOf(path) === "script") for (const each of open) used.add(each);
      return declaration;
    });
  return all.filter((declaration) => used.has(declaration));
}

function findMarks({ path, text, tokens, findLine }: Source, code: string, declarations: Declaration[]): Mark[] {
  const holdsTests = hasTestName(path) || (languageOf(path) !== "rust" && declarations.some(({ isGroup }) => !isGroup));
  return findDirectives(text, tokens).flatMap(({ ids, explicit, start, loose }) => {
    const isDocstring = tokens.docstrings.some((span) => span.start <= start && start < span.end);
    const test = isDocstring
      ? declarations.findLast((each) => each.start < start && start < each.end)
      : findMarkedTest(start, { text, code }, declarations);
    if (!test && !(explicit && holdsTests)) return [];
    return ids.map((id) => ({ id, path, line: findLine(start), test, ...(loose && { loose }) }));
  });
}

/** A test that fails or is skipped before it calls `record_property` has no such property in the report. */
function findRecordedMarks(root: Node, declarations: readonly Declaration[]): Mark[] {
  return readRecordedIds(root).flatMap(({ text, start }) => {
    const test = declarations.findLast((each) => !each.isGroup && each.start < start && start < each.end);
    return test ? readTargets(text).map((id) => ({ id, path: test.path, line: test.line, test })) : [];
  });
}

function findRows({ path, tokens, findLine }: Source, code: string, declarations: readonly Declaration[]): Row[] {
  if (!declarations.some(({ name }) => name.includes(ANY)) && !code.includes("parametrize")) return [];
  const names = new Set(declarations.map(({ written }) => written));
  return tokens.strings
    .filter(({ text }) => !names.has(text) && !text.includes("\n") && idsIn(text).length > 0)
    .map(({ text, start }) => ({ text, path, line: findLine(start) }));
}

/** The module path that a Rust file's place gives its tests. */
function rustModulePath(file: string): string {
  const inner = /^(?:.*\/)?src\/(?:bin\/[^/]+\/|(?!bin\/))(.*)\.rs$|(?:^|\/)tests\/[^/]+\/(.*)\.rs$/.exec(file);
  return (inner?.[1] ?? inner?.[2] ?? "").replace(/^(lib|main)$|(^|\/)mod$/, "").replaceAll("/", NESTING);
}

function lineFinder(text: string): (offset: number) => number {
  const breaks = [...text.matchAll(/\n/g)].map(({ index }) => index);
  return (offset) => bisect(breaks, (each) => each >= offset) + 1;
}
