import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { scriptedJudge } from "../../support/judge.ts";
import { PROJECT, tempRepo, until } from "../../support/repo.ts";
import {
  CARD,
  cardText,
  executorReceipt,
  GOOD,
  GREET,
  PLAN,
  planText,
  RECEIPTS,
  STATE,
  waveRepo,
  waveViews,
} from "../../support/wave.ts";
import { attest, expectValidView, sample, verify } from "./support.ts";

const attempt = (number) => ({ "src/greet.js": `attempt ${number}\n` });
const brief = ({ verdict, revise_cycles_used }) => `${verdict} ${revise_cycles_used}`;
const viewsAfter = (repo, count) =>
  until(() => repo.events("verify.completed").length >= count && waveViews(repo), `verdict ${count}`);

describe("the REVISE loop", () => {
  it("goes FAIL, FAIL, FAIL, BLOCKED, attested, and starts a new task at cycle 0", async () => {
    const repo = waveRepo({ work: {} });
    await repo.watch();
    for (const number of [1, 2, 3, 4]) {
      repo.write({ ...attempt(number), ...executorReceipt(1, { revise_cycles: number }) });
      await viewsAfter(repo, number);
      if (number === 1)
        expect((await repo.verdict("attest", "wave", "1", "--approve", "--yes")).stderr).toMatch(/does not wait/);
    }
    const views = waveViews(repo);
    views.forEach(expectValidView);
    expect(views.map(brief)).toEqual(["FAIL 0", "FAIL 1", "FAIL 2", "BLOCKED 3"]);
    expect(views[2].not_tested).toContainEqual(expect.stringMatching(/Santa Mode did not run/));
    expect(views[3]).toMatchObject({ attestation_required: true, immediate_blocked: false });

    const { receipt, view } = await attest(repo, "approve");
    expect(view).toMatchObject({
      verdict: "PASS",
      attestation_received: true,
      mode_check_result: "FAIL",
      pre_archive_sweep: { completeness: "WARN" },
    });
    expect(receipt.criteria[0]).toMatchObject({ verdict: "fail", by: "check" });
    expect((await repo.verdict("check", "wave", "1")).code).toBe(1);
    expect((await verify(repo.write({ "later.log": "other work" }))).view).toMatchObject({
      verdict: "PASS",
      attestation: { from: receipt.id },
    });

    repo.write({
      [PLAN]: planText([GREET], "next"),
      [CARD]: cardText(undefined, "next"),
      ...executorReceipt(1, { session_id: "next" }),
    });
    expect(brief((await viewsAfter(repo, 7)).at(-1))).toBe("FAIL 0");

    const written = repo.contents(RECEIPTS);
    repo.write(
      Object.fromEntries(
        Object.keys(written)
          .filter((file) => file.includes("verification-"))
          .map((file) => [file, null]),
      ),
    );
    expect((await repo.verdict("rebuild")).code).toBe(0);
    expect(repo.contents(RECEIPTS)).toEqual(written);
  });

  it("spends no cycle on a rerun, stays blocked after a late fix, and starts over on a rejection", async () => {
    const repo = waveRepo({ before: { [PLAN]: planText([GREET], null), [CARD]: cardText(undefined, null) } });
    const seen = [];
    for (const work of [attempt(1), attempt(1), attempt(2), attempt(3), attempt(3), attempt(4), GOOD]) {
      seen.push(brief((await verify(repo.write(work))).view));
    }
    expect(seen).toEqual(["FAIL 0", "FAIL 0", "FAIL 1", "FAIL 2", "FAIL 2", "BLOCKED 3", "BLOCKED 3"]);
    await attest(repo, "reject");
    expect(brief((await verify(repo.write({ "src/greet.js": "hello there" }))).view)).toBe("PASS 0");
  });

  it("asks two independent reviewers after the second failure, and needs both", async () => {
    const judge = scriptedJudge();
    const repo = waveRepo({
      settings: { judge: judge.settings, checks: { "wave-1#ac:greeting-1": "grep hello src/greet.js" } },
    });
    for (const number of [1, 2]) await verify(repo.write(attempt(number)));
    expect(judge.calls()).toEqual([]);
    expect((await repo.verdict("verify", "wave", "1", "--dry-run", "--json")).json.judge_calls).toBe(2);
    judge.answerWith(({ call }) => ({
      findings: call === 2 ? [{ summary: "it hangs", location: "src/greet.js", confidence: 80 }] : [],
    }));
    expect((await verify(repo.write(GOOD))).view).toMatchObject({
      verdict: "FAIL",
      santa_mode: true,
      santa_result: "FAIL",
    });
    const [first, second] = judge.calls();
    expect(second.prompt).toBe(first.prompt);
    expect((await verify(repo, 1, "--no-judge")).code).toBe(1);
    expect((await verify(repo.write({ "src/greet.js": "hello, mended" }))).view).toMatchObject({
      verdict: "PASS",
      santa_result: "PASS",
    });
  });
});

