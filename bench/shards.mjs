// The row on `done --shard`: a made-up project's tests and proofs in one job, and in four.
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { commit, once, write } from "./data.mjs";
import { compare, describeTime, run, scratch, timed, verdict } from "./tools.mjs";

const SHARDS = 4;
/** Seconds that each slow test file waits, as for a service. They differ, so that dividing by count would not do. */
const WAITS = [5, 1, 1, 1, 4, 1, 2, 1, 3, 1, 1, 1, 2, 1, 2, 1];
const NEW_FEATURES = 4;
const OBSERVER = fileURLToPath(new URL("observe.cjs", import.meta.url));

function feature(name, seconds) {
  return {
    [`src/${name}.js`]: "exports.price = (units) => {\n  return units * 2 + 1;\n};\n",
    [`test/${name}.test.js`]: `const assert = require("node:assert");
const { price } = require("../src/${name}.js");
const test = require("node:test");
test("${name} has a price", async () => {
  await new Promise((resolve) => setTimeout(resolve, ${seconds * 1000}));
  assert.strictEqual(price(3), 7);
});
`,
  };
}

function makeProject(root) {
  run(root, ["git", "init", "-q", "-b", "main"]);
  write(root, {
    ".gitignore": ".specscore\n",
    "verdict.yaml": { tests: { runner: "node", run: "node --test --test-concurrency=1" } },
    ...Object.assign({}, ...WAITS.map((seconds, index) => feature(`shop-${index + 10}`, seconds))),
  });
  commit(root, "Adopt verdict");
  run(root, ["git", "checkout", "-qb", "work"]);
  for (let index = 0; index < NEW_FEATURES; index++) write(root, feature(`new-${index}`, 0));
  commit(root, "Add features");
}

/** Each job has a clone of its own, with no cache, as in CI. */
function startJob(origin, flags, files = {}) {
  const root = fs.mkdtempSync(path.join(scratch, "job-"));
  run(scratch, ["git", "clone", "-q", origin, root]);
  write(root, files);
  const argv = verdict("done", "--since", "main", "--fresh", "--json", ...flags);
  const variables = { XDG_CACHE_HOME: `${root}-cache` };
  const time = timed(root, argv.toSpliced(1, 0, "--require", OBSERVER), { variables });
  const { programs } = JSON.parse(fs.readFileSync(path.join(root, ".git/observed.json"), "utf8"));
  return { ...time, root, programs, answer: JSON.parse(time.output) };
}

export function* shards() {
  const whole = startJob(once("shards", makeProject), []);
  commit(whole.root, "Keep the answer, with its times");
  run(whole.root, ["git", "branch", "main", "origin/main"]);
  const parts = Array.from({ length: SHARDS }, (_, index) =>
    startJob(whole.root, ["--shard", `${index + 1}/${SHARDS}`]),
  );
  const slowest = parts.reduce((a, b) => (b.wall > a.wall ? b : a));
  const graded = parts.reduce((sum, { answer }) => sum + answer.shard.graded, 0);
  yield compare(
    `Four shards, with ${graded} proofs: the slowest`,
    slowest,
    "one job",
    whole,
    "0.35×",
    0.35 * whole.wall,
  );

  const files = parts.map(({ root, answer: { shard } }) => [
    shard.path,
    fs.readFileSync(path.join(root, shard.path), "utf8"),
  ]);
  const united = startJob(whole.root, [], Object.fromEntries(files));
  const withoutReceipts = ({ answer: { receipts, since, changed, ...answer } }) => JSON.stringify(answer);
  const isSame = withoutReceipts(united) === withoutReceipts(whole);
  yield {
    work: "Four shards: uniting them",
    measured: `${describeTime(united)}; ${united.programs} commands; ${isSame ? "the same" : "another"} answer`,
    baseline: `one job: ${whole.programs} commands`,
    target: "runs nothing again",
    met: united.programs === 0 && isSame && graded === NEW_FEATURES,
  };
}
