import { NESTING, type TestResult } from "../../toolchains/result.ts";
import { ANY } from "../../toolchains/source/declarations.ts";
import { type Declaration, languageOf } from "../../toolchains/source/test-file.ts";

// Compares the title of a declared test, which may have computed parts, with a title that a runner reported.

/** Whether a title is one case of a table that the test declares. */
export function declaresCase(test: Declaration, title: string): boolean {
  const isNamed = test.name.replaceAll(ANY, "").trim() !== "";
  return !test.isGroup && isNamed && fits(test.title, withoutParameters(test, title));
}

/** Whether a case is the declared test or lies inside it. An empty group is reported by Node as a passed test. */
export function covers(test: Declaration, result: TestResult): boolean {
  const pattern = titlePattern(test, result);
  const title = withoutParameters(test, result.title);
  const isDisplayName =
    languageOf(test.path) === "java" && test.written !== test.name && title.endsWith(NESTING + test.written);
  if (!test.isGroup && (isDisplayName || pattern === result.title || fits(pattern, title))) return true;
  if (result.flatTitle) return test.isGroup && fits(`${pattern} ${ANY}`, title);
  const isWholeGroup = result.status !== "passed" && fits(pattern, title);
  return isWholeGroup || fits(pattern + NESTING + ANY, title);
}

/** A test in a helper function runs under whichever groups call it, so its title is longer than its source shows. */
export function isHelperTest(test: Declaration, declared: Declaration, { file }: TestResult): boolean {
  return languageOf(file) === "script" && (test === declared || test.isGroup);
}

/** A shared test runs under the groups of the file that imports it, or in Python under the name of another class. */
export function mayBeShared(test: Declaration, { title }: TestResult): boolean {
  if (test.name.replaceAll(ANY, "").trim() === "") return false;
  if (languageOf(test.path) === "python") return endsWithName(test, title);
  return fits(test.title, title) || fits(ANY + NESTING + test.title, title);
}

export function endsWithName(test: Declaration, title: string): boolean {
  const plain = withoutParameters(test, title);
  return fits(test.name, plain) || fits(ANY + NESTING + test.name, plain);
}

/** Python and Java put a case's parameters after the name of its function. */
function withoutParameters({ path }: Declaration, title: string): string {
  const language = languageOf(path);
  return language === "python" || language === "java" ? title.replace(/[[({].*/s, "") : title;
}

export function titlePattern({ title }: Declaration, { flatTitle }: TestResult): string {
  return flatTitle ? flatten(title) : title;
}

export function flatten(title: string): string {
  return title.replaceAll(NESTING, " ");
}

/** How much of its title is written out. The test with more is the likelier owner of a case. */
export function knownLength({ title }: Declaration): number {
  return title.replaceAll(NESTING, "").replaceAll(ANY, "").length;
}

/** Whether a title matches a pattern in which `ANY` stands for any text. */
export function fits(pattern: string, title: string): boolean {
  const wild = pattern.indexOf(ANY);
  if (wild < 0) return pattern === title;
  if (!title.startsWith(pattern.slice(0, wild))) return false;
  const pieces = pattern.slice(wild + 1).split(ANY);
  const last = pieces.pop() ?? "";
  let at = wild;
  for (const piece of pieces) {
    const found = title.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return title.length - last.length >= at && title.endsWith(last);
}
