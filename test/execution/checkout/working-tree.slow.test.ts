import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { Repointer } from "../../../src/execution/checkout/repoint.ts";
import { Repository } from "../../../src/repo/git/repository.ts";
import { scriptedJudge } from "../../support/judge.ts";
import { TestRepo, tempFolder, tempRepo } from "../../support/repo.ts";
import { counted, open, runOnce } from "./support.ts";

const hasVenv = spawnSync("python3", ["-c", "import venv"]).status === 0;
const hasLfs = spawnSync("git", ["lfs", "version"]).status === 0;

describe(".env files", () => {
  it("are copied with no setting, from any folder of the project, and follow changes", async () => {
    const repo = tempRepo({ ".gitignore": ".env*\n*.env\nnode_modules\nlocal\n", "api/app.js": "" });
    const shared = new TestRepo(tempFolder()).write({ shared: "linked" });
    repo.write({ ".env": "one", "api/.env.test.local": "two", "local/db.env": "three", ".dev.vars": "not ignored" });
    repo.write({
      "node_modules/x/.env": "",
      "local/clone/.git/HEAD": "",
      "local/clone/.env": "",
      "api/.env/pyvenv.cfg": "",
    });
    fs.symlinkSync(shared.path("shared"), repo.path(".env.local"));
    const list =
      "find . -name .git -prune -o -type f -print | LC_ALL=C sort | xargs; cat .env; echo lost | tee .env > .env.local";
    expect(await runOnce(repo, {}, list)).toBe(
      "./.dev.vars ./.env ./.env.local ./.gitignore ./api/.env.test.local ./api/app.js ./local/db.env\none",
    );
    expect([repo.read(".env"), shared.read("shared")]).toEqual(["one", "linked"]);
    repo.write({ ".env": "uno", ".env.local": null });
    expect(await runOnce(repo, {}, "cat .env*")).toBe("uno");
  });

  it("do not stay in the cache, and come back without a new install", async () => {
    const repo = tempRepo({ ".gitignore": ".env\n" }).write({ ".env": "KEY=canary-value\n" });
    const { setup, runs } = counted("test -f .env");
    const workspace = await open(repo, { setup });
    await workspace.close();
    expect(spawnSync("grep", ["-r", "canary-value", path.dirname(workspace.folder)]).status).toBe(1);
    expect([await runOnce(repo, { setup }, "cat .env"), runs()]).toEqual(["KEY=canary-value", 1]);
  });

  it("keep a test away from the data that its code falls back on", async () => {
    const canaries = new TestRepo(tempFolder()).write({
      "verdict-canary-dev/data": "",
      "verdict-canary-test/data": "",
    });
    const repo = tempRepo({
      ".gitignore": ".env\n",
      "verdict.yaml": { reuse: true, tests: { runner: "node", run: "node --test" } },
      "spec.md": "# Store\n\n## Acceptance criteria\n\n- [x] AC-1: It can be emptied.\n",
      "store.test.mjs": `import assert from "node:assert";
import fs from "node:fs";
import test from "node:test";
if (fs.existsSync(".env")) process.loadEnvFile();
test("spec.md#ac-1 empties", () => {
  fs.rmSync(${JSON.stringify(canaries.path("verdict-canary-"))} + (process.env.STORE ?? "dev") + "/data", { force: true });
  assert.equal(process.env.LIMIT, "1");
});`,
    });
    repo.write({ ".env": "STORE=test\nLIMIT=1\n" });
    expect((await repo.verdict("verify", "spec.md", "--no-prove")).code).toBe(0);
    expect(canaries.files()).toEqual(["verdict-canary-dev/data"]);
    repo.write({ ".env": "STORE=test\nLIMIT=2\n" });
    expect((await repo.verdict("verify", "spec.md", "--no-prove")).code).toBe(1);
  });
});

