import { createHash } from "node:crypto";
import { describe, expect, it, onTestFinished } from "vitest";
import { releaseMemory } from "../../../src/cli/memory.ts";
import { watch } from "../../../src/index.ts";
import { CART_VIEWS, checksFor, featureRepo, featureText, passingRepo, strictEvent } from "../../support/feature.ts";
import { scriptedJudge } from "../../support/judge.ts";
import { TestRepo, tempFolder, until } from "../../support/repo.ts";

const answers = (repo) => repo.events().filter(({ name }) => /^verify\.(completed|skipped|refused)$/.test(name));
const summary = (repo) => answers(repo).map(({ name, payload }) => [name, payload.subject, payload.triggers.length]);
const catchUp = async (repo, ...flags) => expect((await repo.verdict("watch", "--once", ...flags)).code).toBe(0);

describe("the daemon", () => {
  it.each(["SIGINT", "SIGTERM"])(
    "answers an event once, starts nothing by its own writes, and stops on %s",
    async (signal) => {
      const repo = passingRepo();
      const daemon = await repo.watch();
      const { uuid } = (await repo.verdict("emit", "implement.completed", "shop/cart", "--json")).json;
      await until(() => answers(repo).length === 1);
      expect((await repo.verdict("watch", "--once")).stderr).toContain("already watching");
      repo.commit("Keep the receipts");
      repo.append(strictEvent("verify.requested", { gate: "feature", subject: "shop/cart" }));
      await until(() => answers(repo).length === 2);
      daemon.child.kill(signal);
      expect((await daemon.done).code).toBe(0);

      await catchUp(repo.write({ ".git/verdict": null }));
      expect(summary(repo)).toEqual([
        ["verify.completed", "shop/cart", 1],
        ["verify.skipped", "shop/cart", 1],
      ]);
      expect(repo.receipts().map(({ triggers }) => triggers)).toEqual([[uuid]]);
      expect(repo.files(CART_VIEWS)).toHaveLength(2);
    },
  );

  it("reads every dialect and way of naming a Feature, and shares one run among them", async () => {
    const repo = passingRepo();
    repo.commit("Plan", { "spec/plans/cart-plan.md": "# Plan: Cart\n\n**Source Feature:** shop/cart\n" });
    const bare = JSON.stringify({
      event: "implement.batch-completed",
      artifact: { path: "spec/plans/cart-plan.md" },
      payload: { verifies: ["adds"] },
    });
    const upper = { ...strictEvent("implement.completed"), uuid: "3F2B8C1E-5D4A-4B6F-9A7C-0E1D2C3B4A59" };
    const others = [
      strictEvent("implement.batch-completed", {
        verifies: ["shop/cart#ac:adds"],
        commit: repo.git("rev-parse", "HEAD~"),
      }),
      strictEvent("implement.completed", {}, { type: "feature", id: "shop/cart" }),
    ];
    for (const event of [`${bare}\n`, upper, upper, ...others, strictEvent("plan.approved")]) repo.append(event);
    await catchUp(repo);
    repo.append(upper);
    await catchUp(repo);
    const ids = [
      createHash("sha256").update(bare).digest("hex"),
      upper.uuid.toLowerCase(),
      ...others.map(({ uuid }) => uuid),
    ];
    expect(answers(repo).map(({ payload }) => payload.triggers)).toEqual([ids]);
  });

  // specscore:verifies feature/answered-triggers#ac:once-for-each-subject
  it("answers once for each subject, and refuses what it cannot verify without stopping", async () => {
    const repo = passingRepo();
    repo.commit("Draft", { "spec/features/draft/README.md": featureText(["a"], "Draft") });
    repo.append(strictEvent("implement.batch-completed", { verifies: ["idea:x"] }));
    repo.append(strictEvent("verify.requested", { gate: "nope", subject: "x" }));
    repo.append(strictEvent("verify.requested", { gate: "feature", subject: "../../etc" }));
    repo.append(strictEvent("implement.batch-completed", { verifies: ["draft#ac:a", "shop/cart#ac:adds"] }));
    repo.append(strictEvent("implement.completed", { feature_slug: "shop/cart", commit: "a".repeat(40) }));
    await catchUp(repo);
    await catchUp(repo.write({ ".git/verdict": null }));
    expect(answers(repo).map(({ payload }) => [payload.subject, payload.code ?? payload.outcome])).toEqual([
      [undefined, "NO_PLAN"],
      [undefined, "UNKNOWN_GATE"],
      ["../../etc", "UNKNOWN_SUBJECT"],
      ["draft", "STATUS"],
      ["shop/cart", "COMMIT_NOT_IN_HEAD"],
      ["shop/cart", "pass"],
    ]);
  });

  it("takes another tool's later verify.completed as the answer, but not an earlier one", async () => {
    const repo = passingRepo();
    repo.append(strictEvent("implement.completed"));
    repo.append(strictEvent("verify.completed"));
    await catchUp(repo);
    expect(repo.receipts()).toEqual([]);
    repo.append(strictEvent("implement.completed"));
    await catchUp(repo);
    expect(repo.receipts().map(({ triggers }) => triggers.length)).toEqual([1]);
  });

  it("skips the backlog under --from-now, for good", async () => {
    const repo = passingRepo();
    repo.append(strictEvent("implement.completed"));
    await catchUp(repo, "--from-now");
    await catchUp(repo);
    expect([summary(repo), repo.receipts()]).toEqual([[["verify.skipped", "shop/cart", 1]], []]);
  });

  // specscore:verifies feature/answered-triggers#ac:receipts-decide
  it("lets receipts decide when the log has lost an answer", async () => {
    const repo = passingRepo();
    const event = strictEvent("implement.completed");
    repo.append(event);
    await catchUp(repo);
    repo.commit("More", { "b.js": "b" });
    repo.write({ ".specscore/events.jsonl": `${JSON.stringify(event)}\n` });
    await catchUp(repo);
    expect([summary(repo), repo.receipts().length]).toEqual([[["verify.skipped", "shop/cart", 1]], 1]);
  });

  it("verifies a new claim with no event, live and after downtime, but not the commits that it first found", async () => {
    const repo = passingRepo();
    const daemon = await repo.watch();
    expect(repo.receipts()).toEqual([]);
    const sha = repo.commit("More\n\nVerifies: shop/cart#ac:adds", { "b.js": "b" });
    await until(() => answers(repo).length === 1);
    daemon.child.kill("SIGKILL");
    await daemon.done;
    const later = repo.commit("Again\n\nVerifies: shop/cart#ac:adds", { "b.js": "c" });
    await catchUp(repo);
    repo.commit("No claim", { "b.js": "d" });
    await catchUp(repo);
    expect(repo.receipts().map(({ revision }) => revision)).toEqual([sha, later]);
  });

  it.each([
    ["all", "No claim", 2],
    ["off", "Claim\n\nVerifies: shop/cart#ac:adds", 1],
  ])("follows watch.commits: %s", async (commits, message, receipts) => {
    const repo = passingRepo({ watch: { commits } });
    await repo.verdict("verify", "shop/cart");
    await catchUp(repo);
    repo.commit(message, { "b.js": "b" });
    await catchUp(repo);
    expect(repo.receipts()).toHaveLength(receipts);
  });

  it("writes the views of a receipt that arrives, and announces nothing", async () => {
    const repo = passingRepo();
    const other = repo.clone();
    await other.verdict("verify", "shop/cart");
    await repo.watch();
    repo.write(other.contents("receipts"));
    await until(() => repo.files(CART_VIEWS).filter((file) => file.endsWith(".md")).length === 2);
    expect([repo.contents(CART_VIEWS), repo.events()]).toEqual([other.contents(CART_VIEWS), []]);
  });

  // specscore:verifies feature/answered-triggers#ac:survives-a-stop
  it("leaves the trigger of a run that it was stopped in for the next start", async () => {
    const marks = new TestRepo(tempFolder());
    const repo = featureRepo({
      settings: checksFor({
        adds: `test -e ${marks.path("ran")} || { touch ${marks.path("ran")}; sleep 300; }`,
        totals: "true",
      }),
    });
    const daemon = await repo.watch();
    repo.append(strictEvent("implement.completed"));
    await until(() => marks.exists("ran"));
    expect((await repo.verdict("daemon", "status", "--json")).json.current).toMatchObject({ subject: "shop/cart" });
    daemon.child.kill("SIGTERM");
    expect([(await daemon.done).code, repo.receipts(), answers(repo)]).toEqual([0, [], []]);
    await catchUp(repo);
    expect(summary(repo)).toEqual([["verify.completed", "shop/cart", 1]]);
  });

  it("outlives broken settings, and answers once they are mended", async () => {
    const repo = passingRepo();
    const settings = repo.read("verdict.yaml");
    const daemon = await repo.watch();
    repo.write({ "verdict.yaml": "nope: 1\n" }).append(strictEvent("implement.completed"));
    await until(() => daemon.stderr.includes('unknown key "nope"'));
    repo.write({ "verdict.yaml": settings });
    await until(() => answers(repo).length > 0);
    expect(summary(repo)).toEqual([["verify.completed", "shop/cart", 1]]);
  });

  it("retries a blocked run, without answering its trigger again", async () => {
    const judge = scriptedJudge(({ call }) => (call < 3 ? process.exit(1) : undefined));
    const repo = featureRepo({ criteria: ["adds"], settings: { judge: judge.settings } });
    repo.append(strictEvent("implement.completed"));
    const stop = new AbortController();
    const daemon = watch({ cwd: repo.root, signal: stop.signal, retryDelaysMs: [1, 1, 1] });
    await until(() => answers(repo).length === 3);
    stop.abort();
    await daemon;
    expect(answers(repo).map(({ payload }) => `${payload.outcome} ${payload.triggers.length}`)).toEqual([
      "blocked 1",
      "blocked 0",
      "pass 0",
    ]);
  });

  it("rests once after each spell of work, and answers the next trigger", async () => {
    const repo = passingRepo();
    const [stop, rests] = [new AbortController(), []];
    const onRest = () => void releaseMemory().then(() => rests.push(answers(repo).length));
    const daemon = watch({ cwd: repo.root, signal: stop.signal, onRest });
    for (const count of [1, 2]) {
      repo.append(strictEvent("implement.completed"));
      await until(() => rests.includes(count));
    }
    stop.abort();
    await daemon;
    expect(rests).toEqual([1, 2]);
  });

  it("uses the log that specscore.yaml names", async () => {
    const repo = passingRepo();
    repo.commit("Move the log", {
      "specscore.yaml": { events: { subscribers: [{ type: "noop" }, { type: "jsonl", path: "log/e.jsonl" }] } },
    });
    await repo.verdict("emit", "verify.requested", "shop/cart");
    await catchUp(repo);
    expect([repo.read("log/e.jsonl").match(/"name":"[^"]+"/g), repo.events()]).toEqual([
      ['"name":"verify.requested"', '"name":"verify.completed"'],
      [],
    ]);
  });
});

describe("emit", () => {
  it.each(["verify.completed", "not_a.name"])("refuses %s and writes nothing", async (name) => {
    const repo = passingRepo();
    expect([(await repo.verdict("emit", name, "shop/cart")).code, repo.events()]).toEqual([2, []]);
  });
});

describe("the background daemon", () => {
  it("starts once, works, logs and stops", async () => {
    const repo = passingRepo();
    onTestFinished(() => repo.verdict("daemon", "stop"));
    expect((await repo.verdict("daemon", "status")).code).toBe(1);
    const { pid } = (await repo.verdict("daemon", "start", "--json")).json;
    expect((await repo.verdict("daemon", "start", "--json")).json.pid).toBe(pid);
    await repo.verdict("emit", "implement.completed", "shop/cart");
    expect((await repo.verdict("wait", "shop/cart")).code).toBe(0);
    expect((await repo.verdict("daemon", "stop", "--json")).json.running).toBe(false);
    expect((await repo.verdict("daemon", "logs")).stdout).toMatch(/Watching.*feature shop\/cart at \w+: pass/s);
  });
});
