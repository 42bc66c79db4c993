import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { HookState } from "../../../src/hosts/hooks/state.ts";
import { Repository } from "../../../src/repo/git/repository.ts";
import { CLI, TestRepo, tempFolder, until } from "../../support/repo.ts";
import { agent, BROKEN_SHIP, blocked, SHIP, SPEC, shop, TAX, TAX_TEST, told } from "./shop.ts";

const REGRESSION = /Fix the code: spec.md#ac-1/;

it("checks the next stop once a hanging test is gone", async () => {
  const started = path.join(tempFolder(), "started");
  const run = `if [ -e hang ]; then touch ${started}; sleep 300; fi; grep -q '>=' src/ship.js`;
  const repo = shop({ "test/ship.test.js": null, "verdict.yaml": { tests: { run } } });
  const { start, stop } = agent(repo);
  await start();
  repo.write({ hang: "" });
  expect(await stop({}, "--deadline", "1s")).toEqual(told(/nothing was verified/));
  await until(() => fs.existsSync(started));
  repo.write({ hang: null, "src/ship.js": BROKEN_SHIP });
  expect(await stop({}, "--deadline", "60s")).toEqual(blocked(/Fix the code/));

  // Once a check is known to end in time, one that does not sends the agent back, and only once.
  const state = new HookState(await Repository.open(repo.root));
  expect(state.lastCheckMs()).toBeLessThan(60_000);
  state.noteCheck(100);
  repo.write({ hang: "" });
  expect(await stop({}, "--deadline", "3s")).toEqual(blocked(/a test may hang/));
  expect(await stop({}, "--deadline", "3s")).toEqual(told(/nothing was verified/));
  repo.write({ hang: null });
  expect(await stop({}, "--deadline", "60s")).toEqual(blocked(/Fix the code/));
});

it("proves what the work claims at a stop, and leaves the grades of other criteria to done", async () => {
  const repo = shop();
  const { start, stop } = agent(repo);
  const totals = async () => (await repo.verdict("show", "done", "--json")).json.receipt.details.totals;
  await start();
  repo.write({ "src/tax.js": TAX, "test/tax.test.js": TAX_TEST });
  expect(await stop()).toEqual({});
  expect(await totals()).toMatchObject({ proven: 1, unproven: 1 });
  await repo.verdict("done");
  await start();
  repo.write({ "notes.txt": "" });
  expect(await stop()).toEqual({});
  expect(await totals()).toMatchObject({ proven: 2, unproven: 0 });
});

it("sends the agent back to ignore a huge untracked folder", async () => {
  const repo = shop();
  const { start, stop } = agent(repo);
  await start();
  repo.write(Object.fromEntries(Array.from({ length: 5_001 }, (_, index) => [`venv/${index % 3}/${index}`, ""])));
  expect(await stop()).toEqual(blocked(/venv\/ is untracked.*\.gitignore.*fix it/s));
});

it("checks a branch that the agent committed to and left", async () => {
  const repo = shop();
  const { start, stop } = agent(repo);
  await start();
  repo.git("switch", "--quiet", "--create", "tax");
  repo.commit("Add tax\n\nVerifies: spec.md#ac-2", { "src/tax.js": TAX });
  repo.git("switch", "--quiet", "-");
  expect(await stop()).toEqual(blocked(/On the branch tax.*Write a test: spec.md#ac-2.*git switch tax/s));
  repo.git("switch", "--quiet", "tax");
  repo.write({ "test/tax.test.js": TAX_TEST }).git("add", "test");
  repo.git("commit", "--quiet", "-m", "Test it");
  repo.git("switch", "--quiet", "-");
  expect(await stop()).toEqual({});
});

it("sees that the user's uncommitted criterion and test were deleted", async () => {
  const repo = shop().write({ "spec.md": `${SPEC}- AC-3: Gifts are wrapped.\n`, "test/tax.test.js": TAX_TEST });
  const { start, stop } = agent(repo);
  await start();
  repo.write({ "spec.md": SPEC, "test/tax.test.js": null });
  expect(await stop()).toEqual(blocked(/ac-2.*lost a test.*ac-3.*removed.*Gifts are wrapped/s));
});

it("checks the project when the agent stops in another repository inside it", async () => {
  const repo = shop();
  const { start, stop } = agent(repo);
  await start();
  repo.write({ "src/ship.js": BROKEN_SHIP }).git("init", "--quiet", "vendor/lib");
  expect(await stop({ cwd: repo.path("vendor/lib") })).toEqual(blocked(REGRESSION));
});

it("blocks on a merge or a rebase that stopped on a conflict", async () => {
  const repo = shop({ "notes.txt": "a\n" });
  repo.git("switch", "--quiet", "--create", "other");
  repo.commit("Theirs", { "notes.txt": "b\n" });
  repo.git("switch", "--quiet", "-");
  repo.commit("Ours", { "notes.txt": "c\n" });
  const { start, stop } = agent(repo);
  await start();
  expect(() => repo.git("merge", "other")).toThrow();
  expect(await repo.verdict("done", "--json")).toMatchObject({
    code: 1,
    json: { next: [{ do: "fix_setup", why: expect.stringMatching(/merge.*notes.txt/) }] },
  });
  expect(await stop()).toEqual(blocked(/conflict.*notes.txt/));
  repo.git("merge", "--abort");
  expect(() => repo.git("rebase", "other")).toThrow();
  expect(await repo.verdict("done", "--json")).toMatchObject({ code: 1, json: { next: [{ do: "fix_setup" }] } });
});

it("finds the project's own verdict from a new worktree, which has no packages", async () => {
  const repo = shop({ ".gitignore": "node_modules\n" });
  repo.write({ "node_modules/.bin/verdict": `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n` });
  fs.chmodSync(repo.path("node_modules/.bin/verdict"), 0o755);
  await repo.verdict("init", "--hooks", "claude");
  repo.commit("Add the hooks");
  const worktree = new TestRepo(path.join(tempFolder(), "work"));
  repo.git("worktree", "add", "--quiet", worktree.root);
  worktree.write({ "src/ship.js": SHIP.replace(">=", ">") });
  const [{ command }] = JSON.parse(worktree.read(".claude/settings.json")).hooks.Stop[0].hooks;
  const input = JSON.stringify({ session_id: "one", cwd: worktree.root });
  const reply = execFileSync("sh", ["-c", command], { cwd: worktree.root, input, encoding: "utf8" });
  expect(JSON.parse(reply)).toEqual(blocked(REGRESSION));
});
