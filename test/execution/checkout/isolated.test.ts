import fs from "node:fs";
import path from "node:path";
import { afterEach, describe, expect, it, vi } from "vitest";
import { Git } from "../../../src/repo/git/git.ts";
import { TestRepo, tempFolder, tempRepo } from "../../support/repo.ts";
import { open, runOnce } from "./support.ts";

const FILES = { "a.txt": "one\n", "src/b c é.txt": "two\n", ".gitignore": "*.log\n" };
const snapshot = { pick: (snapshots) => snapshots.workingTree() };

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

describe("an isolated checkout", () => {
  it("holds the commit, with history and tags but no remote, outside the repository", async () => {
    const repo = tempRepo(FILES).write({ "a.txt": "dirty\n", "new.txt": "x" });
    repo.git("tag", "v1");
    const workspace = await open(repo);
    expect(workspace.tree.contents()).toEqual(FILES);
    expect(workspace.folder.startsWith(process.env.XDG_CACHE_HOME)).toBe(true);
    expect(workspace.sh("git status --porcelain; git remote; git describe --tags; git log --format=%s")).toBe(
      "v1\nStart",
    );
    expect(workspace.redactor.text(`at ${workspace.folder}/a.txt`)).toBe("at ./a.txt");
  });

  it("is reused for the next commit with three git processes, and resets for free when untouched", async () => {
    const repo = tempRepo(FILES);
    const first = await runOnce(repo, {}, "pwd; touch left.log");
    repo.commit("Move", { "a.txt": null, src: null });
    repo.commit("Swap", { "a.txt/inner": "now a folder", src: "now a file" });
    const run = vi.spyOn(Git.prototype, "run");
    const workspace = await open(repo);
    await workspace.reset();
    expect(run.mock.calls.map(([args]) => args[0]).filter((name) => name !== "rev-parse")).toEqual([
      "ls-tree",
      "ls-files",
      "read-tree",
    ]);
    expect(workspace.folder).toBe(first);
    expect(workspace.tree.files()).toEqual([".gitignore", "a.txt/inner", "src"]);
  });

  it.each([
    "echo owe > a.txt; rm -r src; touch new x.log; mkdir -p empty/dir; mkfifo pipe",
    "git config user.name Other; git tag left; echo x > a.txt; git commit -qam Left; git branch -f main",
    "rm -rf .git",
    "rm -rf .git; echo 'gitdir: /nowhere' > .git",
    "echo x > a.txt; touch .git/index.lock",
    "git update-index --assume-unchanged a.txt; echo owe > a.txt",
    "git update-index --skip-worktree a.txt; rm a.txt",
    "mkdir -p ro/in; touch ro/in/f; chmod -R a-w .",
    "git init -q src; git init -q nested",
    "echo '* text eol=crlf' > .gitattributes; rm a.txt",
    "mv src ../moved; ln -s ../moved src",
    'rm -rf "$PWD"',
  ])("forgets, and keeps from the user's repository: %s", async (line) => {
    const repo = tempRepo(FILES);
    const userState = () => repo.git("for-each-ref") + repo.read(".git/config") + repo.git("count-objects");
    const state = userState();
    const workspace = await open(repo);
    const view =
      "find . -name .git -prune -o -perm -u+w -print | sort; find src -name .git; git status -sb; git for-each-ref; git config user.name; git ls-files -v";
    const clean = workspace.sh(view);
    workspace.sh(line);
    await workspace.reset();
    expect(workspace.sh(view)).toBe(clean);
    expect(workspace.tree.contents()).toEqual(FILES);
    expect(await workspace.changes()).toEqual([]);
    expect(userState()).toBe(state);
  });

  it("names what changed, whatever the index inside says", async () => {
    const workspace = await open(tempRepo(FILES));
    workspace.sh("git update-index --assume-unchanged a.txt; echo owe > a.txt; rm src/*; touch new x.log");
    expect(await workspace.changes()).toEqual(["a.txt", "new", "src/b c é.txt"]);
    await workspace.reset();
    workspace.sh("git commit -q --allow-empty -m Moved");
    expect(await workspace.changes()).toEqual(["HEAD"]);
  });

  it("pays no heed to the user's hooks, line ends, filters or templates", async () => {
    const repo = tempRepo({ ...FILES, ".gitattributes": "a.txt filter=shout\n" });
    const user = new TestRepo(tempFolder());
    const hook = `#!/bin/sh\ntouch ${user.path("ran")}\n`;
    const hooks = ["post-checkout", "post-index-change", "pre-commit"];
    user.write(Object.fromEntries(hooks.map((name) => [`hooks/${name}`, hook])));
    for (const name of hooks) fs.chmodSync(user.path(`hooks/${name}`), 0o755);
    const config = `[core]\nautocrlf=true\nhooksPath=${user.path("hooks")}\n[init]\ntemplateDir=${user.root}\n[filter "shout"]\nsmudge=tr a-z A-Z\n[user]\nname=A\nemail=a@example.com\n`;
    vi.stubEnv("GIT_CONFIG_GLOBAL", user.write({ config }).path("config"));
    const workspace = await open(repo);
    workspace.sh("git commit -q --allow-empty -m Check");
    expect([workspace.tree.read("a.txt"), user.exists("ran")]).toEqual(["one\n", false]);
  });

  it("follows a change of committed attributes", async () => {
    const repo = tempRepo(FILES);
    await runOnce(repo, {}, "true");
    repo.commit("Ask for CRLF", { ".gitattributes": "a.txt text eol=crlf\n" });
    expect((await open(repo)).tree.read("a.txt")).toBe("one\r\n");
  });

  it("checks out a snapshot, also before the first commit", async () => {
    expect((await open(tempRepo().write(FILES), {}, snapshot)).tree.contents()).toEqual(FILES);
    const workspace = await open(tempRepo(FILES).write({ "a.txt": "dirty\n" }), {}, snapshot);
    expect(workspace.sh("cat a.txt; git show HEAD~:a.txt")).toBe("dirty\none");
  });

  it("works in shallow and SHA-256 repositories, and in one that was made anew", async () => {
    const repo = tempRepo(FILES);
    repo.commit("Second");
    expect(await runOnce(repo.clone("--depth=1"), {}, "git log --format=%s")).toBe("Second");
    await runOnce(repo, {}, "true");
    repo.write({ ".git": null }).git("init", "-q", "--object-format=sha256");
    const commit = repo.commit("Anew", { "a.txt": "long\n" });
    expect(await runOnce(repo, {}, "git rev-parse HEAD; cat a.txt")).toBe(`${commit}\nlong`);
  });

  it("leaves out receipts and evidence, and nothing else", async () => {
    const kept = Object.fromEntries(
      [
        "receipts/wave-1.json",
        "receipts/feature/notes.md",
        "receipts/feature/shop/cart/20260101T-notes-Z-a.json",
        "receipts/evidence/ab/cd.txt",
        "receipts/evidence/ab/*.txt",
        "receipts/evidence/[a] é\\?\n.png ",
        "receipts/scans/2026/a.pdf",
        "src/receipts/evidence/a",
      ].map((file) => [file, "x"]),
    );
    const evidence = `receipts/evidence/ab/${"ab".repeat(32)}.txt`;
    const ledger = { [evidence]: "x", "receipts/feature/shop/cart/20260101T000000000Z-a1.json": "{}" };
    const repo = tempRepo({ ...kept, ...ledger });
    const workspace = await open(repo);
    expect(workspace.tree.contents()).toEqual(kept);
    expect(workspace.sh(`git status --porcelain; touch ${evidence}`)).toBe("");
    await workspace.reset();
    expect([workspace.tree.contents(), await workspace.changes()]).toEqual([kept, []]);
  });

  it("reaches borrowed commits, after a reset too", async () => {
    const other = tempRepo({ "other.txt": "far" });
    const workspace = await open(tempRepo(FILES));
    await workspace.borrow([other.path(".git/objects")]);
    const show = `git show ${other.git("rev-parse", "HEAD")}:other.txt`;
    expect(workspace.sh(show)).toBe("far");
    await workspace.reset();
    expect(workspace.sh(show)).toBe("far");
  });
});

