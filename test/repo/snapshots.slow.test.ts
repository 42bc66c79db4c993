import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { Repository } from "../../src/repo/git/repository.ts";
import { withSnapshots } from "../../src/repo/git/snapshot-store.ts";
import { Snapshots } from "../../src/repo/git/snapshots.ts";
import { SHIP, shop } from "../hosts/hooks/shop.ts";
import { CLI, tempFolder, tempRepo, until } from "../support/repo.ts";

const snapshot = async ({ root }) => new Snapshots(await Repository.open(root), () => true).workingTree();
const canMount = spawnSync("unshare", ["-m", "mount", "-t", "tmpfs", "small", tempFolder()]).status === 0;

it("keeps no content of an untracked file, even after a kill", async () => {
  const started = path.join(tempFolder(), "started");
  const repo = shop({ "verdict.yaml": { tests: { run: `touch ${started}; sleep 60` } } });
  repo.write({ "canary.txt": "canary-secret\n" }).env.TMPDIR = tempFolder();
  const leftovers = () => fs.readdirSync(repo.env.TMPDIR).filter((name) => name.startsWith("verdict-"));
  const running = repo.start("done");
  await until(() => fs.existsSync(started));
  running.child.kill("SIGKILL");
  await running.done;
  expect(leftovers()).not.toEqual([]);

  expect((await repo.verdict("criteria")).code).toBe(0);
  expect(leftovers()).toEqual([]);
  const id = repo.git("hash-object", "canary.txt");
  const stored = fs.readdirSync(repo.path(".git"), { recursive: true });
  expect(stored.filter((file) => file.endsWith(id.slice(2)))).toEqual([]);
});

it("removes the contents that one call took, while another call still reads its own", async () => {
  const repo = tempRepo({ "README.md": "" }).write({ "canary.txt": "canary" });
  await withSnapshots(async () => {
    const [own, other] = await Promise.all([snapshot(repo), withSnapshots(() => snapshot(repo))]);
    expect(fs.existsSync(other.objectFolders[0])).toBe(false);
    expect(await own.read("canary.txt")).toBe("canary");
  });
});

it("leaves no untracked file in a warm checkout, and gives the next run its copy again", async () => {
  const repo = shop({ "test/ship.test.js": null, "verdict.yaml": { tests: { run: "true" } } });
  repo.write({
    "src/canary.txt": "canary-secret\n",
    "spec.md": "## Acceptance Criteria\n\n- AC-1: `test -f src/canary.txt` exits 0.\n",
  });
  repo.env.XDG_CACHE_HOME = tempFolder();
  for (let run = 0; run < 2; run++) {
    expect(
      (await repo.verdict("verify", "spec.md", "--fresh", "--no-prove", "--json")).json.receipts[0].criteria,
    ).toMatchObject([{ verdict: "pass" }]);
    const kept = fs.readdirSync(repo.env.XDG_CACHE_HOME, { recursive: true }).map((file) => path.basename(file));
    expect([kept.includes("ship.js"), kept.includes("canary.txt")]).toEqual([true, false]);
  }
});

it("refuses a huge untracked folder or file by name", async () => {
  const repo = tempRepo({ "data/a.txt": "a" }).write({ "notes.txt": "b", "data/dump.bin": "" });
  fs.truncateSync(repo.path("data/dump.bin"), 2 ** 30);
  await expect(snapshot(repo)).rejects.toThrow(/^data\/dump.bin is untracked and holds 1024 MiB.*\.gitignore/);
  repo.write(Object.fromEntries(Array.from({ length: 5_001 }, (_, index) => [`venv/${index % 3}/${index}`, ""])));
  await expect(snapshot(repo)).rejects.toThrow(/^venv\/ is untracked and holds 5,001 files/);
  repo.write({ ".gitignore": "venv\n*.bin\n" });
  expect([...(await (await snapshot(repo)).files()).keys()]).toEqual([".gitignore", "data/a.txt", "notes.txt"]);
});

it("follows a rename of case alone, where the old name still answers", async () => {
  const repo = tempRepo({ "cart.js": "a" });
  repo.git("mv", "cart.js", "Cart.js");
  // This is how a file system that ignores case looks to git and to us.
  repo.write({ "cart.js": "a" }).git("config", "core.ignoreCase", "true");
  expect([...(await (await snapshot(repo)).files()).keys()]).toEqual(["Cart.js"]);
});