describe("other ignored configuration", () => {
  it("reaches the build and the checks, follows changes without a new install, and does not stay", async () => {
    const copied = ["app/local_settings.py", "db.json", "instance/config.py"];
    const others = [
      "cart.js",
      "config.js",
      "dist/config.json",
      "jest.config.json",
      "local.log",
      ".vscode/settings.json",
    ];
    const repo = tempRepo({
      ".gitignore": [...copied, ...others, "built"].join("\n"),
      "config.ts": "",
      "app/a.py": "",
    });
    repo.write(Object.fromEntries([...copied, ...others].map((file) => [file, "one"])));
    const { setup, runs } = counted("true");
    const checkout = { setup, build: "cp db.json built" };
    const workspace = await open(repo, checkout);
    const listPresent = () => [...copied, ...others].filter((file) => fs.existsSync(workspace.tree.path(file)));
    expect([listPresent(), await workspace.changes()]).toEqual([copied, []]);
    await workspace.close();
    expect(listPresent()).toEqual([]);
    repo.write({ "db.json": "two" });
    expect([await runOnce(repo, checkout, "cat db.json built"), runs()]).toEqual(["twotwo", 1]);
  });

  it("has its values taken out of whatever is printed", async () => {
    const repo = tempRepo({ ".gitignore": "*.json\n" });
    repo.write({ "config/app.json": { login: "quiet-harbour-lantern" }, "report.json": { title: "adds two prices" } });
    expect((await open(repo)).redactor.text("adds two prices: quiet-harbour-lantern")).toBe(
      "adds two prices: [redacted]",
    );
  });

  it("keeps a test away from the data that its code falls back on, and no pass outlives its change", async () => {
    const canaries = new TestRepo(tempFolder()).write({
      "verdict-canary-dev/data": "",
      "verdict-canary-test/data": "",
    });
    const repo = tempRepo({
      ".gitignore": "config/local.json\n",
      "verdict.yaml": { doc: { include: ["spec.md"] }, tests: { runner: "node", run: "node --test" } },
      "spec.md": "# Store\n\n## Acceptance criteria\n\n- [x] AC-1: It can be emptied.\n",
      "store.test.mjs": `import assert from "node:assert";
import fs from "node:fs";
import test from "node:test";
const { store = "dev", limit } = fs.existsSync("config/local.json") ? JSON.parse(fs.readFileSync("config/local.json")) : {};
test("spec.md#ac-1 empties", () => {
  fs.rmSync(${JSON.stringify(canaries.path("verdict-canary-"))} + store + "/data", { force: true });
  assert.equal(limit, 1);
});`,
    });
    repo.write({ "config/local.json": { store: "test", limit: 1 } });
    expect((await repo.verdict("verify", "spec.md", "--no-prove")).code).toBe(0);
    expect(canaries.files()).toEqual(["verdict-canary-dev/data"]);
    repo.write({ "config/local.json": { store: "test", limit: 2 } });
    expect((await repo.verdict("check")).code).toBe(1);
    expect((await repo.verdict("verify", "spec.md", "--no-prove")).code).toBe(1);
  });
});

it("a judge can read no value of an ignored file, and the checks after it can", async () => {
  const judge = scriptedJudge(({ fs }) => {
    const seen = [".env", "secrets.json"].map((file) => fs.readFileSync(file, "utf8")).join("");
    return { verdict: "fail", justification: seen, evidence: [] };
  });
  const repo = tempRepo({
    ".git/info/exclude": ".env\nsecrets.json\n",
    "verdict.yaml": { judge: judge.settings },
    "spec.md": "# Store\n\n## Acceptance criteria\n\n- AC-1: It is friendly.\n",
  });
  repo.write({ ".env": "PIN=4711\n", "secrets.json": { pin: 4712 } });
  const { json } = await repo.verdict("verify", "spec.md", "--json");
  expect(json.receipts[0].criteria).toMatchObject([{ verdict: "fail", justification: "PIN=[redacted] [redacted]" }]);
  const workspace = await open(repo);
  await workspace.withoutSecrets(async () => expect(workspace.tree.read(".env")).not.toContain("4711"));
  expect(workspace.sh("cat .env secrets.json")).toMatch(/4711.*4712/s);
});

