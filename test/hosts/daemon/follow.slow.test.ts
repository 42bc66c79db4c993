import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { checksFor, featureRepo, passingRepo, strictEvent } from "../../support/feature.ts";
import { TestRepo, tempFolder, until } from "../../support/repo.ts";

/** Long enough for the daemon to look at HEAD several times. */
const LOOKS_MS = 1_500;

/** Its check notes each start, and hangs while `src/cart.js` says "slow" and nobody has let it go. */
function hangingRepo(settings = {}) {
  const marks = new TestRepo(tempFolder()).write({ starts: "" });
  const hang = `while grep -q slow src/cart.js && ! test -e ${marks.path("go")}; do sleep 0.1; done`;
  const repo = featureRepo({
    criteria: ["adds"],
    settings: { ...checksFor({ adds: `echo >> ${marks.path("starts")}; ${hang}` }), ...settings },
    files: { "src/cart.js": "slow" },
  });
  return { repo, marks, starts: () => marks.read("starts").length };
}

it("cancels a run that commits supersede, and answers its trigger with a run of the last", async () => {
  const { repo, starts } = hangingRepo();
  const daemon = await repo.watch();
  const event = strictEvent("implement.completed", {
    feature_slug: "shop/cart",
    commit: repo.git("rev-parse", "HEAD"),
  });
  repo.append(event);
  await until(() => starts() === 1);
  for (let count = 1; count < 15; count++) repo.commit("More", { "src/cart.js": `slow ${count}` });
  const last = repo.commit("Last", { "src/cart.js": "quick" });
  await until(() => repo.events("verify.completed").length > 0);
  expect(repo.receipts()).toMatchObject([{ revision: last, outcome: "pass", triggers: [event.uuid] }]);
  expect(daemon.stderr).toContain("Cancelled: a newer commit");
});

it("lets a run finish when the commit changes no source, or drops the commit that was asked about", async () => {
  const { repo, marks, starts } = hangingRepo();
  const daemon = await repo.watch();
  const asked = repo.git("rev-parse", "HEAD");
  repo.append(strictEvent("implement.completed", { feature_slug: "shop/cart", commit: asked }));
  await until(() => starts() === 1);
  repo.commit("Nothing");
  await sleep(LOOKS_MS);
  repo.write({ "src/cart.js": "other" }).git("reset", "--soft", `${asked}~`);
  repo.commit("Rewritten");
  await sleep(LOOKS_MS);
  marks.write({ go: "" });
  await until(() => repo.events("verify.completed").length > 0);
  expect([repo.receipts().map(({ revision }) => revision), daemon.stderr.includes("Cancelled")]).toEqual([
    [asked],
    false,
  ]);
});

it("lets a run finish through a commit that its tests did not use last time", async () => {
  // The test only appends and waits for a signal, as a verdict that rests on a changing file outside the repository is never kept.
  const marks = new TestRepo(tempFolder()).write({ pid: "" });
  const repo = featureRepo({
    criteria: ["adds"],
    settings: { reuse: true, watch: { commits: "all" }, tests: { runner: "node", run: "node --test" } },
    files: {
      "src/cart.mjs": "export const cart = [];\n",
      "test/cart.test.mjs": `import fs from "node:fs";\nimport test from "node:test";\nimport { cart } from "../src/cart.mjs";
test("shop/cart#ac:adds", async () => {
  if (cart.length === 0) return;
  const waiting = setTimeout(() => {}, 120_000);
  process.once("SIGUSR2", () => clearTimeout(waiting));
  fs.appendFileSync("${marks.path("pid")}", String(process.pid));
});\n`,
    },
  });
  await repo.verdict("verify", "shop/cart");
  const daemon = await repo.watch();
  const edited = repo.commit("Edit the cart", { "src/cart.mjs": "export const cart = [1];\n" });
  await until(() => marks.read("pid") !== "");
  repo.commit("Write a guide", { "README.md": "A guide.\n" });
  await sleep(LOOKS_MS);
  process.kill(Number(marks.read("pid")), "SIGUSR2");
  const { json } = await repo.verdict("wait", "shop/cart", "--json");
  expect([json.receipts[0].revision, daemon.stderr.includes("Cancelled")]).toEqual([edited, false]);
});

it("finds a regression in a bound spec that nobody has verified yet, under watch.commits: all", async () => {
  const repo = passingRepo({ watch: { commits: "all" } });
  await repo.verdict("watch", "--once");
  repo.commit("Break it", { "src/cart.js": "" });
  await repo.verdict("watch", "--once");
  expect(repo.receipts().map(({ outcome }) => outcome)).toEqual(["fail"]);
});

it("runs what wait waits for, though no commit or event asks for it", async () => {
  const repo = passingRepo({ watch: { commits: "off" } });
  await repo.watch();
  repo.commit("Break it", { "src/cart.js": "" });
  expect((await repo.verdict("wait", "shop/cart")).code).toBe(1);
  expect((await repo.verdict("wait", "shop/cart")).code).toBe(1);
  expect([repo.receipts().length, repo.events("verify.requested").length]).toEqual([1, 1]);
});

it("ends a wait whose run is refused, and tells at once of a missing daemon", async () => {
  const repo = featureRepo();
  const waiting = repo.start("wait", "shop/cart", "--json");
  await until(() => waiting.stderr.includes("No daemon is running"));
  await repo.verdict("watch", "--once");
  const { code, json } = await waiting.done;
  expect([code, json.error.code]).toEqual([2, "NOTHING_DECIDES"]);
});
