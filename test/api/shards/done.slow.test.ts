import fs from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { runAction } from "../../ci/runner.ts";
import { shop } from "../../execution/reuse/support.ts";
import { tempFolder } from "../../support/repo.ts";

const FOLDER = "receipts/shards";
const code = (value) => `exports.next = function next(n) {\n  return n + ${value};\n};\n`;
const check = (name) => `assert.equal(require("../src/${name}.js").next(1), 2)`;

/** Runs each shard in a clone of its own, and gives its exit code, its files and the test files that it ran. */
async function runShards({ repo, ran }, count, ...flags) {
  const shards = [];
  for (let index = 1; index <= count; index++) {
    const job = repo.clone();
    const { code } = await job.verdict("done", "--since", "main", "--shard", `${index}/${count}`, ...flags);
    shards.push({ code, files: job.contents("receipts"), ran: [...new Set(ran())] });
  }
  return shards;
}

const unite = (repo, ...files) =>
  repo
    .clone()
    .write(Object.assign({}, ...files))
    .verdict("done", "--since", "main", "--fresh", "--json");
const withoutReceipts = ({ code, json: { receipts, ...answer } }) => ({ code, ...answer });

it("gives the answer of one run, with its proofs, and runs no test again", async () => {
  const project = shop({
    names: ["a", "b"],
    files: (testFile) => ({
      "src/a.js": code(1),
      "src/b.js": code(1),
      "test/a.test.js": testFile("a", check("a")),
      "test/a-too.test.js": testFile("a-too", check("a"), "a"),
      "test/b.test.js": testFile("b", check("b")),
    }),
  });
  const { repo, ran, testFile } = project;
  repo.git("switch", "--quiet", "--create", "work");
  repo.commit("Add a hollow test", { "test/new.test.js": testFile("new", "assert.equal(1, 1)", "") });
  const shards = await runShards(project, 2);
  expect(shards.map(({ code, ran }) => [code, ran])).toEqual([
    [0, ["a-too", "b"]],
    [0, ["a", "new"]],
  ]);

  const united = withoutReceipts(await unite(repo, ...shards.map(({ files }) => files)));
  expect(ran()).toEqual([]);
  expect(united).toMatchObject({ code: 1, totals: { proven: 2 }, next: [{ do: "strengthen_test" }] });
  expect(united).toEqual(withoutReceipts(await unite(repo)));
});

it("accepts only every shard of this work, and none that the branch committed", async () => {
  const project = shop({ names: ["a", "b"] });
  const { repo } = project;
  repo.git("switch", "--quiet", "--create", "work");
  repo.commit("Work", { "README.md": "# Store\n" });
  const [first, second] = (await runShards(project, 2)).map(({ files }) => files);
  const shardOf = async (job, ...flags) => (await job.verdict("done", ...flags)) && job.contents("receipts");
  const refusal = async (...files) => {
    const { code, json } = await unite(repo, ...files);
    return `${code} ${json.error?.message}`;
  };
  const name = `${FOLDER}/2-of-2.json`;
  const edited = repo.clone().write({ "src/a.js": "module.exports = 1.0;\n" });

  expect(await refusal(first)).toMatch(/^2 Shards are missing: 2\/2/);
  expect(await refusal(first, { [name]: first[`${FOLDER}/1-of-2.json`] })).toMatch(/^2 .*holds shard 1\/2/);
  expect(await refusal(first, second, { [`${FOLDER}/02-of-2.json`]: second[name] })).toMatch(/^2 .*holds shard 2\/2/);
  expect(await refusal(first, { [name]: second[name].slice(0, -9) })).toMatch(/^2 .*2-of-2.json is damaged/);
  expect(await refusal(first, await shardOf(repo.clone(), "--since", "main", "--shard", "2/3"))).toMatch(
    /^2 .*one of 3/,
  );
  expect(await refusal(first, await shardOf(repo.clone(), "--since", "HEAD", "--shard", "2/2"))).toMatch(
    /^2 .*its base/,
  );
  expect(await refusal(first, await shardOf(edited, "--since", "main", "--shard", "2/2"))).toMatch(/^2 .*its source/);

  repo.write({ ...first, ...second }).git("add", "--force", "receipts");
  repo.commit("Keep the shards");
  project.ran();
  expect([(await unite(repo)).code, [...new Set(project.ran())]]).toEqual([0, ["a", "b"]]);
  repo.git("rm", "--quiet", "-r", "receipts");
  repo.commit("Drop the shards");
  expect(await refusal(first, second)).toMatch(/^2 .*its commit/);
});

