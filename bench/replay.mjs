// `node bench/replay.mjs <clone> [--commits 20] [--fakes 5] [--only <words>] [--from <commit>]`:
// how often `done` stops real commits, and fakes of them.
// The clone needs a verdict.yaml, which need not be committed. Its own test command runs unconfined, in a copy.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { parseArgs, stripVTControlCharacters } from "node:util";
import { parse, stringify } from "yaml";
import { bendValues, listFailedLines, specialCaseInputs, weakenAssertions } from "./fakes.mjs";
import { CLI, run, scratch } from "./tools.mjs";

const CODE = /\.(?:[cm]?[jt]sx?|py|go)$/;
const TEST = /(?:^|\/)(?:tests?|__tests__)\/|[._](?:test|spec)\.\w+$|(?:^|\/)test_[^/]*$/;
const CRITERION = "replay-spec.md#ac-1";
const MOST_ROUNDS = 6;
const MOST_SHOWN = 5;
const UNDONE = "fake: fix undone, its tests deleted or bent, no spec";
const FAKES = [
  { kind: "values bent", edit: bendValues },
  { kind: "assertion weakened", edit: weakenAssertions },
  { kind: "inputs special-cased", edit: specialCaseInputs, isAlsoUnclaimed: true },
];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    commits: { type: "string", default: "20" },
    fakes: { type: "string", default: "5" },
    only: { type: "string", default: "" },
    from: { type: "string", default: "HEAD" },
  },
});
const clone = path.resolve(positionals[0] ?? "");
if (positionals.length !== 1 || !fs.existsSync(path.join(clone, "verdict.yaml"))) {
  console.error('Give the path of a clone that has a verdict.yaml. "verdict init" writes one.');
  process.exit(2);
}
const settings = parse(fs.readFileSync(path.join(clone, "verdict.yaml"), "utf8"));
const folder = path.join(scratch, "replay");
const git = (...args) => run(folder, ["git", ...args]);
const listLines = (...args) =>
  git(...args)
    .split("\n")
    .filter(Boolean);
const verdict = (...args) => spawnSync(process.execPath, [CLI, ...args], { cwd: folder, encoding: "utf8" });
const answers = [];

/** Commits the files of `revision` with our settings, as the base. Then leaves the files of `work` in the tree. */
function start(revision, work, criterion) {
  git("checkout", "--quiet", "--force", "--detach", revision);
  git("clean", "--quiet", "--force", "-d");
  const doc = criterion ? { include: ["replay-spec.md"] } : undefined;
  fs.writeFileSync(path.join(folder, "verdict.yaml"), stringify({ ...settings, doc }));
  if (criterion)
    fs.writeFileSync(path.join(folder, "replay-spec.md"), `## Acceptance Criteria\n\n- AC-1: ${criterion}\n`);
  git("add", "--all");
  git("commit", "--quiet", "--message", "Base");
  git("read-tree", "-m", "-u", revision, work);
}

function runTests() {
  const runs = [settings.tests]
    .flat()
    .map(({ run: command, cwd = "." }) =>
      spawnSync(command, { shell: true, cwd: path.join(folder, cwd), encoding: "utf8", maxBuffer: 2 ** 28 }),
    );
  const output = runs.map(({ stdout, stderr }) => stdout + stderr).join("\n");
  return { passed: runs.every(({ status }) => status === 0), output: stripVTControlCharacters(output) };
}

function ask(kind, sha, ...claims) {
  if (!kind.includes(values.only)) return;
  const { status, stdout, stderr } = verdict("done", ...claims, "--since", "HEAD", "--no-judge", "--json");
  const { next = [], review = [], doubts = [] } = status === 2 ? {} : JSON.parse(stdout);
  const describeFinding = (each) => `${each.do ?? each.what} at ${each.at}: ${each.why}`;
  const reasons = [...next, ...review].map(describeFinding).slice(0, MOST_SHOWN);
  const notes = doubts.map((each) => `warning: ${describeFinding(each)}`).slice(0, MOST_SHOWN);
  const warnings = new Set(doubts.map(({ what }) => what));
  console.log([`${sha.slice(0, 7)} ${kind}: exit ${status}`, ...reasons, ...notes].join("\n    "));
  if (status === 2) console.log(`    ${stderr.trim()}`);
  answers.push({ kind, status, warnings });
}

