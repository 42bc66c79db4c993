import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { changeRepo, PLAN, SPEC, verifyChange } from "../../support/change.ts";
import { TestRepo, tempFolder } from "../../support/repo.ts";

const approve = (repo, ...args) => repo.verdict("attest", "change", "--approve", "--yes", ...args);
const refsOf = (repo) => repo.git("for-each-ref") + repo.git("branch", "--show-current");

async function signedOff(options) {
  const repo = changeRepo(options);
  await verifyChange(repo);
  await approve(repo);
  return repo;
}

async function expectRefusal(repo, args, message) {
  const before = refsOf(repo);
  const { code, stderr } = await repo.verdict("integrate", ...args);
  expect(stderr).toContain(message);
  expect([code, refsOf(repo)]).toEqual([2, before]);
}

function writeScript(file, body) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
}

/** Gives the repository a bare `origin` in a scratch folder, and a stand-in `gh` that records its arguments. */
function withRemote(repo, gh = "echo https://example.invalid/pull/7") {
  const [remote, bin] = [new TestRepo(tempFolder()), tempFolder()];
  remote.git("init", "--quiet", "--bare");
  repo.git("remote", "add", "origin", remote.root);
  repo.git("push", "--quiet", "origin", "main");
  writeScript(path.join(bin, "gh"), `printf '%s\\0' "$@" >"$0.args"\n${gh}`);
  repo.env.PATH = `${bin}:${process.env.PATH}`;
  const calls = path.join(bin, "gh.args");
  return { remote, ghArguments: () => (fs.existsSync(calls) ? fs.readFileSync(calls, "utf8").split("\0") : []) };
}

describe("sign-off", () => {
  it("is needed, is withdrawn by a rejection or a new run, and buys one option", async () => {
    const repo = changeRepo();
    await expectRefusal(repo, ["merge"], "never been verified");
    await verifyChange(repo);
    await expectRefusal(repo, ["merge"], "not signed off");
    await approve(repo);
    await repo.verdict("attest", "change", "--reject", "--yes");
    await expectRefusal(repo, ["merge"], "is rejected");
    expect((await repo.verdict("check", "change")).code).toBe(1);
    await approve(repo);
    await verifyChange(repo);
    await expectRefusal(repo, ["merge"], "not signed off");

    expect((await approve(repo)).stdout).toContain("Signed off by Test");
    await expectRefusal(repo, ["merge", "pr"], "Choose one option");
    const before = [refsOf(repo), repo.contents()];
    expect((await repo.verdict("integrate", "keep")).stdout).toBe("Kept as is: nothing was run.\n");
    expect([refsOf(repo), repo.contents()]).toEqual(before);
    await expectRefusal(repo, ["merge"], 'went to "keep"');
  });

  it("overrides only with the gap named, which lets it ship but never pass a check", async () => {
    const repo = changeRepo({ settings: { build: "false" } });
    const { ghArguments } = withRemote(repo);
    await verifyChange(repo);
    expect(await approve(repo)).toMatchObject({ code: 2, stderr: expect.stringContaining("--note") });
    expect((await approve(repo, "--note", "The build is broken on main too")).stdout).toContain("Overridden by Test");
    expect((await repo.verdict("check", "change")).code).toBe(1);
    expect((await repo.verdict("integrate", "pr")).code).toBe(0);
    expect(ghArguments().at(-2)).toMatch(/not ready[\s\S]*The gap: The build is broken on main too\n- build failed/);
  });

  it("does not ship a dirty tree, a detached HEAD, a later commit or a diff that grew", async () => {
    const repo = changeRepo();
    repo.git("switch", "--quiet", "main");
    repo.commit("Unswept", { "other.js": "" });
    repo.git("rebase", "--quiet", "main", "slugs");
    await verifyChange(repo);
    await approve(repo);
    await expectRefusal(repo, ["pr"], 'no remote "origin"');
    repo.write({ "new.js": "" });
    await expectRefusal(repo, ["keep"], "not clean: new.js");
    repo.write({ "new.js": null }).git("switch", "--quiet", "--detach");
    await expectRefusal(repo, ["merge"], "HEAD is detached");
    repo.git("switch", "--quiet", "slugs");
    const elsewhere = tempFolder();
    repo.git("worktree", "add", "--quiet", elsewhere, "main");
    await expectRefusal(repo, ["merge"], "main is checked out in");
    repo.git("-C", elsewhere, "reset", "--quiet", "--hard", "HEAD^");
    await expectRefusal(repo, ["merge"], "other.js, which was not swept");
    repo.commit("Later", { "src/slug.js": "slug\n" });
    await expectRefusal(repo, ["merge"], "is stale");
  });

  it("does not ship without its base, its plan or an intact receipt, nor what the base already holds", async () => {
    const repo = await signedOff();
    await expectRefusal(repo, ["squash"], "Choose one option");
    repo.git("branch", "-m", "main", "trunk");
    await expectRefusal(repo, ["merge"], "main, is no branch here");
    repo.git("branch", "main", "slugs");
    await expectRefusal(repo, ["merge"], "main already holds all of slugs");
    repo.git("branch", "-M", "trunk", "main");
    repo.write({ ".git/MERGE_HEAD": repo.git("rev-parse", "main") });
    await expectRefusal(repo, ["keep"], "under way");
    repo.write({ ".git/MERGE_HEAD": null, [PLAN]: null });
    await expectRefusal(repo, ["merge"], "There is no plan");
    repo.git("restore", PLAN);
    const signed = repo.files("receipts/change").find((file) => repo.read(file).includes('"attestation"'));
    const edited = repo.read(signed).replace('"safe slugs"', '"other"');
    repo.write({ [signed]: null }).write({ [signed]: edited });
    await expectRefusal(repo, ["merge"], signed.replace(".results", ""));
  });
});

