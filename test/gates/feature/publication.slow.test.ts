import fs from "node:fs";
import { afterEach, describe, expect, it, vi } from "vitest";
import { pushDenial, resolvePolicy } from "../../../src/gates/feature/publication/policy.ts";
import { publishFiles } from "../../../src/gates/feature/publication/publish.ts";
import { Git } from "../../../src/repo/git/git.ts";
import { Repository } from "../../../src/repo/git/repository.ts";
import { TestRepo, tempFolder, tempRepo, until } from "../../support/repo.ts";
import { scriptRunner } from "../../support/script.ts";

const [STAGE, COMMIT, PUSH] = [["stage"], ["stage", "commit"], ["stage", "commit", "push"]];
const RECEIPT = "receipts/feature/cart/1.json";
const VIEW = "spec/[é] cart/_verify/README.md";
const REQUEST = { files: [RECEIPT, VIEW], receiptPath: RECEIPT, branch: "topic", message: "Verify cart" };

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

function policyOf(project, user) {
  const home = new TestRepo(tempFolder()).write({ "specscore/config.yaml": { publication: user } });
  vi.stubEnv("XDG_CONFIG_HOME", home.root);
  const file = typeof project === "string" || Buffer.isBuffer(project) ? project : { publication: project };
  return resolvePolicy(new TestRepo(tempFolder()).write({ "specscore.yaml": file }).root);
}

/** A repository on `topic`, which tracks a bare remote, with a finished run's files in its working tree. */
function afterRun(actions, files = {}) {
  const remote = new TestRepo(tempFolder());
  remote.git("init", "--bare");
  const repo = tempRepo({ "specscore.yaml": { publication: { default: { actions } } }, "code.js": "1", ...files });
  repo.git("remote", "add", "origin", remote.root);
  repo.git("switch", "-c", "topic");
  repo.git("push", "-u", "origin", "main", "topic");
  repo.write({ [RECEIPT]: "{}", [VIEW]: "# Runs\n" });
  return { repo, remote, start: repo.git("rev-parse", "HEAD") };
}

async function publish(repo, overrides = {}, said = []) {
  const repository = await Repository.open(repo.root);
  const isOurs = (file) => file.startsWith("receipts/");
  return publishFiles({ ...REQUEST, repository, isOurs, progress: (line) => said.push(line), ...overrides });
}

function hook(repo, name, body) {
  fs.chmodSync(repo.write({ [`.git/hooks/${name}`]: `#!/bin/sh\n${body}\n` }).path(`.git/hooks/${name}`), 0o755);
}

const names = (repo, ...args) =>
  repo
    .git(...args, "-z", "--name-only")
    .split("\0")
    .filter(Boolean);
const skipped = (action, reason) => ({ action, reason: expect.stringContaining(reason) });

describe("the policy", () => {
  const event = (actions) => ({ events: { "verify.completed": { actions } } });

  it.each([
    [{}, undefined, []],
    [{}, { default: { actions: STAGE } }, STAGE],
    [{ default: {} }, { commands: { verify: event(PUSH) } }, []],
    [{ default: { actions: PUSH }, ...event(COMMIT) }, {}, COMMIT],
    [{ ...event(COMMIT), commands: { verify: { default: { actions: STAGE } } } }, {}, STAGE],
    [{ ...event(COMMIT), commands: { verify: { actions: STAGE } } }, {}, STAGE],
    [{ commands: { verify: { default: { actions: STAGE }, ...event(PUSH) } } }, {}, PUSH],
    [{ default: { actions: STAGE }, commands: { plan: event(PUSH), verify: { milestones: {} } } }, {}, STAGE],
    [{ default: { actions: STAGE }, ...event(["push"]) }, {}, STAGE],
  ])("of project %j and user %j is %j", (project, user, actions) => {
    expect(policyOf(project, user).actions).toEqual(actions);
  });

  it.each([
    [{}, {}, ["topic", "release", "release/1/fix"], ["main", "master", "release/1"]],
    [{ deny_branches: [] }, {}, ["main", "release/1"], []],
    [{}, { deny_branches: [] }, ["topic"], ["main"]],
    [{ deny_branches: ["a"] }, { deny_branches: ["hot-*"] }, ["main"], ["a", "hot-1"]],
    [
      { allow_branches: ["topic/*", "main"] },
      { allow_branches: ["mine"] },
      ["topic/a", "mine"],
      ["topic", "topic/a/b", "main"],
    ],
  ])("with branch rules %j and %j allows %j and denies %j", (project, user, allowed, denied) => {
    const policy = policyOf({ push: project }, { push: user });
    expect([...allowed, ...denied].filter((branch) => pushDenial(policy, branch))).toEqual(denied);
  });

  it("is read as people save it, and refused by name when it cannot be", () => {
    const text = "\ufeffpublication:\r\n  default:\r\n    actions: [stage]\r\n";
    for (const file of [text, Buffer.from(text, "utf16le")]) expect(policyOf(file).actions).toEqual(STAGE);
    expect(policyOf({ default: { actions: "push" } }).warnings.join()).toContain("publication.default is ignored");
    expect(() => policyOf("publication: [")).toThrow("specscore.yaml is not valid YAML");
    expect(() => policyOf({ push: { deny_branches: { main: true } } })).toThrow("must be a list");
  });
});