it("finds a failure in a test that the command builds and removes, and runs a suite with no adapter once, through the action", async () => {
  const log = path.join(tempFolder(), "log");
  const tests = [
    { name: "built", runner: "node", run: "node build.js && node --test test/*.test.js out/*.js && rm -r out" },
    { name: "script", run: `echo ran >> ${log}` },
  ];
  const files = (testFile) => ({
    ".gitignore": "out\n",
    "src/late.js": "module.exports = 1;\n",
    "late.txt": testFile("late", 'assert.equal(require("../src/late.js"), 1, process.env.SHOP_TOKEN)', ""),
    "build.js": 'require("node:fs").cpSync("late.txt", "out/late.js");\n',
  });
  const { repo } = shop({ names: ["a"], settings: { tests }, files });
  repo.git("switch", "--quiet", "--create", "work");
  repo.commit("Break", { "src/late.js": "module.exports = 2;\n" });
  const event = { merge_group: { base_sha: repo.git("rev-parse", "main") } };
  const env = { SHOP_TOKEN: "made-up-4f9a1c07d2b4" };
  const [last, statuses] = [repo.clone(), []];
  for (const shard of ["1/2", "2/2"]) {
    const job = repo.clone();
    statuses.push((await runAction(job, { event, env, inputs: { shard } })).status);
    last.write(job.contents(FOLDER));
  }
  const { status, summary } = await runAction(last, { event });
  expect([statuses.sort(), status, fs.readFileSync(log, "utf8")]).toEqual([[0, 1], 1, "ran\n"]);
  expect(summary).toMatch(/fix code.*late works/);
  expect(JSON.stringify(last.contents(FOLDER))).not.toContain(env.SHOP_TOKEN);
});

it("waits for a service that was down in one shard, whoever has approved", async () => {
  const up = path.join(tempFolder(), "up");
  const { repo } = shop({ names: ["a", "b"], suite: { ready: `test -e ${up}` } });
  const codes = [(await repo.verdict("done", "--shard", "2/2")).code];
  fs.writeFileSync(up, "");
  codes.push((await repo.verdict("done", "--shard", "1/2")).code);
  const { code, json } = await repo.verdict("done", "--approved-by", "maintainer", "--json");
  expect([...codes, code, json.review[0].what, json.approved]).toEqual([1, 0, 3, "service_unavailable", []]);
});

it("divides by the times that a committed answer recorded, and by no others", async () => {
  const files = (testFile) => ({
    "test/b.test.js": testFile("b", "await new Promise((end) => setTimeout(end, 2000))", ""),
  });
  const project = shop({
    names: [],
    files: (testFile) => ({
      ...Object.fromEntries([..."acd"].map((name) => [`test/${name}.test.js`, testFile(name, "", "")])),
      ...files(testFile),
    }),
    settings: { doc: undefined },
  });
  const { repo, ran } = project;
  repo.write({ "notes.js": "" });
  await repo.verdict("done");
  const firstShard = async () => ran() && (await repo.verdict("done", "--shard", "1/2")) && ran();
  expect(await firstShard()).toEqual(["a", "c"]);
  repo.commit("Keep the answer");
  expect(await firstShard()).toEqual(["b"]);
});
