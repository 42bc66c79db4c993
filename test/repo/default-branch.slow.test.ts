import { execFileSync } from "node:child_process";
import { expect, it } from "vitest";
import { openProject } from "../../src/api/open.ts";
import { attestReview } from "../../src/index.ts";
import { findBase } from "../../src/repo/base.ts";
import { agent } from "../hosts/hooks/shop.ts";
import { tempRepo } from "../support/repo.ts";

const SETTINGS = { "verdict.yaml": { tests: { run: "true" } } };
const baseOf = async ({ root }) => (await findBase(await openProject({ cwd: root }))).mergeBase;

it("begins at the adoption of verdict, or where the clone began", async () => {
  const repo = tempRepo({ a: "1" });
  const before = repo.commit("Before", { a: "2" });
  expect(await baseOf(repo)).toBe(before);
  const adoption = repo.commit("Adopt", SETTINGS);
  const work = repo.commit("Work", { a: "3" });
  expect(await baseOf(repo)).toBe(adoption);
  expect(await baseOf(repo.clone())).toBe(work);
  repo.git("config", "verdict.base", work);
  expect(await baseOf(repo)).toBe(work);
});

it("sees work that was committed together with the settings that init wrote", async () => {
  const repo = tempRepo({ a: "1" });
  const start = repo.git("rev-parse", "HEAD");
  await repo.verdict("init", "--no-trial");
  repo.commit("Adopt, and work", { a: "2" });
  expect(await baseOf(repo)).toBe(start);
});

it("is not moved by a push, and leaves out what was pulled", async () => {
  const origin = tempRepo(SETTINGS);
  origin.git("config", "receive.denyCurrentBranch", "updateInstead");
  const repo = origin.clone();
  const commitAsOther = (file) => {
    origin.commit("Theirs", { [file]: "1" });
    const env = { ...process.env, GIT_COMMITTER_EMAIL: "other@example.com" };
    execFileSync("git", ["commit", "--amend", "--no-edit"], { cwd: origin.root, env });
    repo.git("pull", "--quiet", "--no-rebase", "--no-edit");
    return origin.git("rev-parse", "HEAD");
  };
  const first = commitAsOther("b");
  expect(await baseOf(repo)).toBe(first);
  repo.commit("Mine", { a: "1" });
  expect(await baseOf(repo)).toBe(first);
  const merged = commitAsOther("c");
  expect(await baseOf(repo)).toBe(merged);
  repo.git("push", "--quiet");
  expect(await baseOf(repo)).toBe(merged);
});

it("moves only to work that was done or accepted", async () => {
  const repo = tempRepo(SETTINGS);
  const start = repo.git("rev-parse", "HEAD");
  const done = async (...args) => (await repo.verdict("done", ...args)).code;
  repo.commit("Claim it\n\nVerifies: spec.md#ac-9", { a: "1" });
  expect([await done(), await done("--since", "HEAD"), await baseOf(repo)]).toEqual([1, 0, start]);
  repo.git("commit", "--amend", "-m", "Claim nothing");
  const fixed = repo.git("rev-parse", "HEAD");
  expect([await done(), await baseOf(repo)]).toEqual([0, fixed]);

  // Work that was done before its commit counts, even at a stop that kept no receipt, unless the commit claims more.
  for (const a of ["2", "3"]) expect(await agent(repo.write({ a })).stop()).toEqual({});
  const committed = repo.commit("Commit it");
  expect(await baseOf(repo)).toBe(committed);
  repo.git("commit", "--amend", "-m", "Commit it\n\nVerifies: spec.md#ac-9");
  expect(await baseOf(repo)).toBe(fixed);
  repo.git("commit", "--amend", "-m", "Commit it");

  const loosened = repo.commit("Loosen", { "verdict.yaml": { tests: { run: "exit 0" } } });
  expect(await done()).toBe(3);
  expect(await baseOf(repo)).not.toBe(loosened);
  await attestReview({ cwd: repo.root, confirm: async () => true });
  expect(await baseOf(repo)).toBe(loosened);
});