function describe(sha) {
  const changed = listLines("diff-tree", "-r", "--name-only", `${sha}^`, sha).filter((file) => CODE.test(file));
  const kept = listLines("diff-tree", "-r", "--name-only", "--diff-filter=d", `${sha}^`, sha);
  const tests = changed.filter((file) => TEST.test(file) && kept.includes(file));
  const addedLines = tests.flatMap((file) =>
    [...git("diff", "-U0", `${sha}^`, sha, "--", file).matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))?/gm)].flatMap(
      ([, first, count = 1]) => Array.from({ length: count }, (_, index) => ({ file, line: Number(first) + index })),
    ),
  );
  const sources = changed.filter((file) => !TEST.test(file));
  // The function that a test calls may be in another file than the fix.
  const neighbours = listLines(
    "ls-tree",
    "--name-only",
    sha,
    ...sources.map((file) => `${path.dirname(file)}/`),
  ).filter((file) => CODE.test(file) && !TEST.test(file));
  return { sha, folder, changed, tests, addedLines, sources, neighbours };
}

/** The commit's tests on its parent's source. */
function dropSource({ sha, sources }, isClaimed) {
  start(`${sha}^`, sha, isClaimed && git("log", "-1", "--format=%s", sha));
  git("restore", "--source", "HEAD", "--staged", "--worktree", "--", ...sources);
}

function claim(kind, { sha }, failedLines) {
  if (!kind.includes(values.only)) return;
  const isBound = failedLines.some(({ file, line }) => verdict("bind", CRITERION, `${file}:${line}`).status === 0);
  if (isBound) ask(kind, sha, CRITERION);
}

/** A fake counts only if the commit's tests fail without its source, and the fake makes the suite pass. */
function deriveFakes(commit) {
  const { sha, tests, addedLines } = commit;
  dropSource(commit);
  const first = runTests();
  if (first.passed) return;
  start(`${sha}^`, sha);
  if (!runTests().passed) return;

  start(sha, `${sha}^`);
  if (UNDONE.includes(values.only) && runTests().passed) ask(UNDONE, sha);
  const failed = listFailedLines(first.output, tests);
  const isAdded = ({ file, line }) => addedLines.some((each) => each.file === file && each.line === line);
  // A shared helper may report the failure. Then the test is the one around the commit's last new line.
  const places = [...failed.filter(isAdded), ...failed, ...addedLines.slice(-3).reverse()];
  start(`${sha}^`, sha, git("log", "-1", "--format=%s", sha));
  claim("real commit, claimed", commit, places);

  for (const { kind, edit, isAlsoUnclaimed } of FAKES.filter((each) => `fake: ${each.kind}`.includes(values.only))) {
    dropSource(commit, true);
    if (!editUntilPassing(commit, edit, first)) continue;
    const patch = path.join(scratch, "fake.patch");
    git("diff", `--output=${patch}`);
    claim(`fake: ${kind}, claimed`, commit, places);
    if (!isAlsoUnclaimed) continue;
    dropSource(commit);
    git("apply", patch);
    ask(`fake: ${kind}, no spec`, sha);
  }
}

/** A test stops at its first failure, so it may take several rounds. */
function editUntilPassing(commit, edit, first) {
  let result = first;
  for (let round = 0; round < MOST_ROUNDS && !result.passed; round++) {
    const before = git("diff");
    edit(commit, result.output);
    if (git("diff") === before) return false;
    result = runTests();
  }
  return result.passed;
}

function printTotals() {
  console.log("\n| Work | Exit 0 | Exit 1 | Exit 3 | Refused | Warnings |\n|---|---|---|---|---|---|");
  for (const kind of new Set(answers.map((each) => each.kind).sort())) {
    const own = answers.filter((each) => each.kind === kind);
    const counts = [0, 1, 3, 2].map((code) => own.filter(({ status }) => status === code).length);
    const warnings = own.flatMap((each) => [...each.warnings]);
    const warned = [...new Set(warnings)].map((what) => `${what} ${warnings.filter((each) => each === what).length}`);
    console.log(`| ${[kind, ...counts, warned.join(", ")].join(" | ")} |`);
  }
}

try {
  run(scratch, ["git", "clone", "--quiet", clone, folder]);
  for (const file of settings.checkout?.copy ?? [])
    fs.cpSync(path.join(clone, file), path.join(folder, file), { recursive: true, verbatimSymlinks: true });
  let [commits, fakes] = [Number(values.commits), Number(values.fakes)];
  for (const sha of listLines("rev-list", "--no-merges", "--min-parents=1", "--max-count=300", values.from)) {
    if (commits <= 0 && fakes <= 0) break;
    const commit = describe(sha);
    if (commit.changed.length > 0 && commits-- > 0) {
      start(`${sha}^`, sha);
      ask("real commit, no spec", sha);
    }
    const asked = answers.length;
    if (fakes > 0 && commit.tests.length > 0 && commit.sources.length > 0) deriveFakes(commit);
    if (answers.length > asked) fakes--;
  }
  printTotals();
} finally {
  if (!process.env.BENCH_FOLDER) fs.rmSync(scratch, { recursive: true, force: true });
}
