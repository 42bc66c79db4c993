import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { changeRepo, PLAN, SPEC, verifyChange } from "../support/change.ts";
import { TestRepo, tempFolder } from "../support/repo.ts";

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
});

describe("merge", () => {
  it("makes a merge commit that holds the receipts, keeps the branch and pushes nothing", async () => {
    const repo = await signedOff();
    const { remote } = withRemote(repo);
    const [pushed, receipts] = [refsOf(remote), repo.files("receipts")];
    expect((await repo.verdict("integrate", "merge", "--json")).json).toMatchObject({ status: "done", subject: SPEC });
    expect([repo.git("branch", "--show-current"), repo.git("status", "--porcelain")]).toEqual(["main", ""]);
    expect(repo.git("rev-parse", "HEAD^2")).toBe(repo.git("rev-parse", "slugs"));
    expect([repo.git("ls-files", "receipts").split("\n"), refsOf(remote)]).toEqual([receipts, pushed]);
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

  it.each([
    ["pre-merge-commit", "echo not today >&2; exit 1", "not today"],
    ["pre-commit", "echo x >>src/slug.js; git add src", "Source changed"],
  ])("stops for a %s hook", async (hook, script, message) => {
    const repo = await signedOff();
    const main = repo.git("rev-parse", "main");
    writeScript(repo.path(`.git/hooks/${hook}`), script);
    const { code, stderr } = await repo.verdict("integrate", "merge");
    expect([code, stderr, repo.git("rev-parse", "main")]).toEqual([1, expect.stringContaining(message), main]);
  });
});

describe("pr", () => {
  it("pushes the branch with its receipts, and opens a pull request under the spec's title", async () => {
    const repo = await signedOff();
    const { remote, ghArguments } = withRemote(repo);
    expect((await repo.verdict("integrate", "pr")).stdout).toBe("https://example.invalid/pull/7\n");
    expect(ghArguments().slice(0, -2).join(" ")).toBe("pr create --base main --head slugs --title safe slugs --body");
    for (const text of [SPEC, PLAN, "tests: passed", "## Open"]) expect(ghArguments().at(-2)).toContain(text);
    expect(remote.git("ls-tree", "--name-only", "slugs")).toContain("receipts");
    expect(repo.git("rev-parse", "@{upstream}")).toBe(repo.git("rev-parse", "HEAD"));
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