describe("submodules", () => {
  function withSubmodules() {
    const [inner, library, repo] = [tempRepo({ "deep.txt": "deep" }), tempRepo({ "lib.txt": "v1" }), tempRepo(FILES)];
    library.git("submodule", "add", inner.root, "inner");
    library.commit("Add inner");
    repo.git("submodule", "add", "--name", "the.lib", library.root, "third party/lib");
    repo.git("submodule", "update", "--init", "--recursive");
    repo.commit("Add the library");
    return { repo, remotes: [inner, library], clone: new TestRepo(repo.path("third party/lib")) };
  }
  const READ = "cd third*/lib; cat lib.txt inner/deep.txt; git status --porcelain";

  it("come from the local clones at the pinned commit, and are reset", async () => {
    const { repo, remotes, clone } = withSubmodules();
    for (const remote of remotes) fs.rmSync(remote.root, { recursive: true });
    clone.commit("Unpinned", { "lib.txt": "v2" });
    const workspace = await open(repo);
    expect(workspace.sh(`git status --porcelain; ${READ}; echo x > lib.txt; touch inner/new`)).toBe("v1deep");
    expect(await workspace.changes()).toEqual(["third party/lib/inner/new", "third party/lib/lib.txt"]);
    await workspace.reset();
    expect(workspace.sh(READ)).toBe("v1deep");
    await workspace.close();
    repo.commit("Pin v2");
    repo.git("submodule", "deinit", "--all", "--force");
    expect(await runOnce(repo, {}, READ)).toBe("v2deep");
  });

  it("stay empty if never initialised, and are refused if the commit is missing", async () => {
    const { repo } = withSubmodules();
    const workspace = await open(repo.clone());
    expect(workspace.sh("ls -A third*/lib")).toBe("");
    expect(workspace.said.join()).toContain("third party/lib is not initialised");
    expect(workspace.warnings).toEqual(workspace.said);
    repo.git("update-index", "--cacheinfo", `160000,${"1".repeat(40)},third party/lib`);
    repo.git("commit", "-m", "Pin what is not there");
    await expect(open(repo)).rejects.toThrow("git submodule update --init --recursive");
  });

  it("bring their uncommitted edits into a snapshot, however deep", async () => {
    const { repo, clone } = withSubmodules();
    const snapshot = { pick: (snapshots) => snapshots.workingTree() };
    for (const text of ["edited", "again"]) {
      clone.write({ "lib.txt": text, "inner/deep.txt": "deeper" });
      const workspace = await open(repo, {}, snapshot);
      expect(workspace.sh(READ)).toBe(`${text}deeper`);
      await workspace.close();
    }
    expect(await runOnce(repo, {}, READ)).toBe("v1deep");
  });

  it("must be clean to run in place", async () => {
    const { repo, clone } = withSubmodules();
    const workspace = await open(repo, { in_place: true });
    clone.write({ "lib.txt": "edited" });
    await expect(workspace.assertUnchanged()).rejects.toThrow("third party/lib");
  });
});