it("works in a sparse, blobless clone, and fetches in batches", async () => {
  const others = Array.from({ length: 30 }, (_, index) => [`other/${index}.test.js`, `// ${index}\n`]);
  const origin = shop(Object.fromEntries(others));
  origin.git("config", "uploadpack.allowFilter", "true");
  const repo = origin.clone("--filter=blob:none", "--sparse");
  repo.env.GIT_NO_LAZY_FETCH = "0";
  repo.git("sparse-checkout", "set", "src", "test");
  repo.write({ "src/ship.js": SHIP.replace(">=", ">") });
  expect((await repo.verdict("criteria")).code).toBe(0);
  expect((await repo.verdict("done")).stdout).toMatch(/Fix the code: spec.md#ac-1/);
  expect(fs.readdirSync(repo.path(".git/objects/pack")).filter((name) => name.endsWith(".pack")).length).toBeLessThan(
    9,
  );
});

it.skipIf(!canMount)("reads with a read-only .git, and sends a writer to the MCP tool", () => {
  const repo = shop().write({ "notes.txt": "uncommitted" });
  const confine = 'mount --bind .git .git && mount -o remount,bind,ro .git && exec "$@"';
  const run = (...args) =>
    spawnSync("unshare", ["-m", "sh", "-c", confine, "sh", process.execPath, CLI, ...args], {
      cwd: repo.root,
      encoding: "utf8",
    });
  for (const command of ["criteria", "status", "tests"]) {
    expect(run(command)).toMatchObject({ status: 0, stdout: expect.stringContaining("spec.md") });
  }
  for (const args of [["done"], ["bind", "spec.md#ac-2", "test/ship.test.js:5"]]) {
    expect(run(...args)).toMatchObject({ status: 2, stderr: expect.stringMatching(/MCP tool.*"done".*"bind"/) });
  }
});

it("reads where sockets are denied, and sends a writer to the MCP tool", async () => {
  const deny = path.join(tempFolder(), "deny.cjs");
  const fail = 'process.nextTick(() => this.emit("error", Object.assign(new Error("denied"), { code: "EPERM" })))';
  fs.writeFileSync(deny, `require("net").Server.prototype.listen = function () { ${fail}; return this; };`);
  const repo = shop();
  repo.env.NODE_OPTIONS = `--require ${deny}`;
  expect((await repo.verdict("status")).code).toBe(0);
  expect(await repo.verdict("done", "--json")).toMatchObject({ code: 2, json: { error: { code: "NO_LOCK" } } });
});

it("leaves the user's files whole when they cannot be written, and otherwise keeps their modes and links", async () => {
  const long = `${"Some of my own words.\n".repeat(400)}`;
  const repo = shop({ "docs/agents.md": long, ".claude/settings.json": { note: long } });
  fs.symlinkSync("docs/agents.md", repo.path("AGENTS.md"));
  fs.chmodSync(repo.path(".claude/settings.json"), 0o600);
  const before = ["AGENTS.md", ".claude/settings.json"].map((file) => repo.read(file));
  for (const flags of ["--agents", "--hooks claude"]) {
    const limited = ["-c", `ulimit -f 2; exec "$0" "$1" init --no-trial ${flags}`, process.execPath, CLI];
    expect(() => execFileSync("sh", limited, { cwd: repo.root, stdio: "pipe" })).toThrow(/size limit/);
  }
  expect(["AGENTS.md", ".claude/settings.json"].map((file) => repo.read(file))).toEqual(before);

  repo.write({ ".git/info/exclude": ".claude/\n", "docs/bindings.yaml": "" });
  const { json } = await repo.verdict("init", "--agents", "--hooks", "claude", "--json");
  expect(json.next.join("\n")).toMatch(
    /^git ignores \.claude\/skills.*\nCommit \S+settings.json, \.mcp\.json, and start/m,
  );
  expect(repo.read("docs/agents.md")).toContain("verdict:begin");
  expect(fs.statSync(repo.path(".claude/settings.json")).mode & 0o777).toBe(0o600);
  fs.symlinkSync("docs/bindings.yaml", repo.path("verdict.bindings.yaml"));
  await repo.verdict("bind", "spec.md#ac-2", "test/ship.test.js:5");
  expect(repo.read("docs/bindings.yaml")).toContain("ac-2");
});