describe("triggers", () => {
  it("starts nothing on half-written, other modules' or other tasks' receipts, nor on its own files", async () => {
    const repo = waveRepo().write({
      [`${RECEIPTS}/wave-2-receipt.json`]: '{"module": "executor", "wave": 1',
      [`${RECEIPTS}/wave-1-receipt.json.tmp`]: '{"module": "executor", "wave": 1}',
      [`${RECEIPTS}/guard-wave-1-receipt.json`]: { module: "guard", wave: 1 },
      ...executorReceipt(1, { session_id: "older" }),
    });
    await repo.verdict("watch", "--once");
    expect(repo.events()).toEqual([]);
    repo.write(executorReceipt(1, {}, "receipts"));
    for (const _ of [1, 2]) await repo.verdict("watch", "--once");
    expect(repo.events().map(({ name, payload }) => [name, payload.wave, payload.label])).toEqual([
      ["verify.completed", 1, "PASS"],
    ]);
  });

  it("takes wave.completed as the end of the wave, and refuses one that the plan lacks", async () => {
    const repo = waveRepo({ work: {} });
    await repo.verdict("emit", "wave.completed", "1");
    repo.append({ ...repo.events()[0], uuid: crypto.randomUUID(), payload: { wave: "7" } });
    await repo.verdict("watch", "--once");
    expect(waveViews(repo).map(({ veto_item }) => veto_item)).toEqual(["The output src/greet.js does not exist."]);
    expect(repo.events("verify.refused").map(({ payload }) => payload.code)).toEqual(["NO_WAVE"]);
  });

  it("takes the three-wave sample from its first executor receipt to the sweep", async () => {
    const usage = (text) => ({ "docs/usage.md": text, "docs/mirror/usage.md": text });
    const repo = tempRepo({ ".gitignore": ".wabblespec/\n", ...usage("# Usage\n") }).write({
      [PLAN]: sample("plans/a-bracket-list.md"),
      [CARD]: sample("cards/a-ac-headings.md"),
      [`${STATE}/scope.md`]: sample("scopes/a-bullets.md"),
    });
    await repo.watch();
    repo.write({
      "src/quote.js": "module.exports = (v) => (v.includes(',') ? JSON.stringify(v) : v);\n",
      [`${RECEIPTS}/wave-1-receipt.json`]: sample("executor/documented/wave-1-receipt.json"),
    });
    await viewsAfter(repo, 1);
    repo.write({
      ...{ "src/export.js": "console.log('id,name');\n", ...usage("# Usage\n\n## Export\n") },
      [`${RECEIPTS}/wave-2-receipt.json`]: sample("executor/writer/wave-2-receipt.json"),
    });
    await viewsAfter(repo, 2);
    repo.write(executorReceipt(3, { session_id: "csv-export-20260601" }));
    expect((await viewsAfter(repo, 3))[2].veto_item).toMatch(/HEAD does not hold src\/quote.js/);
    repo.commit("Export contacts");
    repo.write(executorReceipt(3, { session_id: "csv-export-20260601", revise_cycles: 1 }));
    const views = await viewsAfter(repo, 4);
    views.forEach(expectValidView);
    expect(views.map(({ wave, status }) => `${wave} ${status}`)).toEqual(["1 PASS", "2 PASS", "3 FAIL", "3 PASS"]);
    expect(views[3].findings).toEqual([expect.stringMatching(/cannot fail/)]);
    expect(views[3].pre_archive_sweep).toEqual({
      completeness: "PASS",
      correctness: "PASS",
      coherence: "PASS",
      findings: [],
    });
  });
});

it("runs the example", async () => {
  const repo = tempRepo();
  fs.cpSync(path.join(PROJECT, "examples/wave"), repo.root, { recursive: true });
  repo.commit("Start");
  const play = async (step) => {
    fs.cpSync(repo.path(`steps/${step}`), repo.root, { recursive: true });
    await repo.verdict("watch", "--once");
    return waveViews(repo).at(-1);
  };
  expect((await play("1-broken")).verdict).toBe("FAIL");
  expect((await play("2-fixed")).verdict).toBe("PASS");
  expect((await play("3-guide")).verdict).toBe("BLOCKED");
  expect((await repo.verdict("attest", "wave", "2", "--approve", "--yes")).stdout).toContain(
    "completeness PASS, correctness PASS, coherence PASS",
  );
});
