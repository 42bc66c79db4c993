import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { findAdditions, readFolderState } from "../../../src/execution/checkout/folder-state.ts";
import { TestRepo, tempFolder } from "../../support/repo.ts";

const isCache = (inner) => inner.endsWith("/.cache");
const PACKAGE = { "@scope/a/lib/index.js": "one", "@scope/a/package.json": "{}" };

/** A listed folder of packages whose entries are all older than the state, beside a spare copy that differs. */
async function listed(size) {
  const at = new TestRepo(tempFolder());
  const filler = Array.from({ length: size }, (_, index) => [`top/filler/${index}`, ""]);
  const copies = Object.entries(PACKAGE).flatMap(([file, text]) => [
    [`top/${file}`, text],
    [`spare/${file}`, text.replace("one", "two")],
  ]);
  at.write(Object.fromEntries([...filler, ...copies]));
  const state = readFolderState(at.path("top"), isCache);
  await sleep(30);
  state.since = Date.now() - 15;
  return { at, state, additions: () => findAdditions(at.path("top"), state, isCache) };
}

const swap = (at, inner) => {
  fs.renameSync(at.path(`top${inner}`), at.path("old"));
  fs.renameSync(at.path(`spare${inner}`), at.path(`top${inner}`));
};
const FILE = "top/@scope/a/lib/index.js";
const CHANGES = {
  "a write that keeps the size and the time": (at) => {
    const { atime, mtime } = fs.statSync(at.path(FILE));
    fs.utimesSync(at.write({ [FILE]: "two" }).path(FILE), atime, mtime);
  },
  "a removed file": (at) => at.write({ [FILE]: null }),
  "another mode": (at) => fs.chmodSync(at.path(FILE), 0o755),
  "an older folder in the place of one that holds only folders": (at) => swap(at, "/@scope"),
  "a link in the place of a folder": (at) => {
    at.write({ "top/@scope": null });
    fs.symlinkSync(at.path("spare/@scope"), at.path("top/@scope"));
  },
};

describe.each([
  ["few", 3],
  ["many", 600],
])("with %s entries", (_, size) => {
  it("finds the topmost additions, but no cache", async () => {
    const { at, additions } = await listed(size);
    expect(await additions()).toEqual([]);
    at.write({ "top/@scope/a/lib/new/deep.js": "", "top/b.js": "", "top/.cache/x": "" });
    expect((await additions()).sort()).toEqual(["/@scope/a/lib/new", "/b.js"]);
  });

  it.each(Object.entries(CHANGES))("notices %s", async (_, change) => {
    const { at, additions } = await listed(size);
    change(at);
    expect(await additions()).toBeUndefined();
  });

  it("notices a write after the clock was set back", async () => {
    const { at, state, additions } = await listed(size);
    state.since += 3_600_000;
    at.write({ [FILE]: "two" });
    expect(await additions()).toBeUndefined();
  });
});
