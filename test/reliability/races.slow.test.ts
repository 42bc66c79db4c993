import { spawn } from "node:child_process";
import fs from "node:fs";
import { describe, expect, it, onTestFinished } from "vitest";
import { acquireLock } from "../../src/base/lock.ts";
import { verify } from "../../src/index.ts";
import { checksFor, featureRepo, passingRepo } from "../support/feature.ts";
import { TestRepo, tempFolder, until } from "../support/repo.ts";
import { answersOf, answersTo, ask, catchUp, expectSound, pausedCheck } from "./promises.ts";

const CHATTER = `
const fs = require("node:fs");
let count = 0;
setInterval(() => fs.appendFileSync(".specscore/events.jsonl", JSON.stringify({ name: "idea.drafted", payload: { count: count++, pid: process.pid } }) + "\\n"), 10);`;

function background(repo, script) {
  const child = spawn(process.execPath, ["-e", script], { cwd: repo.root, stdio: "ignore" });
  onTestFinished(() => child.kill("SIGKILL"));
  return child;
}

describe("many at once", () => {
  it("keeps every promise under eight commands, a daemon and two other writers", async () => {
    const repo = passingRepo();
    const asked = [ask(repo)];
    const daemon = await repo.watch();
    const writers = [background(repo, CHATTER), background(repo, CHATTER)];
    const commands = ["verify", "verify", "verify", "verify", "emit verify.requested", "emit implement.completed"]
      .map((command) => `${command} shop/cart --json`)
      .concat("rebuild", "audit");
    const [second, ...results] = await Promise.all(
      ["watch", ...commands].map((command) => repo.verdict(...command.split(" "))),
    );
    expect(second).toMatchObject({ code: 2, stderr: expect.stringContaining("already watching") });
    expect(results.map(({ code }) => code)).toEqual(commands.map(() => 0));
    asked.push(results[4].json.uuid, results[5].json.uuid);
    await until(() => asked.every((id) => answersTo(repo, id).length > 0));
    await Promise.all(
      [daemon.child, ...writers].map((child) => new Promise((resolve) => child.once("exit", resolve).kill())),
    );

    await expectSound(repo);
    expect(asked.map((id) => answersTo(repo, id).length)).toEqual([1, 1, 1]);
    expect(repo.receipts().map(({ parents }) => parents.length)).toEqual([0, 1, 1, 1, 1]);
    expect(repo.read(".specscore/events.jsonl").trimEnd().split("\n")).toHaveLength(repo.events().length);
    for (const { pid } of writers) {
      const counts = repo.events().flatMap(({ payload }) => (payload.pid === pid ? [payload.count] : []));
      expect(counts).toEqual([...counts.keys()]);
    }
  });

  it("takes over from a dead daemon, and spares the program that has its process id by now", async () => {
    const repo = passingRepo();
    const dead = await repo.watch();
    dead.child.kill("SIGKILL");
    await dead.done;
    const bystander = background(repo, "setInterval(() => {}, 1000)");
    const note = { ...JSON.parse(repo.read(".git/verdict/daemon.json")), pid: bystander.pid };
    repo.write({ ".git/verdict/daemon.json": note });
    expect((await repo.verdict("daemon", "stop")).stdout).toContain("No daemon");

    // The moment at which a new daemon has the lock, and has not yet said who it is.
    const lock = await acquireLock(repo.path(".git/verdict/daemon-lock"));
    expect((await repo.verdict("daemon", "stop")).stderr).toContain("still starting");
    const [holder] = fs.readdirSync(repo.path(".git/verdict/daemon-lock"));
    repo.write({ ".git/verdict/daemon.json": { ...note, holder, pidSpace: "pid:[1]" } });
    expect((await repo.verdict("daemon", "stop")).stderr).toContain("another container");
    await lock.release();

    const id = ask(repo);
    await catchUp(repo);
    expect(answersTo(repo, id)).toEqual(["verify.completed"]);
    expect(bystander.signalCode).toBeNull();
  });

  it("keeps linked worktrees apart", async () => {
    const check = pausedCheck();
    const main = featureRepo({ criteria: ["adds"], settings: checksFor({ adds: check.command }) });
    const linked = new TestRepo(tempFolder());
    main.git("worktree", "add", "-q", "-b", "side", linked.root);
    linked.commit("Break it", { "src/cart.js": "", "verdict.yaml": checksFor({ adds: "test -s src/cart.js" }) });
    const [one, two] = [ask(main), ask(linked)];
    const held = catchUp(main);
    await check.started();
    await catchUp(linked);
    check.letGo();
    await held;
    const answers = (repo) => answersOf(repo).map(({ payload }) => [payload.outcome, ...payload.triggers]);
    expect([answers(main), answers(linked)]).toEqual([[["pass", one]], [["fail", two]]]);
    expect([main.receipts().length, linked.receipts().length]).toEqual([1, 1]);
  });

  it("verifies a claim although HEAD moves on while the daemon waits for the lock", async () => {
    const repo = passingRepo();
    const daemon = await repo.watch();
    const lock = await acquireLock(repo.path(".git/verdict/lock"));
    repo.commit("Claim\n\nVerifies: shop/cart#ac:adds");
    await until(() => daemon.stderr.includes("Waiting for another run"));
    repo.commit("Later");
    await lock.release();
    await until(() => answersOf(repo).length === 1, "the claim's run");
  });
});

describe("during a run, the user", () => {
  const conflictingRebase = (repo) => {
    repo.git("switch", "-qc", "other", "HEAD~2");
    repo.commit("Other", { "src/cart.js": "other\n" });
    repo.git("switch", "-q", "main");
    expect(() => repo.git("rebase", "other")).toThrow();
  };
  it.each([
    ["commits", (repo) => repo.commit("Break it", { "src/cart.js": "broken\n" }), undefined],
    ["switches branch", (repo) => repo.git("switch", "-qc", "old", "HEAD~2"), /branch changed/],
    ["pauses in a rebase", conflictingRebase, /rebase is under way/],
  ])("%s, and the verdict stays with its own commit", async (_name, act, skipped) => {
    const check = pausedCheck();
    const repo = featureRepo({ settings: checksFor({ adds: check.command, totals: "grep -q cart src/cart.js" }) });
    const pinned = repo.commit("More", { "src/more.js": "" });
    repo.write({
      "specscore.yaml": { publication: { default: { actions: ["stage", "commit"] } } },
    });
    const running = verify({ cwd: repo.root, subjects: ["shop/cart"] });
    await check.started();
    act(repo);
    const usersWork = () => [repo.contents("src"), repo.git("status", "--porcelain", "--untracked-files=no")];
    const before = usersWork();
    check.letGo();

    expect((await running).receipts).toMatchObject([{ revision: pinned, outcome: "pass" }]);
    await expectSound(repo);
    expect(usersWork()).toEqual(before);
    const [first] = repo.events("verify.completed")[0].payload.publication_result.skipped_actions;
    expect(first?.reason).toEqual(skipped && expect.stringMatching(skipped));
    expect((await repo.verdict("check", "shop/cart")).code).not.toBe(0);
  });
});
