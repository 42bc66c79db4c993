import fs from "node:fs";
import { beforeAll, describe, expect, it } from "vitest";
import { canonicalJson, digestOf } from "../../src/base/digest.ts";
import { subjectFolder, subjectOfFolder } from "../../src/ledger/paths.ts";
import { passingRepo } from "../support/feature.ts";

describe("audit", () => {
  let origin;
  let first;
  let last;
  let evidence;
  beforeAll(async () => {
    origin = passingRepo();
    origin.commit("Files of our own", { "receipts/notes.json": "{}", "receipts/feature/README.md": "Ours" });
    await origin.verdict("verify", "shop/cart");
    await origin.verdict("verify", "shop/cart");
    origin.commit("Keep them");
    [first, last] = origin.receiptFiles();
    [evidence] = origin.receipts()[0].evidence;
  });
  const problemsIn = async (repo, ...flags) => {
    const { code, json } = await repo.verdict("audit", "--json", ...flags);
    expect(json).toHaveProperty("problems");
    expect(code).toBe(json.problems.length > 0 ? 1 : 0);
    return json.problems.map(({ code: kind, path }) => `${kind} ${path}`);
  };
  const edit = (repo, file, change) => repo.write({ [file]: { ...JSON.parse(repo.read(file)), ...change } });

  it("finds an untouched ledger intact, also in a clone with core.autocrlf", async () => {
    expect(await problemsIn(origin, "--since", "HEAD~")).toEqual([]);
    const clone = origin.clone("-c", "core.autocrlf=true");
    expect(clone.read(evidence)).toContain("\r\n");
    expect(await problemsIn(clone)).toEqual([]);
    expect([(await clone.verdict("check")).code, (await clone.verdict("rebuild", "--check")).code]).toEqual([0, 0]);
  });

  it.each([
    ["an edited receipt", (repo) => edit(repo, last, { label: "great" }), () => [`EDITED ${last}`]],
    [
      "a truncated receipt",
      (repo) => repo.write({ [last]: repo.read(last).slice(0, 99) }),
      () => [`UNREADABLE ${last}`],
    ],
    ["an invalid receipt", (repo) => edit(repo, last, { outcome: "great" }), () => [`INVALID ${last}`]],
    ["a newer format", (repo) => edit(repo, last, { format: 4 }), () => [`NEWER_FORMAT ${last}`]],
    ["a missing receipt", (repo) => repo.write({ [first]: null }), () => [`MISSING_PARENT ${last}`]],
    [
      "a moved receipt",
      (repo) => repo.git("mv", last, "receipts/feature/shop"),
      () => [`UNREADABLE ${last.replace("cart/", "")}`],
    ],
    ["a renamed receipt", (repo) => repo.git("mv", last, `${last}.bak`), () => [`MISPLACED ${last}.bak`]],
    [
      "a receipt that is a link",
      (repo) => repo.write({ [last]: null }) + fs.symlinkSync(origin.path(last), repo.path(last)),
      () => [`UNREADABLE ${last}`],
    ],
    ["edited evidence", (repo) => repo.write({ [evidence]: "fine" }), () => [`EDITED_EVIDENCE ${evidence}`]],
    ["missing evidence", (repo) => repo.write({ [evidence]: null }), () => [`MISSING_EVIDENCE ${evidence}`]],
    [
      "moved evidence",
      (repo) => repo.git("mv", evidence, "receipts/evidence"),
      () => [`MISPLACED_EVIDENCE ${evidence.replace(/\/..\//, "/")}`, `MISSING_EVIDENCE ${evidence}`],
    ],
  ])("names %s", async (_, damage, expected) => {
    const repo = origin.clone();
    damage(repo);
    expect(await problemsIn(repo)).toEqual(expected());
  });

  // specscore:verifies feature/durable-ledger#ac:loss-is-evident
  it("names, with --since, a newest receipt that was deleted or rewritten with a fresh digest", async () => {
    const repo = origin.clone().write({ [last]: null });
    expect(await problemsIn(repo)).toEqual([]);
    expect(await problemsIn(repo, "--since", "HEAD")).toEqual([`REMOVED ${last}`]);
    repo.commit("Drop it");
    expect(await problemsIn(repo, "--since", "HEAD~2")).toEqual([`REMOVED ${last}`]);
    const forged = { ...JSON.parse(origin.read(last)), label: "great", digest: undefined };
    repo.commit("Forge it", { [last]: { ...forged, digest: digestOf(forged) } });
    expect(await problemsIn(repo, "--since", "HEAD~2")).toEqual([`EDITED ${last}`]);
  });

  it.each([true, false])("never lets a damaged receipt pass or hide the others (index warm: %s)", async (isWarm) => {
    const repo = origin.clone();
    if (isWarm) await repo.verdict("status");
    edit(repo, last, { format: 4 });
    const check = await repo.verdict("check");
    expect([check.code, check.stdout]).toEqual([1, expect.stringContaining("upgrade verdict")]);
    expect((await repo.verdict("log", "--json")).json.receipts).toHaveLength(1);
    expect((await repo.verdict("rebuild")).code).toBe(1);
    await repo.verdict("verify", "shop/cart");
    expect((await repo.verdict("check")).code).toBe(0);
  });
});

describe("stored forms", () => {
  it("writes canonical JSON with keys in UTF-16 order and JavaScript's numbers", () => {
    const value = { b: [1e21, 0.5, -0, null], "\ufb33": 1, "😀": 2, 10: 3, 9: { z: undefined, a: "\u000f\n€" } };
    expect(canonicalJson(value)).toBe('{"10":3,"9":{"a":"\\u000f\\n€"},"b":[1e+21,0.5,0,null],"😀":2,"\ufb33":1}');
  });

  it.each(["shop/cart", "../x", "/etc/passwd", ".git/hooks", "a b/é.md", "main..HEAD", "HEAD~3", "a//b", "%2E"])(
    "keeps the subject %s inside its gate's folder, and reads it back",
    (subject) => {
      const folder = subjectFolder("doc", subject).slice("receipts/doc/".length);
      expect(folder).toMatch(/^[\w%-][\w.%-]*(\/[\w%-][\w.%-]*)*$/);
      expect(subjectOfFolder(folder)).toBe(subject);
    },
  );
});
