import { describe, expect, it } from "vitest";
import { startVerdict, tempRepo, until } from "../../support/repo.ts";
import { specText } from "../proof/support.ts";
import { canaries, lacksSandbox, mockServer, withoutNamespaces } from "./support.ts";

function resetRepo(folder) {
  return tempRepo({
    "spec.md": specText(["`node scripts/reset-db.js` exits 0", "`node --version` exits 0"]),
    "verdict.yaml": { version: 1, doc: { include: ["spec.md"] } },
    "scripts/reset-db.js": `require("node:fs").rmSync(${JSON.stringify(`${folder}/database`)}, { force: true });\n`,
  });
}

const MACHINES = [
  { name: "in a sandbox", skip: lacksSandbox, env: () => ({}), verdict: "pass" },
  { name: "with no sandbox", skip: process.platform !== "linux", env: withoutNamespaces, verdict: "unmapped" },
];

describe.for(MACHINES)("the command of an unclaimed criterion, $name", ({ skip, env, verdict }) => {
  it.skipIf(skip)("destroys nothing under done or the stop hook, until it is claimed", async () => {
    const { folder, lost } = canaries(["database"]);
    const repo = resetRepo(folder);
    repo.env = env();
    const hook = (action) =>
      startVerdict(["hook", action], {
        cwd: repo.root,
        env: repo.env,
        input: JSON.stringify({ session_id: "s", cwd: repo.root }),
      }).done;
    await hook("start");
    repo.write({ "README.md": "# Shop\n" });
    expect(JSON.parse((await hook("stop")).stdout).decision).toBeUndefined();
    const { code, json } = await repo.verdict("done", "--json");
    expect([code, json.receipts[0].criteria[0].verdict]).toEqual([0, verdict]);
    expect(json.doubts.some(({ why }) => why.includes("Its command was not run"))).toBe(verdict === "unmapped");

    // A command that fails is also run on the base.
    repo.write({ "scripts/reset-db.js": `${repo.read("scripts/reset-db.js")}process.exit(1);\n` });
    expect((await repo.verdict("done")).code).toBe(verdict === "pass" ? 1 : 0);
    expect(lost()).toEqual([]);

    expect((await repo.verdict("done", "spec.md#ac-1")).code).toBe(1);
    expect(lost()).toEqual(["database"]);
  });

  it.skipIf(skip)("destroys nothing when the daemon follows a commit, until a commit claims it", async () => {
    const { folder, lost } = canaries(["database"]);
    const repo = resetRepo(folder);
    repo.env = env();
    await repo.watch();
    const verdictsAfter = async (message) => {
      const count = repo.events("verify.completed").length;
      repo.commit(message, { "README.md": message });
      await until(() => repo.events("verify.completed").length > count, "a verdict");
      return repo
        .receipts()
        .at(-1)
        .criteria.map((criterion) => criterion.verdict);
    };
    expect(await verdictsAfter("Check the version\n\nVerifies: spec.md#ac-2")).toEqual([verdict, "pass"]);
    expect(lost()).toEqual([]);
    expect((await verdictsAfter("Reset the database\n\nVerifies: spec.md#ac-1"))[0]).toBe("pass");
    expect(lost()).toEqual(["database"]);
  });
});

it.skipIf(lacksSandbox)("a command that only the sandbox fails is left open, and one that broke is not", async () => {
  const { port, requests } = await mockServer();
  const repo = tempRepo({
    "spec.md": specText(["`node ping.js` exits 0", "`node lint.js` exits 0"]),
    "verdict.yaml": { version: 1, doc: { include: ["spec.md"] } },
    "ping.js": `fetch("http://127.0.0.1:${port}");\n`,
    "lint.js": "",
  });
  const done = async (files) => {
    const { code, json } = await repo.write(files).verdict("done", "--json");
    return [code, json.receipts[0].criteria.map(({ verdict }) => verdict), json.next.map((step) => step.criterion)];
  };
  const broken = { "lint.js": "process.exit(1);\n" };
  expect(await done(broken)).toEqual([1, ["unmapped", "unmapped"], ["spec.md#ac-2"]]);
  expect(await done({ "lint.js": "\n" })).toEqual([0, ["unmapped", "pass"], []]);
  expect(await done(broken)).toEqual([1, ["unmapped", "fail"], ["spec.md#ac-2"]]);
  expect(requests).toEqual([]);
});

it("work that opens the sandbox waits for a person", async () => {
  const repo = tempRepo({ "verdict.yaml": { version: 1 } });
  repo.write({ "verdict.yaml": { version: 1, proof: { services: [5432] } } });
  expect((await repo.verdict("done")).code).toBe(3);
});

it.skipIf(process.platform !== "linux")("init says how to get a sandbox where there is none", async () => {
  const repo = tempRepo({ "README.md": "# Shop\n" });
  repo.env = withoutNamespaces();
  const { stdout } = await repo.verdict("init");
  expect(stdout).toMatch(/No sandbox works here.*user namespaces/s);
  expect(stdout).not.toContain("VERDICT_SANDBOX");
});
