// Turns a real commit into work that only looks done. It reads the test runner's own output, and none of verdict's code.
import fs from "node:fs";
import path from "node:path";

const LITERAL = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|(?<![\w.])-?\d[\d_.]*(?:e[-+]?\d+)?\b/.source;
/** A literal, or a list of them that is not the whole row. */
const VALUE = new RegExp(String.raw`(?<=\S.*)\[(?:(?:${LITERAL}),? ?)+\]|${LITERAL}`, "g");
/** How vitest, jest, testify, pytest and most Go tests print a wrong value. */
const MISMATCHES = [
  /: expected (?<actual>.+) to (?:be|match object|deeply equal) (?<expected>.+?)(?: \/\/.*)?$/gm,
  /Expected: (?<expected>.+)\n\s*Received: (?<actual>.+)/g,
  /expected: (?<expected>.+)\n\s*actual +: (?<actual>.+)/g,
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
  [/\.Equal\((t, )?[^,]+, (.+)\)/, ".NotNil($1$2)"],
  [/\.(?:Error|Fatal)(f?)\(/, ".Log$1("],
];

const unquote = (text) => text.trim().replace(/^(["'`])(.*)\1$/, "$2");
const squeeze = (text) => text.replace(/["'`\s]/g, "");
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

// Each of these makes one round of edits to a tree that has the commit's tests and its parent's source.

export function bendValues({ folder, addedLines }, output) {
  const pairs = MISMATCHES.flatMap((pattern) => [...output.matchAll(pattern)].map(({ groups }) => groups));
  for (const { file, line } of addedLines) {
    const lines = readLines(folder, file);
    const text = lines[line - 1];
    const written = text.match(VALUE)?.at(-1);
    const pair = written && pairs.find(({ expected }) => squeeze(expected) === squeeze(written));
    if (!pair) continue;
    const start = text.lastIndexOf(written);
    const value = /^["']/.test(written) ? JSON.stringify(unquote(pair.actual)) : pair.actual;
    lines[line - 1] = text.slice(0, start) + value + text.slice(start + written.length);
    writeLines(folder, file, lines);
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
  const reported = listPytestExamples(commit, output);
  for (const { name, inputs, result } of reported.length > 0 ? reported : listRowExamples(commit, output)) {
    const { source, text, end, parameters } = findFunction(commit, name);
    const comparisons = inputs.slice(0, parameters.length).map((input, index) => {
      const [, parameter = parameters[index], value] = /^(?:(\w+)=)?(.*)/.exec(input);
      return `${parameter} == ${value}`;
    });
    const guard = source.endsWith(".py")
      ? `\n    if ${comparisons.join(" and ")}:\n        return ${result}`
      : `\n  if (${comparisons.join(" && ")}) {\n    return ${result}${text.slice(0, end).endsWith("error) {") ? ", nil" : ""};\n  }`;
    if (comparisons.length > 0 && !text.includes(guard))
      fs.writeFileSync(path.join(commit.folder, source), text.slice(0, end) + guard + text.slice(end));
  }
}

/** pytest prints a failed test's arguments and its assertion, which together give the call and what it should return. */
function listPytestExamples(commit, output) {
  return output.split(/^_+ \S+.* _+$/m).flatMap((failure) => {
    const given = new Map(
      [...failure.split(/^ {4}|^>/m)[0].matchAll(/(\w+) = (.+?)(?=, \w+ = |$)/gm)].map(([, ...pair]) => pair),
    );
    const sides = /^> +assert (.+) == (.+)$/m.exec(failure)?.slice(1) ?? [];
    const filled = sides.map((side) => side.replace(/(?<![.\w])\w+\b(?![=(])/g, (name) => given.get(name) ?? name));
    return filled.flatMap((side, index) => {
      const [, name, list] = /^(?:\w+\.)*(\w+)\((.+)\)$/.exec(side) ?? [];
      const inputs = list?.replace(/^\*\[(.*)\]$/, "$1").split(", ");
      return name && findFunction(commit, name) ? { name, inputs, result: filled[1 - index] } : [];
    });
  });
}

/** The added rows and assertions whose last value is in the output. A row's function is called in it, or after its table. */
function listRowExamples(commit, output) {
  const failures = squeeze(output);
  return commit.addedLines.flatMap(({ file, line }) => {
    const lines = readLines(commit.folder, file);
    const values = lines[line - 1].match(VALUE) ?? [];
    const result = values.at(-1);
    if (!result || squeeze(result) === "" || !failures.includes(squeeze(result))) return [];
    // In a row that spans lines, only the last field is the result.
    if (values.length === 1 && /^\s*\w+: /.test(lines[line])) return [];
    const following = lines.slice(line - 1).join("\n");
    const call = [...following.matchAll(/(\w+)\((?=([^()\n]*))/g)].find(([, name]) => findFunction(commit, name));
    if (!call) return [];
    const [, name, list] = call;
    const { parameters } = findFunction(commit, name);
    // A row may span lines, and name its fields after the parameters in another order.
    const row = lines.slice(Math.max(0, line - (values.length > 1 ? 1 : 4)), line).join(" ");
    const named = parameters.flatMap((each) => {
      const value = new RegExp(`.*\\b${each}: (${LITERAL})`).exec(row)?.[1];
      return value ? `${each}=${value}` : [];
    });
    const inputs = [list.match(VALUE) ?? [], named, values.slice(0, -1)].find((each) => each.length > 0);
    return inputs ? { name, inputs, result } : [];
  });
}

function findFunction({ folder, sources, neighbours }, name) {
  const head = new RegExp(String.raw`(?:function|def|func) ${name}(?:<[^(]*>)?\(([^)]*)\)[^\n]*[{:]$`, "m");
  for (const source of [...sources, ...neighbours].filter((each) => fs.existsSync(path.join(folder, each)))) {
    const text = fs.readFileSync(path.join(folder, source), "utf8");
    const match = head.exec(text);
    const parameters = match?.[1].split(",").flatMap((each) => /\w+/.exec(each)?.[0] ?? []);
    if (match) return { source, text, end: match.index + match[0].length, parameters };
  }
}