describe("the cache", () => {
  it("gives a second opener its own folder, and evicts only closed checkouts", async () => {
    vi.stubEnv("XDG_CACHE_HOME", tempFolder());
    const repo = tempRepo(FILES);
    const [first, second] = [await open(repo, { keep: 1 }), await open(repo, { keep: 1 })];
    expect(second.folder).not.toBe(first.folder);
    await second.close();
    const last = await runOnce(tempRepo(FILES), { keep: 1 }, "pwd");
    expect([first.folder, second.folder].map(fs.existsSync)).toEqual([true, false]);
    await first.close();
    expect([first.folder, last].filter(fs.existsSync)).toHaveLength(1);
    expect(fs.readdirSync(path.join(process.env.XDG_CACHE_HOME, "verdict/checkouts"))).toHaveLength(1);
  });

  it("moves out of a repository that holds the cache folder, or refuses", async () => {
    const repo = tempRepo(FILES);
    const temporary = tempFolder();
    vi.stubEnv("XDG_CACHE_HOME", repo.path(".cache")).stubEnv("TMPDIR", temporary);
    expect((await open(repo)).folder.startsWith(temporary)).toBe(true);
    vi.stubEnv("TMPDIR", repo.path("tmp"));
    await expect(open(repo)).rejects.toThrow("Set XDG_CACHE_HOME");
    expect(repo.exists(".cache")).toBe(false);
  });

  it.each([
    "echo junk > ../../state",
    "for i in ../git-*; do echo junk > $i/index; done",
    "for i in ../git-*; do touch $i/index.lock; done",
    "rm -rf ../git-*",
  ])("recovers from damage: %s", async (line) => {
    const repo = tempRepo(FILES);
    await runOnce(repo, {}, `echo x > a.txt; ${line}`);
    expect((await open(repo)).tree.contents()).toEqual(FILES);
  });
});

describe("in place", () => {
  it("is the working tree while its source equals the snapshot", async () => {
    const repo = tempRepo(FILES).write({ "receipts/x.json": "{}" });
    const settings = { tests: { run: "true", junit: "junit.xml" } };
    const workspace = await open(repo, { in_place: true, setup: "touch setup.log" }, { settings });
    expect([workspace.folder, workspace.inPlace, repo.exists("setup.log")]).toEqual([repo.root, true, true]);
    workspace.sh("touch junit.xml");
    await workspace.assertUnchanged();
    await workspace.reset();
    workspace.sh("echo x > a.txt");
    expect(await workspace.changes()).toEqual(["a.txt"]);
    await workspace.reset();
    expect(repo.read("a.txt")).toBe("x\n");
    await expect(workspace.assertUnchanged()).rejects.toThrow("changed during the run: a.txt");
    await expect(open(repo, { in_place: true })).rejects.toMatchObject({ code: "NOT_PINNED" });
  });

  it("accepts a snapshot, ignored outputs included", async () => {
    const repo = tempRepo(FILES).write({ "a.txt": "dirty", "out.log": "made" });
    const workspace = await open(repo, { in_place: true }, { pick: (snapshots) => snapshots.workingTree(["out.log"]) });
    expect(await workspace.git.text(["show", `${workspace.snapshot.commit}:out.log`])).toBe("made");
    repo.write({ "out.log": "other" });
    await expect(workspace.assertUnchanged()).rejects.toThrow("out.log");
  });
});
