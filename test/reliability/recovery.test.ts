import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { afterEach, describe, expect, it, vi } from "vitest";
import { featureGate } from "../../src/gates/feature/gate.ts";
import { rebuild, verify } from "../../src/index.ts";
import { EventLog } from "../../src/ledger/event-log.ts";
import { CART, CART_VIEWS, featureText, passingRepo } from "../support/feature.ts";
import { tempFolder } from "../support/repo.ts";
import { answersOf, answersTo, ask, catchUp, expectSound } from "./promises.ts";
import { Trial } from "./trial.ts";

const broken = () => {
  throw new Error("a bug in the gate");
};
const run = (repo) => verify({ cwd: repo.root, subjects: ["shop/cart"] });

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

describe("a gate with a bug", () => {
  it.each(["views", "announce", "publish"])("in %s costs no receipt, event or later trigger", async (part) => {
    const repo = passingRepo();
    for (const hook of part === "views" ? [part, "newestViews"] : [part])
      vi.spyOn(featureGate, hook).mockImplementation(broken);
    await run(repo);
    expect(repo.events("verify.completed")[0].payload.errors).toEqual([expect.stringContaining("a bug in the gate")]);
    const id = ask(repo);
    await catchUp(repo);
    expect(answersTo(repo, id)).toEqual(["verify.skipped"]);
    expect((await rebuild({ cwd: repo.root, check: true })).ok).toBe(part !== "views");
    vi.restoreAllMocks();
    await rebuild({ cwd: repo.root });
    await expectSound(repo);
  });
});

describe("the daemon", () => {
  it("stops answering into a log that keeps losing its answers", async () => {
    const repo = passingRepo();
    ask(repo, "shop/none");
    const { append } = EventLog.prototype;
    vi.spyOn(EventLog.prototype, "append").mockImplementation(function (event) {
      append.call(this, { ...event, name: "lost.answer" });
    });
    expect(await catchUp(repo)).toEqual([expect.stringContaining("Answers keep vanishing")]);
    expect(repo.events("lost.answer")).toHaveLength(3);
  });

  it("answers other subjects while one's folder cannot be written, and that one once it can", async () => {
    const repo = passingRepo();
    repo.commit("Another", { [CART.replace("cart", "till")]: featureText(["adds"]) });
    const ids = [ask(repo), ask(repo, "shop/till")];
    const { linkSync } = fs;
    vi.spyOn(fs, "linkSync").mockImplementation((from, to) => {
      if (to.includes("/cart/")) throw Object.assign(new Error("denied"), { code: "EACCES" });
      linkSync(from, to);
    });
    await expect(catchUp(repo)).rejects.toThrow("denied");
    expect(ids.map((id) => answersTo(repo, id))).toEqual([[], ["verify.completed"]]);
    expect(repo.files("receipts/evidence")).toEqual([]);
    vi.restoreAllMocks();
    await catchUp(repo);
    expect(ids.map((id) => answersTo(repo, id).length)).toEqual([1, 1]);
    await expectSound(repo);
  });

  it("refuses, once, a run whose receipt has no place", async () => {
    const [repo, outside] = [passingRepo(), tempFolder()];
    fs.mkdirSync(repo.path("receipts"));
    fs.symlinkSync(outside, repo.path("receipts/feature"));
    const id = ask(repo);
    await catchUp(repo);
    expect(answersTo(repo, id)).toEqual(["verify.refused"]);
    expect([fs.readdirSync(outside), repo.files("receipts")]).toEqual([[], []]);
  });

  it("verifies the claims of its downtime, though its caches and the commits that it knew are gone", async () => {
    const repo = passingRepo();
    await catchUp(repo);
    repo.git("commit", "--amend", "-m", "Again\n\nVerifies: shop/cart#ac:adds");
    repo.git("reflog", "expire", "--expire=all", "--all");
    repo.git("gc", "--quiet", "--prune=now");
    await catchUp(repo.write({ ".git/verdict/cache": null }));
    expect(answersOf(repo)).toHaveLength(1);
  });
});

describe("after a crash", () => {
  it("announces a published run although the user has left its branch", async () => {
    const { repo } = new Trial("publishing", "verify");
    const full = Object.assign(new Error("full"), { code: "ENOSPC" });
    vi.spyOn(EventLog.prototype, "append").mockImplementationOnce(() => {
      throw full;
    });
    await expect(run(repo)).rejects.toBe(full);
    repo.git("switch", "-q", "main");
    await catchUp(repo);
    repo.git("switch", "-q", "topic");
    await expectSound(repo);
  });

  it("stages nothing of the user's, though git outlives the run that started it", async () => {
    const trial = new Trial("publishing", "verify");
    await trial.begin();
    const { struck } = await trial.strike({ at: "git add" });
    await trial.expectRecovery(struck);
    expect(struck).toContain("git add");
  });

  it("clears a rebuild's half-written view, but not a living writer's", async () => {
    const repo = passingRepo();
    await run(repo);
    const [dead, living] = [spawnSync("true").pid, process.pid].map((pid) => `${CART_VIEWS}/.verdict-tmp-${pid}-00`);
    repo.write({ [CART_VIEWS]: null }).write({ [dead]: "", [living]: "" });
    expect((await repo.verdict("rebuild")).code).toBe(0);
    expect([repo.exists(dead), repo.exists(living)]).toEqual([false, true]);
  });

  it("says that a damaged note is damaged, and goes on", async () => {
    const repo = passingRepo().write({ ".git/verdict/pending.json": "{" });

    expect(await catchUp(repo)).toEqual([expect.stringContaining("note of an interrupted run is damaged")]);
    await expectSound(repo);
  });
});
