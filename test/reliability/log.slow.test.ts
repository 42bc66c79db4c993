import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { CART, featureText, passingRepo, strictEvent } from "../support/feature.ts";
import { until } from "../support/repo.ts";
import { answersOf, answersTo, ask, catchUp, request } from "./promises.ts";

const LOG = ".specscore/events.jsonl";
const line = (event) => `${JSON.stringify(event)}\n`;

describe("a damaged log", () => {
  const halfCharacter = Buffer.from('{"name":"verify.requested","payload":{"subject":"é').subarray(0, -1);
  it.each([
    ["a torn line with half a character", halfCharacter],
    ["a run of NULs", Buffer.alloc(100_000)],
    ["a line of a merge conflict", "<<<<<<< HEAD\n"],
  ])("with %s gives one warning with the offset, and hides no later event", async (_name, damage) => {
    const repo = passingRepo();
    repo.append(strictEvent("idea.drafted"));
    const offset = fs.statSync(repo.path(LOG)).size;
    repo.append(damage);
    const warnings = await catchUp(repo);
    const ids = [ask(repo), ask(repo)];
    warnings.push(...(await catchUp(repo)));
    ids.push(ask(repo));
    warnings.push(...(await catchUp(repo)));
    expect(ids.map((id) => answersTo(repo, id).length)).toEqual([1, 1, 1]);
    expect(warnings).toEqual([expect.stringContaining(`offset ${offset} `)]);
  });

  it("passes over a 40 MB line within a 32 MB heap", async () => {
    const repo = passingRepo();
    repo.append(line(strictEvent("verify.requested", { subject: "x".repeat(40_000_000) })));
    const id = ask(repo);
    repo.env.NODE_OPTIONS = "--max-old-space-size=32";
    const { code, stderr } = await repo.verdict("watch", "--once");
    expect([code, stderr.match(/offset \d+ is over/g)]).toEqual([0, ["offset 0 is over"]]);
    expect(answersOf(repo).map(({ payload }) => payload.triggers)).toEqual([[id]]);
  });

  it("with CR or CRLF line ends loses no event", async () => {
    const repo = passingRepo();
    const events = [request(), request(), request()];
    repo.append(events.map((event, index) => JSON.stringify(event) + (index === 1 ? "\r\n" : "\r")).join(""));
    expect(await catchUp(repo)).toEqual([]);
    expect(events.map(({ uuid }) => answersTo(repo, uuid).length)).toEqual([1, 1, 1]);
  });

  it("answers a last event that has no line end, once", async () => {
    const repo = passingRepo();
    const event = request();
    repo.append(JSON.stringify(event));
    await catchUp(repo);
    repo.write({ [LOG]: repo.read(LOG).trimEnd(), ".git/verdict": null });
    await catchUp(repo);
    expect(repo.events().map(({ name }) => name)).toEqual(["verify.requested", "verify.completed"]);
  });
});

describe("repeated records", () => {
  it("are answered once after a merge has doubled the log, and one uuid once for each subject", async () => {
    const repo = passingRepo();
    const event = request();
    repo.append(line(event).repeat(2));
    await catchUp(repo);
    repo.write({ [LOG]: line(event) + repo.read(LOG) });
    repo.append({ ...event, uuid: event.uuid.toUpperCase(), timestamp: "2030-01-01T00:00:00Z" });
    repo.append({ ...request("shop/till"), uuid: event.uuid });
    expect((await catchUp(repo)).filter((warning) => warning.includes(`have the uuid ${event.uuid}`))).toHaveLength(1);
    expect(answersOf(repo).map(({ name, payload }) => [name, payload.subject, payload.triggers])).toEqual([
      ["verify.completed", "shop/cart", [event.uuid]],
      ["verify.refused", "shop/till", [event.uuid]],
    ]);
  });

  it("are not read anew after a restart, when their Plan has come to name other Features", async () => {
    const plan = (slug) => ({ "spec/plans/cart-plan.md": `# Plan\n\n**Source Feature:** ${slug}\n` });
    const repo = passingRepo().write(plan("shop/cart"));
    repo.append(strictEvent("implement.completed", {}));
    await catchUp(repo);
    ask(repo.write(plan("shop/till")));
    await catchUp(repo);
    expect(answersOf(repo).map(({ payload }) => payload.subject)).toEqual(["shop/cart", "shop/cart"]);
  });
});

describe("a running daemon", () => {
  it("follows quick appends, and a log that is truncated, replaced, or deleted with its folder", async () => {
    const repo = passingRepo();
    const daemon = await repo.watch();
    const expectAnswered = async (ids) => {
      await until(() => ids.every((id) => answersTo(repo, id).length > 0), "the answers");
      expect(ids.flatMap((id) => answersTo(repo, id))).toHaveLength(ids.length);
    };
    const quick = [];
    for (let count = 0; count < 50; count++) quick.push(await sleep(10, ask(repo)));
    await expectAnswered(quick);

    const changes = [
      () => fs.truncateSync(repo.path(LOG)),
      () => {
        repo.write({ "new.jsonl": line(strictEvent("idea.drafted")).repeat(50) });
        fs.renameSync(repo.path("new.jsonl"), repo.path(LOG));
      },
      () => repo.write({ ".specscore": null }),
    ];
    for (const change of changes) {
      change();
      await expectAnswered([ask(repo)]);
    }
    expect(repo.receipts()).toHaveLength(1);
    expect(daemon.stderr.match(/Warning.*/g)).toEqual([expect.stringContaining("was rewritten")]);
  });
});

describe("odd triggers", () => {
  it("are each answered, and hold up no other", async () => {
    const repo = passingRepo();
    repo.commit("Another", { [CART.replace("cart", "é b")]: featureText(["adds"]) });
    const subjects = ["", "../x", "--force", "/etc", "a\0b", "x".repeat(900), "\ud800", "shop/é b", 7, {}, [[]]];
    const events = [
      ...subjects.map((subject) => request(subject)),
      ...["", "/", "spec/features/"].map((slug) => strictEvent("implement.completed", { feature_slug: slug })),
      ...["../../x.md", "a\0.md", `${"x".repeat(5000)}.md`].map((plan) => strictEvent("implement.completed", { plan })),
      ...["wave", "ticket", "review", "challenge", "change", "doc", "constructor"].flatMap((gate) =>
        ["", "../x", "--force"].map((subject) => request(subject, gate)),
      ),
      request(Array.from({ length: 1001 }, (_, index) => `f${index}`)),
      request(),
    ];
    repo.append(events.map(line).join(""));
    await catchUp(repo);
    expect(events.map(({ uuid }) => answersTo(repo, uuid).length)).toEqual(events.map(() => 1));
    expect(answersTo(repo, events.at(-1).uuid)).toEqual(["verify.completed"]);
    expect(answersOf(repo).filter(({ payload }) => payload.code === "UNEXPECTED")).toEqual([]);
  });

  it("share a run in a burst, with answers that are short enough to read back", async () => {
    const repo = passingRepo();
    const ids = Array.from({ length: 8_000 }, (_, index) => `${"語".repeat(190)}${index}`);
    repo.append(
      ids.map((uuid) => line({ name: "verify.requested", uuid, payload: { subject: "shop/cart" } })).join(""),
    );
    expect(await catchUp(repo)).toEqual([]);
    expect(answersOf(repo).flatMap(({ payload }) => payload.triggers)).toEqual(ids);
    expect(repo.receipts()).toHaveLength(1);
  });
});