describe("publishing", () => {
  it("does nothing, in one line and with no git process, when no policy is set", async () => {
    const repository = await Repository.open(tempRepo({ a: "a" }).root);
    const [run, said] = [vi.spyOn(Git.prototype, "run"), []];
    expect(await publishFiles({ ...REQUEST, repository, progress: (line) => said.push(line) })).toEqual({
      ...{ resolved_actions: [], executed_actions: [], skipped_actions: [], commit_sha: null, push_target: null },
    });
    expect([run.mock.calls.length, said.length]).toEqual([0, 1]);
  });

  it("stages only the manifest", async () => {
    const { repo } = afterRun(STAGE);
    repo.write({ "code.js": "2", "spec/é cart/_verify/README.md": "matches the manifest as a glob" });
    expect(await publish(repo)).toMatchObject({ executed_actions: STAGE, commit_sha: null });
    expect(names(repo, "diff", "--cached")).toEqual(REQUEST.files);
  });

  it("commits only the manifest, pushes it, discloses that, and repeats as a no-op", async () => {
    const { repo, remote } = afterRun(PUSH, { "old.md": "a view that is no longer produced" });
    repo.write({ "code.js": "2", "receipts/other.json": "{}", "old.md": null }).git("add", "receipts/other.json");
    const [files, said] = [["old.md", ...REQUEST.files, "never-written.md"], []];
    const result = await publish(repo, { files }, said);
    const sha = repo.git("rev-parse", "HEAD");
    expect(result).toMatchObject({
      executed_actions: PUSH,
      skipped_actions: [],
      commit_sha: sha,
      push_target: "origin/topic",
    });
    expect(names(repo, "diff", "HEAD~", "HEAD")).toEqual(files.slice(0, 3));
    expect(names(repo, "diff", "--cached")).toEqual(["receipts/other.json"]);
    for (const word of ["specscore.yaml", "publication.default", "origin/topic", VIEW])
      expect(said.join()).toContain(word);

    const later = repo.commit("The user's own work");
    expect(await publish(repo, { files })).toEqual(result);
    expect([repo.git("rev-parse", "HEAD"), remote.git("rev-parse", "topic")]).toEqual([later, sha]);
  });

  it.each([
    ["unrelated paths are staged: code.js", STAGE, (repo) => repo.write({ "code.js": "2" }).git("add", "code.js")],
    ["the branch changed from topic to other", [], (repo) => repo.git("switch", "-c", "other")],
    ["to a detached HEAD", [], (repo) => repo.git("switch", "--detach")],
    ["a merge is under way", [], (repo) => repo.write({ ".git/MERGE_HEAD": repo.git("rev-parse", "HEAD") })],
    ["a rebase is under way", [], (repo) => repo.git("-c", "sequence.editor=echo break >", "rebase", "-i", "HEAD")],
    ["ignored by git", [], (repo) => repo.write({ ".git/info/exclude": "receipts/\n_verify/\n" })],
    [
      "lint failed",
      STAGE,
      (repo) => hook(repo, "pre-commit", "read line; read line </dev/tty; echo lint failed; exit 1"),
    ],
    ["index.lock", [], (repo) => repo.write({ ".git/index.lock": "" })],
    ["no upstream", COMMIT, (repo) => repo.git("branch", "--unset-upstream")],
    ["branch main is denied", COMMIT, (repo) => repo.git("branch", "--set-upstream-to=origin/main")],
    ["not today", COMMIT, (repo) => hook(repo, "pre-push", "echo not today >&2; exit 1")],
    ["also holds unrelated paths: x", COMMIT, (repo) => hook(repo, "pre-commit", "touch x; git add x")],
    ["git push failed", COMMIT, (repo) => repo.git("remote", "set-url", "origin", repo.path("gone"))],
  ])("records why it stops: %s", async (reason, executed, disturb) => {
    const { repo, remote, start } = afterRun(PUSH);
    disturb(repo);
    const result = await publish(repo);
    expect(result.executed_actions).toEqual(executed);
    expect(result.skipped_actions).toEqual(PUSH.slice(executed.length).map((action) => skipped(action, reason)));
    expect(JSON.stringify(result)).not.toContain(repo.root);
    expect(repo.git("rev-parse", "HEAD")).toBe(result.commit_sha ?? start);
    expect(names(repo, "diff", "--cached", start).includes(RECEIPT)).toBe(executed.length > 0);
    expect(remote.git("rev-parse", "main", "topic")).toBe(`${start}\n${start}`);
  });

  it("does not push from a detached HEAD", async () => {
    const { repo } = afterRun(PUSH);
    repo.git("switch", "--detach");
    expect((await publish(repo, { branch: null })).skipped_actions).toEqual([skipped("push", "detached")]);
  });

  it("never forces a push, whatever the remote's refspec says", async () => {
    const { repo, remote } = afterRun(PUSH);
    const other = remote.clone("--branch=topic");
    const theirs = other.commit("Theirs");
    other.git("push");
    repo.git("config", "remote.origin.push", "+refs/heads/*:refs/heads/*");
    expect((await publish(repo)).skipped_actions).toEqual([skipped("push", "rejected")]);
    expect(remote.git("rev-parse", "topic")).toBe(theirs);
  });

  it("leaves out ignored files, and commits the rest once", async () => {
    const { repo } = afterRun(COMMIT, { ".gitignore": "receipts/\n" });
    const result = await publish(repo);
    expect(result).toMatchObject({ executed_actions: COMMIT, skipped_actions: [skipped("stage", RECEIPT)] });
    expect(names(repo, "diff", "HEAD~", "HEAD")).toEqual([VIEW]);
    expect(await publish(repo)).toEqual(result);
  });

  it("waits for an index that is held for a moment", async () => {
    const { repo } = afterRun(COMMIT);
    repo.write({ ".git/index.lock": "" });
    setTimeout(() => repo.write({ ".git/index.lock": null }), 500);
    expect((await publish(repo)).executed_actions).toEqual(COMMIT);
  });

  it("leaves no lock and makes no second commit when killed during a hook", async () => {
    const start = await scriptRunner("src/gates/feature/publication/publish.ts", "src/repo/git/repository.ts");
    const { repo } = afterRun(COMMIT);
    hook(repo, "pre-commit", "touch .git/in-hook; until [ -e .git/go ]; do sleep 0.05; done");
    const running = start(`const repository = await lib.Repository.open(${JSON.stringify(repo.root)});
      await lib.publishFiles({ ...${JSON.stringify(REQUEST)}, repository, isOurs: () => false, progress() {} });`);
    await until(() => repo.exists(".git/in-hook"));
    running.child.kill("SIGKILL");
    await running.done;
    const recovery = publish(repo);
    repo.write({ ".git/go": "" });
    expect((await recovery).commit_sha).toBe(repo.git("rev-parse", "HEAD"));
    expect(repo.git("log", "--format=%s")).toBe("Verify cart\nStart");
    await until(() => !fs.readdirSync(repo.path(".git")).some((name) => name.endsWith(".lock")));
  });
});
