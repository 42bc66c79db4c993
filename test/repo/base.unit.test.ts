import { expect, it, onTestFinished, vi } from "vitest";
import { findNamedBase, findSinceBase } from "../../src/repo/git/base.ts";
import { Repository } from "../../src/repo/git/repository.ts";
import { tempRepo } from "../support/repo.ts";

it("sends a user of native Windows to WSL", async () => {
  const platform = vi.spyOn(process, "platform", "get").mockReturnValue("win32");
  onTestFinished(() => platform.mockRestore());
  await expect(Repository.open(".")).rejects.toThrow("inside WSL");
});

it("measures from HEAD on the default branch, and from its nearer copy on any other", async () => {
  const repo = tempRepo({ a: "1" });
  const repository = await Repository.open(repo.root);
  const first = repo.git("rev-parse", "HEAD");
  const second = repo.commit("Second", { a: "2" });
  repo.git("update-ref", "refs/remotes/origin/main", first);
  expect(await findSinceBase(repository)).toEqual({ name: "HEAD", mergeBase: second });

  repo.git("switch", "--quiet", "-c", "work");
  repo.commit("Work", { a: "3" });
  expect(await findSinceBase(repository)).toEqual({ name: "main", mergeBase: second, isBranch: true });
  repo.git("update-ref", "refs/remotes/origin/main", second);
  repo.git("branch", "--force", "main", first);
  expect(await findSinceBase(repository)).toEqual({ name: "origin/main", mergeBase: second, isBranch: true });
  expect(await findSinceBase(repository, "main")).toEqual({ name: "main", mergeBase: first });

  repo.git("branch", "-D", "main");
  expect(await findNamedBase(repository, "main")).toEqual({ name: "origin/main", mergeBase: second });
  await expect(findSinceBase(repository, "nope")).rejects.toThrow("--since nope names no commit");
});

it("asks git again about a commit that was missing, and about a name that has moved", async () => {
  const [repo, other] = [tempRepo({ a: "1" }), tempRepo({ b: "1" })];
  const { git } = await Repository.open(repo.root);
  const [first, foreign] = [repo.git("rev-parse", "HEAD"), other.git("rev-parse", "HEAD")];
  expect([await git.resolveCommit(foreign), await git.isAncestor(foreign, foreign)]).toEqual([undefined, false]);
  expect(await git.resolveCommit("HEAD")).toBe(first);

  repo.git("fetch", "--quiet", other.root);
  const second = repo.commit("Second", { a: "2" });
  expect([await git.resolveCommit(foreign), await git.isAncestor(foreign, foreign)]).toEqual([foreign, true]);
  expect(await git.resolveCommit("HEAD")).toBe(second);
});

it("does not guess among branches when none has a default branch's name", async () => {
  const repo = tempRepo({ a: "1" });
  const repository = await Repository.open(repo.root);
  repo.git("branch", "-M", "live");
  expect((await findSinceBase(repository)).name).toBe("HEAD");
  repo.git("switch", "--quiet", "-c", "work");
  await expect(findSinceBase(repository)).rejects.toThrow("Name it with --since");
});

it("takes a branch for the base, not a tag or a local branch that has its name", async () => {
  const repo = tempRepo({ a: "1" });
  const first = repo.git("rev-parse", "HEAD");
  repo.git("update-ref", "refs/remotes/origin/main", first);
  repo.git("tag", "v1");
  repo.git("switch", "--quiet", "-c", "origin/main");
  repo.commit("Work", { a: "2" });
  repo.git("tag", "main");
  const repository = await Repository.open(repo.root);
  for (const name of ["main", "origin/main", "v1"])
    expect(await findSinceBase(repository, name)).toMatchObject({ mergeBase: first });
});