describe("merge", () => {
  it("merges the swept commit, keeps the branch, and neither commits the receipts nor pushes", async () => {
    const repo = await signedOff();
    const { remote } = withRemote(repo);
    const [pushed, swept] = [refsOf(remote), repo.git("rev-parse", "HEAD")];
    const { stdout, stderr } = await repo.verdict("integrate", "merge");
    expect([stdout, stderr]).toEqual([
      expect.stringContaining("Merged slugs"),
      expect.stringContaining("not committed"),
    ]);
    expect([repo.git("branch", "--show-current"), repo.git("status", "--porcelain")]).toEqual([
      "main",
      expect.stringContaining("?? receipts/"),
    ]);
    expect([repo.git("rev-parse", "HEAD^2"), repo.git("rev-parse", "slugs"), refsOf(remote)]).toEqual([
      swept,
      swept,
      pushed,
    ]);
  });

  it("takes along receipts that were committed after the sign-off", async () => {
    const repo = await signedOff();
    repo.git("add", "receipts");
    await expectRefusal(repo, ["merge"], "staged. Commit or unstage");
    repo.commit("Keep the receipts");
    expect((await repo.verdict("integrate", "merge", "--json")).json).toMatchObject({ status: "done", subject: SPEC });
    expect((await repo.clone().verdict("check", "change")).code).toBe(0);
  });

  it("leaves a conflict to the user, and ignored receipts where they are", async () => {
    const repo = await signedOff({ base: { ".gitignore": "receipts/\n" } });
    repo.git("switch", "--quiet", "main");
    repo.commit("Rival", { "src/slug.js": "rival\n" });
    repo.git("switch", "--quiet", "slugs");
    const { code, stderr } = await repo.verdict("integrate", "merge");
    expect([code, stderr]).toEqual([1, expect.stringContaining("conflicts in src/slug.js")]);
    expect(repo.read("src/slug.js")).toContain("<<<<<<<");
    expect(repo.receipts()).toHaveLength(2);
  });

  it("stops for a hook", async () => {
    const repo = await signedOff();
    const main = repo.git("rev-parse", "main");
    writeScript(repo.path(".git/hooks/pre-merge-commit"), "echo not today >&2; exit 1");
    const { code, stderr } = await repo.verdict("integrate", "merge");
    expect([code, stderr, repo.git("rev-parse", "main")]).toEqual([1, expect.stringContaining("not today"), main]);
  });
});

describe("pr", () => {
  it("pushes the swept commit, and opens a pull request under the spec's title", async () => {
    const repo = await signedOff();
    const { remote, ghArguments } = withRemote(repo);
    expect((await repo.verdict("integrate", "pr")).stdout).toBe("https://example.invalid/pull/7\n");
    expect(ghArguments().slice(0, -2).join(" ")).toBe("pr create --base main --head slugs --title safe slugs --body");
    for (const text of [SPEC, PLAN, "tests: passed", "## Open"]) expect(ghArguments().at(-2)).toContain(text);
    expect(remote.git("rev-parse", "slugs")).toBe(repo.receipts()[0].revision);
    expect(repo.git("rev-parse", "@{upstream}")).toBe(repo.git("rev-parse", "HEAD"));
  });

  it("pushes nothing when gh is missing", async () => {
    const repo = await signedOff();
    const { remote } = withRemote(repo);
    const [pushed, bin] = [refsOf(remote), tempFolder()];
    for (const name of ["git", "sh", "bash"]) {
      const folder = process.env.PATH.split(":").find((each) => fs.existsSync(path.join(each, name)));
      fs.symlinkSync(path.join(folder, name), path.join(bin, name));
    }
    repo.env.PATH = bin;
    await expectRefusal(repo, ["pr"], "gh, is not on PATH");
    expect(refsOf(remote)).toBe(pushed);
  });

  it("never forces a push, and keeps the sign-off when the push or gh fails", async () => {
    const repo = await signedOff();
    const { remote, ghArguments } = withRemote(repo, "echo log in first >&2; exit 4");
    const theirs = repo.git("commit-tree", "-p", "main", "-m", "Theirs", "main^{tree}");
    repo.git("push", "--quiet", "origin", `${theirs}:refs/heads/slugs`);
    repo.git("config", "remote.origin.push", "+refs/heads/*:refs/heads/*");
    expect((await repo.verdict("integrate", "pr")).code).toBe(1);
    expect([remote.git("rev-parse", "slugs"), ghArguments()]).toEqual([theirs, []]);

    remote.git("branch", "-D", "slugs");
    expect((await repo.verdict("integrate", "pr")).stderr).toContain("pushed, but gh pr create failed: log in first");
    expect((await repo.verdict("integrate", "keep")).code).toBe(0);
  });
});
