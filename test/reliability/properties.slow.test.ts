import fs from "node:fs";
import fc from "fast-check";
import { beforeAll, describe, expect, it } from "vitest";
import { openProject } from "../../src/api/open.ts";
import { replayViews } from "../../src/api/rebuild.ts";
import { Cache } from "../../src/base/cache.ts";
import { isWithin } from "../../src/base/text.ts";
import { featureGate } from "../../src/gates/feature/gate.ts";
import { Inbox } from "../../src/hosts/daemon/inbox.ts";
import { rebuild, verify } from "../../src/index.ts";
import { EventLines } from "../../src/ledger/event-lines.ts";
import { EventLog } from "../../src/ledger/event-log.ts";
import { Ledger } from "../../src/ledger/ledger.ts";
import { sortByLineage, withAdded } from "../../src/ledger/lineage.ts";
import { Needles } from "../../src/ledger/needles.ts";
import { receiptPath } from "../../src/ledger/paths.ts";
import { sealReceipt } from "../../src/ledger/receipt.ts";
import { CART_VIEWS, passingRepo } from "../support/feature.ts";
import { TestRepo, tempFolder } from "../support/repo.ts";
import { SUBJECTS } from "./subjects.ts";

const seed = 1;

describe("receipts", () => {
  let template;
  let project;
  beforeAll(async () => {
    const { root } = passingRepo();
    [template] = (await verify({ cwd: root, subjects: ["shop/cart"] })).receipts;
    project = await openProject({ cwd: root });
  });

  /** Runs on branches that fork and merge, on machines whose clocks disagree. */
  const histories = fc
    .array(fc.record({ follows: fc.array(fc.nat(), { maxLength: 2 }), second: fc.nat(3), commit: fc.nat(2) }), {
      minLength: 1,
      maxLength: 7,
    })
    .map((runs) =>
      runs.reduce((made, { follows, second, commit }, index) => {
        const parents = [...new Set(index > 0 ? follows.map((which) => made[which % index].digest) : [])];
        const own = { id: `run${index}`.padEnd(12, "x"), finished_at: `2026-01-01T00:00:0${second}.000Z`, parents };
        return made.concat(sealReceipt({ ...template, ...own, short_revision: `abcdef${commit}`, digest: undefined }));
      }, []),
    );

  /** The views after the receipts have arrived in these groups, with the index and the views kept up between them. */
  function viewsAfter(groups) {
    const repo = new TestRepo(tempFolder());
    for (const group of groups) {
      repo.write(Object.fromEntries(group.map((receipt) => [receiptPath(receipt), receipt])));
      const ledger = new Ledger(repo.root, new Cache(repo.path("cache"), true));
      const targets = [{ name: "feature", gate: featureGate, subject: "shop/cart" }];
      expect(replayViews({ ...project, root: repo.root, ledger }, targets, {}).ok).toBe(true);
    }
    return repo.contents(CART_VIEWS);
  }

  it("give the same views in any order of merging", () => {
    const orders = histories.chain((all) =>
      fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: all.length })),
    );
    const isSame = ([all, order]) => {
      expect(viewsAfter(order.map((receipt) => [receipt]))).toEqual(viewsAfter([all]));
    };
    fc.assert(fc.property(orders, isSame), { seed, numRuns: 30 });
  });

  it("give a run the views of a full replay, whatever its caches saw before", () => {
    const arrivals = histories.chain((all) => fc.shuffledSubarray(all, { minLength: all.length }));
    const texts = (views) => views.map(({ path, content }) => [path, content]);
    const isSame = (order) => {
      const repo = new TestRepo(tempFolder());
      const open = (cache) => new Ledger(repo.root, cache).history("feature", "shop/cart");
      const cache = new Cache(repo.path("cache"), true);
      const expectSame = (newest, all) => {
        const [report, index] = texts(featureGate.newestViews(newest, open(cache)));
        expect(texts(featureGate.views(all))).toEqual(expect.arrayContaining([report, index]));
      };
      const replayed = () => open(new Cache(repo.path("none"), false)).verdicts();
      for (const receipt of order) {
        expectSame(receipt, [...replayed(), receipt]);
        repo.write({ [receiptPath(receipt)]: receipt });
        expectSame(replayed().at(-1), replayed());
        expect(replayed().filter((each) => open(cache).isNewest(each))).toEqual([replayed().at(-1)]);
      }
      for (const receipt of order.slice(1)) {
        repo.write({ [receiptPath(receipt)]: null });
        expectSame(replayed().at(-1), replayed());
      }
    };
    fc.assert(fc.property(arrivals, isSame), { seed, numRuns: 30 });
  });

  it("keep their order when some are added to a sorted list", () => {
    const isSame = (all, later) => {
      const entries = all.map((receipt) => ({ ...receipt, name: receiptPath(receipt) }));
      const [known, added] = [false, true].map((isLater) => entries.filter((_, at) => later[at] === isLater));
      expect(withAdded(sortByLineage(known), added)).toEqual(sortByLineage(entries));
    };
    const choices = fc.array(fc.boolean(), { minLength: 7, maxLength: 7 });
    fc.assert(fc.property(histories, choices, isSame), { seed, numRuns: 300 });
  });

  it.each(["feature", "wave", "ticket"])("of the %s gate rebuild into the views written run by run", async (name) => {
    const { gate, subject, source, build } = SUBJECTS[name];
    const steps = fc.array(fc.constantFrom("again", "break", "mend", "grow"), { minLength: 3, maxLength: 4 });
    const isSame = async (changes) => {
      const repo = build();
      const sound = repo.read(source);
      for (const change of changes) {
        const text = { break: "nothing\n", mend: sound, grow: `${repo.read(source)}// More.\n` }[change];
        if (text) repo.commit(`${subject}: ${change}`, { [source]: text });
        await verify({ cwd: repo.root, gate, subjects: [subject] });
      }
      const fresh = new TestRepo(tempFolder());
      fresh.git("init", "--quiet");
      fs.cpSync(repo.path("receipts"), fresh.path("receipts"), { recursive: true });
      const { drift } = await rebuild({ cwd: fresh.root });
      expect(drift.length).toBeGreaterThan(0);
      expect(repo.contents()).toMatchObject(fresh.contents());
      expect((await rebuild({ cwd: repo.root, check: true })).drift).toEqual([]);
    };
    await fc.assert(fc.asyncProperty(steps, isSame), { seed, numRuns: 2, endOnFailure: true });
  });
});