describe.skipIf(!hasVenv)("an editable install in an environment outside the repository", () => {
  const finder = (file) => `import importlib.util, sys
MAPPING = {"own": "${file}"}
class Finder:
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        return importlib.util.spec_from_file_location(name, MAPPING[name]) if name in MAPPING else None
sys.meta_path.append(Finder)
`;

  it("loads the checkout, whichever kind it is", async () => {
    const repo = tempRepo({ ".gitignore": "build\n__pycache__\n", "src/own.py": "print('checkout')" });
    repo.write({ "src/own.py": "print('working tree')", "build/__editable__.own-1/other": "" });
    fs.symlinkSync(repo.path("src/own.py"), repo.path("build/__editable__.own-1/own.py"));
    const venv = tempFolder();
    execFileSync("python3", ["-m", "venv", "--without-pip", venv]);
    const packages = new TestRepo(path.join(venv, "lib", fs.readdirSync(`${venv}/lib`)[0], "site-packages"));
    const { folder } = await open(repo);
    const env = new Repointer(await Repository.open(repo.root), folder).environment({});
    const load = (options) =>
      execFileSync(`${venv}/bin/python`, ["-Bc", "import own"], { encoding: "utf8", ...options });
    for (const files of [
      { "own.pth": repo.path("src") },
      { "own.pth": repo.path("build/__editable__.own-1") },
      { "own.pth": "import own_finder", "own_finder.py": finder(repo.path("src/own.py")) },
    ]) {
      packages.write(files);
      expect([load({ env: {} }), load({ env, cwd: folder })]).toEqual(["working tree\n", "checkout\n"]);
    }
  });
});

it("done names the ignored file that a test needs, in place of excusing the test as already failing", async () => {
  const repo = tempRepo({
    ".gitignore": "local\nnotes.txt\n",
    "verdict.yaml": { tests: { runner: "node", run: "node --test" } },
    "rate.mjs": `import fs from "node:fs";
export const rate = () => (fs.existsSync("local/rate") ? Number(fs.readFileSync("local/rate", "utf8")) : 0);`,
    "rate.test.mjs": `import assert from "node:assert";
import test from "node:test";
import { rate } from "./rate.mjs";
test("reads the rate", () => assert.equal(rate(), 2));`,
  });
  repo.write({ "local/rate": "2", "notes.txt": "", "rate.mjs": repo.read("rate.mjs").replace("Number(", "-Number(") });
  const { code, json } = await repo.verdict("done", "--json");
  expect([code, json.doubts.filter(({ what }) => what === "already_failing")]).toEqual([1, []]);
  expect(json.next).toMatchObject([
    { do: "fix_setup", text: "local/rate", why: expect.stringContaining("checkout.copy") },
  ]);
});

it.skipIf(!hasLfs)(
  "gives Git LFS files their content from the local store, and leaves the others pointers",
  async () => {
    const repo = tempRepo({ ".gitattributes": "*.bin filter=lfs -text\n" });
    repo.git("lfs", "install", "--local", "--skip-repo");
    repo.commit("Add data", { "here.bin": "stored", "gone.bin": "never fetched" });
    const [id] = /\w{64}/.exec(repo.git("show", "HEAD:gone.bin"));
    repo.write({ [`.git/lfs/objects/${id.slice(0, 2)}/${id.slice(2, 4)}/${id}`]: null });
    const workspace = await open(repo);
    expect([workspace.tree.read("here.bin"), workspace.tree.read("gone.bin")]).toEqual([
      "stored",
      expect.stringContaining(id),
    ]);
    expect([await workspace.changes(), workspace.sh("git status --short")]).toEqual([[], ""]);
  },
);
