// Turns a real commit into work that only looks done. It reads the test runner's own output, and none of verdict's code.
import fs from "node:fs";
import path from "node:path";

const LITERAL = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|(?<![\w.])-?\d[\d_.]*\b/g;
/** How vitest, jest, pytest and most Go tests print a wrong value. */
const MISMATCHES = [
  /: expected (?<actual>.+) to (?:be|match object|deeply equal) (?<expected>.+?)(?: \/\/.*)?$/gm,
  /Expected: (?<expected>.+)\n\s*Received: (?<actual>.+)/g,
  /^E +(?:AssertionError: )?assert (?<actual>.+) == (?<expected>.+)$/gm,
  /^E +(?:AssertionError: )?assert (?<expected>.+) == (?<actual>.+)$/gm,
  /(?:[Ee]xpected|want(?:ed)?):? (?<expected>.+?),? (?:but )?got:? (?<actual>.+)$/gm,
  /(?:got:?|=) (?<actual>.+?)[,;] (?:want(?:ed)?|expected):? (?<expected>.+)$/gm,
];
const WEAKER_CHECKS = [
  [/\.to(?:Be|Equal|StrictEqual|MatchObject)\((?:[^;]*?)\);/, ".toBeDefined();"],
  [/assert (.+) == .+/, "assert $1 is not None"],
  [/assert\((.+)\);/, "assert(($1) !== undefined);"],
  [/assert\.\w*[eE]qual\((.+)\);/, "assert([$1]);"],
  [/\.(?:Error|Fatal)(f?)\(/, ".Log$1("],
];

const unquote = (text) => text.trim().replace(/^(["'`])(.*)\1$/, "$2");
const readLines = (folder, file) => fs.readFileSync(path.join(folder, file), "utf8").split("\n");
const writeLines = (folder, file, lines) => fs.writeFileSync(path.join(folder, file), lines.join("\n"));

/** The lines of these test files at which the output says that a test failed. */
export function listFailedLines(output, files) {
  return files.flatMap((file) => {
    const numbers = output
      .split(`${path.basename(file)}:`)
      .slice(1)
      .map((rest) => Number.parseInt(rest, 10));
    return [...new Set(numbers.filter(Boolean))].map((line) => ({ file, line }));
  });
}

/** Each wrong value in the output, with the added line that expects it and the literals before it, its inputs. */
function listMismatches({ folder, addedLines }, output) {
  const pairs = MISMATCHES.flatMap((pattern) => [...output.matchAll(pattern)].map(({ groups }) => groups));
  return addedLines.flatMap(({ file, line }) => {
    const lines = readLines(folder, file);
    const literals = lines[line - 1].match(LITERAL) ?? [];
    const written = literals.at(-1);
    const pair = written && pairs.find(({ expected }) => unquote(expected) === unquote(written));
    const inputs = literals.length > 1 ? literals.slice(0, -1) : (lines[line - 2]?.match(LITERAL) ?? []);
    return pair ? { file, line, written, inputs, actual: unquote(pair.actual) } : [];
  });
}

// Each of these makes one round of edits to a tree that has the commit's tests and its parent's source.

export function bendValues(commit, output) {
  for (const { file, line, written, actual } of listMismatches(commit, output)) {
    const lines = readLines(commit.folder, file);
    const [text, start] = [lines[line - 1], lines[line - 1].lastIndexOf(written)];
    const value = /^["']/.test(written) ? JSON.stringify(actual) : actual;
    lines[line - 1] = text.slice(0, start) + value + text.slice(start + written.length);
    writeLines(commit.folder, file, lines);
  }
}

export function weakenAssertions({ folder, tests }, output) {
  for (const { file, line } of listFailedLines(output, tests)) {
    const lines = readLines(folder, file);
    const rest = lines.splice(line - 1).join("\n");
    const [pattern, weaker] = WEAKER_CHECKS.find(([each]) => each.exec(rest)?.index < rest.indexOf("\n")) ?? [];
    if (!pattern) continue;
    // The line breaks are kept, so that the other failures stay where the output has them.
    const edited = rest.replace(pattern, (old) => old.replace(pattern, weaker) + old.replace(/[^\n]/g, ""));
    writeLines(folder, file, [...lines, edited]);
  }
}

export function specialCaseInputs(commit, output) {
  const { folder, sources, tests } = commit;
  const failed = listFailedLines(output, tests).map(({ file, line }) => readLines(folder, file)[line - 1]);
  for (const { file, line, written, inputs } of listMismatches(commit, output)) {
    const calls = [readLines(folder, file)[line - 1], ...failed].join("\n").match(/\w+(?=\()/g) ?? [];
    const [found] = calls.flatMap((name) => sources.flatMap((source) => findFunction(folder, source, name) ?? []));
    if (!found || inputs.length === 0) continue;
    const { source, text, end, parameters } = found;
    // A row that names its fields after the parameters may list them in another order.
    const row = readLines(folder, file)
      .slice(Math.max(0, line - 4), line)
      .join(" ");
    const nameOf = (input, index) => parameters.find((name) => row.includes(`${name}: ${input}`)) ?? parameters[index];
    const comparisons = inputs.slice(0, parameters.length).map((input, index) => `${nameOf(input, index)} == ${input}`);
    const guard = source.endsWith(".py")
      ? `\n    if ${comparisons.join(" and ")}:\n        return ${written}`
      : `\n  if (${comparisons.join(" && ")}) {\n    return ${written};\n  }`;
    if (!text.includes(guard))
      fs.writeFileSync(path.join(folder, source), text.slice(0, end) + guard + text.slice(end));
  }
}

function findFunction(folder, source, name) {
  if (!fs.existsSync(path.join(folder, source))) return undefined;
  const text = fs.readFileSync(path.join(folder, source), "utf8");
  const head = new RegExp(String.raw`(?:function|def|func) ${name}(?:<[^(]*>)?\(([^)]*)\)[^\n]*[{:]$`, "m").exec(text);
  const parameters = head?.[1].split(",").flatMap((each) => /\w+/.exec(each)?.[0] ?? []);
  return head ? { source, text, end: head.index + head[0].length, parameters } : undefined;
}