describe("the log", () => {
  const event = fc
    .record({
      name: fc.constantFrom("verify.requested", "idea.drafted"),
      payload: fc.record({ subject: fc.string({ unit: "binary" }) }),
    })
    .map((value) => JSON.stringify(value));
  const whole = fc.tuple(event, fc.constantFrom("\n", "\r\n", "\n\n")).map((parts) => Buffer.from(parts.join("")));
  const torn = fc.tuple(event, fc.nat(30)).map(([text, length]) => Buffer.from(text).subarray(0, length));
  const logs = fc
    .array(fc.oneof(whole, whole, torn, fc.constant(Buffer.alloc(9))))
    .map((parts) => Buffer.concat(parts));
  const split = (bytes, cuts) => {
    const ends = [...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b), bytes.length];
    return ends.map((end, index) => bytes.subarray(ends[index - 1] ?? 0, end));
  };
  const holdsForSplits = (read, numRuns) => {
    const isSame = (bytes, cuts) => void expect(read(split(bytes, cuts))).toEqual(read([bytes]));
    fc.assert(fc.property(logs, fc.array(fc.nat()), isSame), { seed, numRuns });
  };

  it("gives the same events and warnings however its reads are split", () =>
    holdsForSplits((chunks) => {
      const seen = [];
      const note = (found) => seen.push(found);
      const lines = new EventLines(0, { needles: ['"verify.requested"'], onEvent: note, onBadLine: note });
      for (const chunk of chunks) lines.add(chunk);
      return [seen, lines.position];
    }, 500));

  it("is searched for names as a plain search would", () => {
    const names = ['"verify.requested"', '"verify.refused"', '"wave.completed"', '"a.b.completed"', "no-dot", "é.é"];
    const scraps = fc.tuple(fc.constantFrom(...names), fc.nat(3), fc.nat(3));
    const line = fc
      .array(scraps.map(([name, head, tail]) => name.slice(head, name.length - tail)))
      .map((parts) => parts.join(""));
    const isSame = (chosen, text) => {
      const isFound = new Needles(chosen).findIn(Buffer.from(text)).length > 0;
      expect(isFound).toBe(chosen.some((name) => text.includes(name)));
    };
    fc.assert(fc.property(fc.subarray(names, { minLength: 1 }), line, isSame), { seed, numRuns: 2_000 });
  });

  it("gives the same triggers however its appends fall between catch-ups and restarts", () =>
    holdsForSplits((chunks) => {
      const repo = new TestRepo(tempFolder());
      const [log, cache] = [new EventLog(repo.root, ".specscore/events.jsonl"), new Cache(repo.path("cache"), true)];
      const triggers = new Set();
      let inbox;
      for (const [index, chunk] of chunks.entries()) {
        if (index % 3 === 0) inbox = new Inbox(cache, () => {});
        repo.append(chunk);
        inbox.catchUp(log);
        for (const { id } of inbox.open) triggers.add(id);
        inbox.open.clear();
        inbox.settle(cache, []);
      }
      return [...triggers];
    }, 100));
});

describe("a view that only lacks some lines", () => {
  const text = (lines) => lines.map((line) => `${line}\n`).join("");
  const lines = fc.array(fc.constantFrom("", "a", "b", "ab", "ba"), { maxLength: 4 });

  it("is known without a parser", () => {
    const isKnown = (head, added, tail) => isWithin(text([...head, ...tail]), text([...head, ...added, ...tail]));
    const some = lines.filter(({ length }) => length > 0);
    fc.assert(fc.property(lines, some, lines, isKnown), { seed, numRuns: 2_000 });
  });

  it("is never taken for one that has a line of its own", () => {
    const losesNothing = (part, whole) =>
      !isWithin(text(part), text(whole)) || part.every((line) => whole.includes(line));
    fc.assert(fc.property(lines, lines, losesNothing), { seed, numRuns: 5_000 });
  });
});
