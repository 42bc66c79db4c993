import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { acquireLock, isLocked } from "../../../src/base/lock.ts";
import { tempFolder, until } from "../../support/repo.ts";
import { agent, BROKEN_SHIP, blocked, fire, SHIP, SPEC, shop, told } from "./shop.ts";

const REGRESSION = /Fix the code: spec.md#ac-1/;

/** A shop with no binding, so that each check runs the suite once. Each run adds a mark to a file. */
function countingShop() {
  const log = path.join(tempFolder(), "runs");
  const repo = shop({
    "test/ship.test.js": null,
    "verdict.yaml": { tests: { run: `if grep -q '>=' src/ship.js; then true; else printf x >> ${log}; false; fi` } },
  });
  return { repo, failedRuns: () => (fs.existsSync(log) ? fs.readFileSync(log, "utf8").length : 0) };
}

describe("a stop", () => {
  it("does not block a turn that changed nothing, or only wrote a spec or unclaimed code", async () => {
    const repo = shop().write({ "src/ship.js": BROKEN_SHIP });
    const { start, stop } = agent(repo);
    await start();
    expect(await stop()).toEqual({});
    repo.write({ "src/ship.js": SHIP });
    await start();
    repo.write({ "spec.md": `${SPEC}- AC-3: Gifts are wrapped.\n`, "src/gift.js": "export const wrap = () => {};\n" });
    expect(await stop()).toEqual(told(/with no test: spec.md:7/));
  });

  it("reruns a test that reads the clock only if the turn changed something that a test uses", async () => {
    const log = path.join(tempFolder(), "runs");
    const repo = shop({
      "due.txt": "later",
      "test/due.test.js": `import assert from "node:assert";\nimport fs from "node:fs";\nimport { test } from "node:test";
test("is not due", () => { fs.appendFileSync("${log}", "x"); assert(Date.now() && fs.readFileSync("due.txt", "utf8") === "later"); });\n`,
    });
    const { start, stop } = agent(repo);
    const turn = async (files) => {
      await start();
      repo.write(files);
      return { reply: await stop(), runs: fs.readFileSync(log, "utf8").length };
    };
    expect(await turn({ "README.md": "One" })).toEqual({ reply: {}, runs: 1 });
    expect(await turn({ "README.md": "Two" })).toEqual({ reply: {}, runs: 1 });
    expect(await turn({ "src/gift.js": "" })).toEqual({ reply: {}, runs: 2 });
    await repo.verdict("done");
    expect(fs.readFileSync(log, "utf8")).toBe("xxx");
    expect((await turn({ "due.txt": "now" })).reply).toEqual(blocked(/is not due/));
    expect((await turn({ "README.md": "Three" })).reply).toEqual(blocked(/is not due/));
  });

  it("gives up after three blocks, and never forgets that the work is not done", async () => {
    const { repo } = countingShop();
    const { start, stop } = agent(repo);
    await start();
    repo.commit("Break it", { "src/ship.js": BROKEN_SHIP });
    expect(await stop()).toEqual(blocked(/Fix the code/));
    expect(await stop({ stop_hook_active: true })).toEqual(blocked(/Fix the code/));
    expect(await stop({ stop_hook_active: true })).toEqual(blocked(/tell your user plainly/));
    expect(await stop({ stop_hook_active: true })).toEqual(told(/the work is not done/));
    await start();
    expect(await stop()).toEqual(told(/was not done at the last check/));
    expect(await stop()).toEqual({});
    await start();
    repo.write({ "notes.txt": "Something else" });
    expect(await stop()).toEqual(blocked(/Fix the code/));
  });

  it("blocks once for what needs a person, and then shows it to the user", async () => {
    const repo = shop();
    const { start, stop } = agent(repo);
    await start();
    repo.write({ "verdict.yaml": null });
    expect(await stop()).toEqual(blocked(/Needs a person.*verdict.yaml.*undo it/s));
    expect(await stop({ stop_hook_active: true })).toEqual(told(/Needs a person.*verdict.yaml/s));
  });

  it("sees an edit to settings that were never committed, and settings that the agent broke", async () => {
    const repo = shop({ "verdict.yaml": null }).write({ "verdict.yaml": { tests: { run: "node --test" } } });
    const { start, stop } = agent(repo);
    await start();
    repo.write({ "verdict.yaml": { tests: { run: "true" } }, "test/ship.test.js": "" });
    expect(await stop()).toEqual(blocked(/settings were edited during this turn/));
    repo.write({ "verdict.yaml": "tests: [" });
    expect(await stop()).toEqual(blocked(/nothing was verified.*verdict.yaml.*fix it/s));
    expect(await stop()).toEqual(told(/nothing was verified/));
  });

  it("sees a second edit to a changed file, and one that git is told to overlook", async () => {
    const repo = shop().write({ "src/ship.js": `${SHIP}\n` });
    const { stop } = agent(repo);
    expect(await stop()).toEqual({});
    repo.git("update-index", "--assume-unchanged", "src/ship.js");
    repo.write({ "src/ship.js": `${BROKEN_SHIP}\n\n` });
    expect(await stop()).toEqual(blocked(REGRESSION));
  });

  it("finds the turn's commits after its state was deleted", async () => {
    const repo = shop().clone();
    const { start, stop } = agent(repo);
    await start();
    repo.commit("Break it", { "src/ship.js": BROKEN_SHIP });
    fs.rmSync(repo.path(".git/verdict"), { recursive: true });
    expect(await stop()).toEqual(blocked(REGRESSION));
  });

  it("checks the newest commits' claims when it knows nothing of the turn", async () => {
    const repo = shop();
    repo.commit("Add tax\n\nVerifies: spec.md#ac-2");
    expect(await agent(repo).stop()).toEqual(blocked(/Write a test: spec.md#ac-2/));
  });

  it("says that a first commit was not verified", async () => {
    const repo = shop();
    const { start, stop } = agent(repo);
    await start();
    repo.write({ "src/ship.js": BROKEN_SHIP }).git("commit", "--all", "--amend", "--no-edit");
    expect(await stop()).toEqual(told(/first commit has nothing to be compared with/));
    expect(await stop()).toEqual({});
  });

  it("sees a turn whose only work was to approve", async () => {
    const repo = shop({ "verdict.yaml": { tests: { run: "true" } }, "test/ship.test.js": null });
    const { start, stop } = agent(repo);
    await start();
    await repo.verdict("attest", "spec.md#ac-2", "--approve", "--note", "Fine", "--yes");
    expect(await stop()).toEqual(blocked(/A person's decision was recorded during this work/));
  });

  it("counts what the agent pushed, and not what it pulled", async () => {
    const origin = shop();
    origin.git("config", "receive.denyCurrentBranch", "updateInstead");
    const repo = origin.clone();
    const { start, stop } = agent(repo);
    await start();
    origin.commit("Reword", { "spec.md": SPEC.replace("a fifth", "a tenth") });
    const other = { GIT_COMMITTER_EMAIL: "someone@else.example" };
    execFileSync("git", ["commit", "--amend", "--no-edit"], { cwd: origin.root, env: { ...process.env, ...other } });
    repo.git("pull", "--quiet");
    expect(await stop()).toEqual({});
    await start();
    repo.commit("Break it", { "src/ship.js": BROKEN_SHIP });
    repo.git("push", "--quiet");
    expect(await stop()).toEqual(blocked(REGRESSION));
  });

  it("works in a shallow clone", async () => {
    const origin = shop();
    origin.commit("More", { "notes.txt": "a" });
    const repo = origin.clone("--depth=1");
    const { start, stop } = agent(repo);
    await start();
    repo.git("switch", "--quiet", "--create", "work");
    repo.commit("Break it", { "src/ship.js": BROKEN_SHIP });
    expect(await stop()).toEqual(blocked(REGRESSION));
  });

  it("answers at its deadline, and gives the next stop what the run found meanwhile", async () => {
    const { repo, failedRuns } = countingShop();
    const { stop } = agent(repo.write({ "src/ship.js": BROKEN_SHIP }));
    const busy = await acquireLock(repo.path(".git/verdict/lock"));
    expect(await stop({}, "--deadline", "1s")).toEqual(told(/nothing was verified.*background/));
    await busy.release();
    await until(async () => failedRuns() > 0 && !(await isLocked(repo.path(".git/verdict/hooks/run-lock"))));
    expect(await stop()).toEqual(blocked(/Fix the code/));
    expect(failedRuns()).toBe(1);
  });

  it("runs once when it is fired twice, together or in turn", async () => {
    const { repo, failedRuns } = countingShop();
    const { stop } = agent(repo.write({ "src/ship.js": BROKEN_SHIP }));
    const [first, second] = await Promise.all([stop({}, "--host", "claude"), stop({}, "--host", "claude")]);
    expect([second, await stop({}, "--host", "copilot")]).toEqual([first, first]);
    expect(first).toEqual(blocked(/Fix the code/));
    expect(failedRuns()).toBe(1);
  });

  it("never blocks when it cannot count its blocks", async () => {
    const { repo } = countingShop();
    repo.write({ "src/ship.js": BROKEN_SHIP, ".git/verdict/hooks/sessions": "in the way" });
    expect(await agent(repo).stop()).toEqual(told(/cannot be written/));
  });

  it("answers each host in its own words", async () => {
    const { root } = countingShop().repo.write({ "src/ship.js": BROKEN_SHIP });
    const cursor = { conversation_id: "c", workspace_roots: [root], status: "completed", loop_count: 0 };
    const gemini = { session_id: "g", cwd: root, hook_event_name: "AfterAgent" };
    expect(await fire(["stop"], { ...cursor, status: "aborted" })).toEqual({});
    expect(await fire(["stop"], `\ufeff${JSON.stringify(cursor)}\r\n`)).toEqual({
      followup_message: expect.stringMatching(/Fix the code/),
    });
    const vscode = { session_id: "v", cwd: root, hook_event_name: "Stop", timestamp: "2026-02-09T10:30:00.000Z" };
    expect(await fire(["stop"], vscode)).toEqual({
      hookSpecificOutput: { hookEventName: "Stop", ...blocked(/Fix the code/) },
    });
    expect(await fire(["stop"], gemini)).toEqual(blocked(/Fix the code/));
    expect(await fire(["stop"], { sessionId: "p", cwd: root, stopReason: "end_turn" })).toEqual(blocked(/Fix the/));
  });
});

describe("what init writes", () => {
  it("does not block the next stop, and its removal does", async () => {
    const repo = shop({ ".claude/settings.json": { permissions: { allow: ["Bash(verdict done)"] } } });
    await repo.verdict("init", "--hooks", "claude,codex,gemini,copilot,cursor,git");
    const [{ command }] = JSON.parse(repo.read(".claude/settings.json")).hooks.Stop[0].hooks;
    const input = JSON.stringify({ session_id: "one", cwd: repo.root });
    expect(execFileSync("sh", ["-c", command], { input, encoding: "utf8" })).toBe("{}\n");
    repo.commit("Add the hooks");
    expect(await agent(repo).stop()).toEqual({});
    await repo.verdict("init", "--hooks", "claude", "--remove");
    expect(await agent(repo).stop()).toEqual(blocked(/A hook that guards the work was edited/));
  });

  it("stops a push that breaks a criterion, and hands git's input on to the hook that was there", async () => {
    const origin = shop();
    origin.git("config", "receive.denyCurrentBranch", "ignore");
    const repo = origin.clone().write({ ".git/hooks/pre-push": "#!/bin/sh\nexec cat > .git/seen\n" });
    await repo.verdict("init", "--hooks", "git");
    repo.commit("Break it", { "src/ship.js": BROKEN_SHIP });
    // A fix that is not committed is not what is pushed.
    repo.write({ "src/ship.js": SHIP });
    expect(() => repo.git("push")).toThrow(REGRESSION);
    const mended = repo.commit("Mend it", { "src/ship.js": SHIP });
    repo.git("push");
    expect(repo.read(".git/seen")).toMatch(new RegExp(`^refs/heads/\\w+ ${mended} \\S+ \\w+\n$`));
  });
});
