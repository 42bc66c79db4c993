// Rows for running only what a change can affect.
import fs from "node:fs";
import path from "node:path";
import { commit, once, remove, write } from "./data.mjs";
import { copy, ownSource, specs } from "./ledger.mjs";
import { installVitest, seededBreaks } from "./reuse-breaks.mjs";
import { amount, BARE_NODE, race, ratio, run, verdict } from "./tools.mjs";

const AREAS = Array.from({ length: 8 }, (_, index) => `area-${index}`);
const COMMITS = 30;

export function reuse() {
  return [unrelatedChange(), ...editedModule(), tracing(), ...replayCommits(), seededBreaks()];
}

export function unrelatedChange() {
  const cwd = copy(specs(), "specs-unrelated");
  let edits = 0;
  const before = () => commit(cwd, "Reword", { "README.md": `Edit ${edits++}\n` });
  const [stale, bare] = race(7, [{ cwd, before, argv: verdict("verify", "--stale") }, { argv: BARE_NODE }]);
  if (run(cwd, ["git", "log", "--oneline", "-1", "--", "receipts"]).includes("Reword")) throw new Error("A spec ran");
  return ratio("A change that no footprint holds: `verify --stale`, 700 criteria", stale, "`node -e 0`", bare, 8);
}

/** Eight specs, each with a module and a file of 20 tests. */
function vitestProject() {
  return once("reuse-vitest", (root) => {
    run(root, ["git", "init", "-q"]);
    write(root, { "package.json": { type: "module" } });
    installVitest(root);
    const numbers = Array.from({ length: 20 }, (_, index) => index + 1);
    for (const name of AREAS) {
      const tests = numbers.map((n) => `it("docs/${name}.md#ac-${n}", () => expect(scale(${n})).toBe(${2 * n}));\n`);
      write(root, {
        [`docs/${name}.md`]: `# ${name}\n\n## Acceptance Criteria\n\n${numbers.map((n) => `- AC-${n}: ${name} doubles ${n}.\n`).join("")}`,
        [`test/${name}.test.js`]: `import { expect, it } from "vitest";\nimport { scale } from "../src/${name}.js";\n${tests.join("")}`,
        [`src/${name}.js`]: ownSource(0),
      });
    }
    commit(root, "Build", {
      "src/shared.js": "export const twice = (n) => n * 2;\n",
      ".gitignore": "node_modules\n.specscore\n",
      "verdict.yaml": {
        checkout: { copy: ["node_modules"] },
        tests: { runner: "vitest", run: "node_modules/.bin/vitest run" },
        doc: { include: ["docs/*.md"] },
      },
    });
    run(root, verdict("verify", "--all"));
  });
}

export function editedModule() {
  const projects = [
    ["vitest, 160 criteria", vitestProject(), ["node_modules/.bin/vitest", "run"]],
    ["`node --test`, 700 criteria", copy(specs(), "specs-module"), [process.execPath, "--test"]],
  ];
  return projects.map(([name, cwd, runner]) => {
    const before = () => write(cwd, { "src/area-0.js": ownSource(Date.now()) });
    const [stale, alone] = race(5, [
      { cwd, before, argv: verdict("verify", "--stale") },
      { cwd, argv: [...runner, "test/area-0.test.js"] },
    ]);
    const row = ratio(`One edited module: \`verify --stale\`, ${name}`, stale, "the runner on its test file", alone);
    return { ...row, target: "at most 1.2× plus 0.5 s", met: stale <= 1.2 * alone + 500 };
  });
}

export function tracing() {
  const traced = vitestProject();
  const plain = copy(traced, "reuse-untraced");
  const settings = JSON.parse(fs.readFileSync(path.join(plain, "verdict.yaml")));
  write(plain, { "verdict.yaml": { ...settings, tests: { ...settings.tests, reuse: false } } });
  const argv = verdict("verify", "--all", "--fresh");
  run(plain, argv);
  const [withTrace, without] = race(3, [
    { cwd: traced, argv },
    { cwd: plain, argv },
  ]);
  return ratio(
    "Tracing and keeping results: `verify --all --fresh` under vitest",
    withTrace,
    "untraced",
    without,
    1.25,
  );
}

/**
 * BENCH_REPLAY names a throw-away clone in which `verdict done` has run the suite once. The files
 * of each recent commit of its origin are changed again, and `--dry-run` says which test files that would run.
 */
export function replayCommits() {
  const cwd = process.env.BENCH_REPLAY;
  if (!cwd) return [];
  if (run(cwd, ["git", "status", "--porcelain"])) throw new Error(`${cwd} has uncommitted work`);
  const [{ subject }] = JSON.parse(run(cwd, verdict("status", "--json"))).subjects;
  const forecast = () => {
    const dryRun = verdict("verify", subject, "--full", "--dry-run", "--json");
    const [suite] = JSON.parse(run(cwd, dryRun, { userEnvironment: true })).plans[0].tests;
    return { run: suite.run.filter(({ file }) => file).length, reused: suite.reused.length };
  };
  const unchanged = forecast();
  const total = unchanged.run + unchanged.reused;
  const commits = run(cwd, ["git", "rev-list", "--first-parent", `-${COMMITS}`, "origin/HEAD"]).split("\n");
  const shares = commits.map((sha) => {
    const changes = run(cwd, ["git", "diff", "--name-status", "--no-renames", `${sha}^`, sha]).split("\n");
    for (const change of changes.filter(Boolean)) changeAgain(cwd, ...change.split("\t"));
    const { reused } = forecast();
    run(cwd, ["git", "checkout", "-q", "."]);
    run(cwd, ["git", "clean", "-qfd"]);
    return (100 * (total - reused)) / total;
  });
  const mean = shares.reduce((sum, share) => sum + share, 0) / shares.length;
  const row = amount(`Share of ${total} test files rerun, mean of ${COMMITS} real commits`, Math.round(mean), "%", 35);
  const all = shares.filter((share) => share === 100).length;
  return [{ ...row, baseline: `${unchanged.run} files always run; ${all} commits rerun all` }];
}

/** What a commit added is removed again, which changes the same paths and listings. */
function changeAgain(cwd, status, file) {
  if (!fs.existsSync(path.join(cwd, file))) write(cwd, { [file]: "" });
  else if (status === "M") fs.appendFileSync(path.join(cwd, file), "\n");
  else remove(cwd, file);
}
