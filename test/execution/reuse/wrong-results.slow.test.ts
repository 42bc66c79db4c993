import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { tempFolder, tempRepo } from "../../support/repo.ts";
import { shop } from "./support.ts";

const reads = (file) => `assert.equal(fs.readFileSync("${file}", "utf8").trim(), "1")`;
const link = (repo, file, target) => {
  fs.rmSync(repo.path(file), { force: true });
  fs.symlinkSync(target, repo.path(file));
};
const ignoring = (name, files) => ({ ".gitignore": `${name}\n`, ...files });

// In each case a test passes, then something changes that makes it fail. `local` changes are not git's to see.
const CASES = {
  "a file that was absent": { body: `assert(!fs.existsSync("off"))`, edit: { off: "" } },
  "a listed folder": { body: `assert.equal(fs.readdirSync("src").length, 1)`, edit: { "src/more/a.js": "" } },
  "a file's mode": {
    files: { "run.sh": "" },
    body: `assert.equal(fs.statSync("run.sh").mode & 0o100, 0)`,
    edit: (repo) => fs.chmodSync(repo.path("run.sh"), 0o755),
  },
  "a link on the way to an imported module": {
    files: { "one.mjs": "export default 1", "two.mjs": "export default 2" },
    start: (repo) => link(repo, "n.mjs", "one.mjs"),
    body: `assert.equal((await import("../n.mjs")).default, 1)`,
    edit: (repo) => link(repo, "n.mjs", "two.mjs"),
  },
  "an absent file behind a linked folder": {
    files: { "real/keep": "" },
    start: (repo) => link(repo, "linked", "real"),
    body: `assert(!fs.existsSync("linked/off"))`,
    edit: { "real/off": "" },
  },
  "a submodule": {
    start: (repo) =>
      repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", tempRepo({ n: "1" }).root, "lib"),
    body: reads("lib/n"),
    edit: { "lib/n": "2" },
  },
  "the source of build output without a map": {
    files: ignoring("out", { n: "1" }),
    settings: { checkout: { build: "mkdir -p out && cp ./n* out/" } },
    body: reads("out/n"),
    edit: { n: "2" },
  },
  "the source of a tracked file that the command writes again": {
    files: { n: "1", copy: "1" },
    suite: { run: "cat n* > copy && node --test test/*.test.js" },
    body: reads("copy"),
    edit: { n: "2" },
  },
  "the source of a tracked file that the build writes again": {
    files: { n: "1", copy: "1" },
    settings: { checkout: { build: "cat n* > copy" } },
    body: reads("copy"),
    edit: { n: "2" },
  },
  "the source of output that the command removes": {
    files: ignoring("out", { n: "1" }),
    suite: { run: "mkdir out && cp n* out && node --test test/*.test.js && rm -r out" },
    body: reads("out/n"),
    edit: { n: "2" },
  },
  "own code that setup installs": {
    files: ignoring("node_modules", { "lib/index.js": "module.exports = 1;" }),
    settings: { checkout: { setup: "mkdir -p node_modules && cp -r li* node_modules/" } },
    body: `assert.equal(require("lib"), 1)`,
    edit: { "lib/index.js": "module.exports = 2;" },
  },
  "a file that inputs names": {
    files: { "db/n": "1" },
    suite: { run: "N=`cat db/*` node --test test/*.test.js", inputs: ["db/*"], reuse_despite: ["shell"] },
    body: `assert.equal(process.env.N, "1")`,
    edit: { "db/n": "2" },
  },
  "a file that a package script exports": {
    files: {
      "config/a.env": "N=1",
      "package.json": { scripts: { test: "export $(cat config/*.env) && node --test test/*.test.js" } },
    },
    suite: { run: "npm test" },
    body: `assert.equal(process.env.N, "1")`,
    edit: { "config/a.env": "N=2" },
  },
  "a file that a shell script sources": {
    files: { "a.env": "export N=1", "run.sh": ". ./a.env\nnode --test test/*.test.js" },
    suite: { run: "sh run.sh" },
    body: `assert.equal(process.env.N, "1")`,
    edit: { "a.env": "export N=2" },
  },
  "what an untraced program reads": {
    files: { n: "1" },
    body: `assert.equal(require("node:child_process").execSync("awk 1 n").toString(), "1\\n")`,
    edit: { n: "2" },
  },
  "a copied file that git ignores": {
    files: ignoring(".env", { ".env": "1" }),
    settings: { checkout: { copy: [".env"] } },
    body: reads(".env"),
    local: { ".env": "2" },
  },
  "an ignored file, in place": {
    files: ignoring("off"),
    settings: { checkout: { in_place: true } },
    body: `assert(!fs.existsSync("off"))`,
    local: { off: "" },
  },
  "an ignored file that the test uses up, in place": {
    files: ignoring("n", { n: "1" }),
    settings: { checkout: { in_place: true } },
    body: `${reads("n")}; fs.rmSync("n")`,
    local: {},
  },
  "uncommitted work under source.ignore, in place": {
    files: { n: "1" },
    settings: { checkout: { in_place: true }, source: { ignore: ["n"] } },
    body: reads("n"),
    local: { n: "2" },
  },
  "installed packages": {
    files: ignoring("node_modules", { "node_modules/n/index.js": "module.exports = 1" }),
    settings: { checkout: { copy: ["node_modules"] } },
    body: `assert.equal(require("n"), 1)`,
    local: { "node_modules/n/index.js": "module.exports = 2", "node_modules/.package-lock.json": {} },
  },
  "an installed package that is edited by hand": {
    files: ignoring("node_modules", { "node_modules/n/index.js": "module.exports = 1" }),
    settings: { checkout: { in_place: true } },
    body: `assert.equal(require("n"), 1)`,
    local: { "node_modules/n/index.js": "module.exports = 2" },
  },
  "a variable that only an installed package reads": {
    files: ignoring("node_modules", { "node_modules/n/index.js": "module.exports = process.env.SHOP_OFF" }),
    settings: { checkout: { in_place: true } },
    body: `assert(!require("n"))`,
    local: (repo) => Object.assign(repo.env, { SHOP_OFF: "1" }),
  },
  "the env_file": {
    files: ignoring(".env", { ".env": "N=1" }),
    suite: { env_file: ".env" },
    body: `assert.equal(Reflect.get(process, "env")["N".at(0)], "1")`,
    local: { ".env": "N=2" },
  },
  "an inherited variable": {
    body: "const { SHOP_OFF } = process.env; assert(!SHOP_OFF)",
    local: (repo) => Object.assign(repo.env, { SHOP_OFF: "1" }),
  },
};

describe("no pass outlives a change of", () => {
  it.each(Object.entries(CASES))("%s", async (_, { files, body, start, edit, local, ...options }) => {
    const withTest = (testFile) => ({ ...files, "test/cart.test.js": testFile("cart", body) });
    const { repo, run, changed } = shop({ ...options, names: ["cart"], files: withTest });
    start?.(repo);
    repo.commit("Prepare");
    expect((await run()).outcomes).toBe("pass");
    const change = edit ?? local;
    if (typeof change === "function") change(repo);
    else repo.write(change);
    if (edit) expect(await changed()).not.toEqual(["current"]);
    expect((await run()).outcomes).toBe("fail");
  });
});

it.each([
  ["build", { build: "cat n* > copy" }, {}],
  ["setup", { setup: "cat n* > copy" }, {}],
  [
    "setup, beside an install script that build repeats,",
    { setup: "cat n* > copy", build: "echo prepare" },
    { "package.json": { scripts: { prepare: "echo prepare" } } },
  ],
])("knows in a warm checkout which tracked files %s writes", async (_, checkout, more) => {
  const files = (testFile) => ({ ...more, n: "1", copy: "1", "test/cart.test.js": testFile("cart", reads("copy")) });
  const { repo, run, changed } = shop({ names: ["cart"], files, settings: { checkout } });
  await run();
  expect((await run("--fresh")).outcomes).toBe("pass");
  repo.write({ n: "2" });
  expect(await changed()).not.toEqual(["current"]);
  expect((await run()).outcomes).toBe("fail");
});

it("runs again when make might generate a committed file, which it skipped before", async () => {
  const build = "make() { cmp -s n copy || cp n copy; }; make";
  const files = (testFile) => ({ n: "1", copy: "1", "test/cart.test.js": testFile("cart", reads("copy")) });
  const { repo, run } = shop({ names: ["cart"], files, settings: { checkout: { build } } });
  expect((await run()).outcomes).toBe("pass");
  repo.write({ n: "2" });
  expect((await run()).outcomes).toBe("fail");
});

describe("with a cause that no footprint shows", () => {
  const outside = (body) => {
    const flag = path.join(tempFolder(), "down");
    // The tracer does not follow what a test asks of the file system as a whole.
    const test = `if (await fs.promises.statfs("${flag}").catch(() => false)) ${body}`;
    const files = (testFile) => ({ "test/cart.test.js": testFile("cart", test) });
    return { flag, ...shop({ names: ["cart"], files }) };
  };

  it("forgets a pass once the same inputs have failed", async () => {
    const { flag, run } = outside("assert.fail()");
    await run();
    fs.writeFileSync(flag, "");
    expect([(await run("--fresh")).outcomes, (await run()).outcomes]).toEqual(["fail", "fail"]);
  });

  it("runs a bound test again that was skipped", async () => {
    const { flag, run } = outside("t.skip()");
    fs.writeFileSync(flag, "");
    expect((await run()).outcomes).toBe("fail");
    fs.rmSync(flag);
    expect(await run()).toMatchObject({ outcomes: "pass", ran: ["cart"] });
  });
});

it("starts a command again that does more than run tests", async () => {
  const { repo, isDone } = shop({
    suite: { run: "! grep -r TODO src && node --test test/*.test.js" },
    names: ["cart"],
  });
  expect((await isDone()).done).toBe(true);
  repo.write({ "src/notes.txt": "TODO" });
  expect((await isDone()).done).toBe(false);
});

it("runs again what a damaged store held", async () => {
  const { repo, run } = shop({ names: ["cart"] });
  await run();
  for (const file of fs.readdirSync(repo.path(".git/verdict/results"), { recursive: true })) {
    const stored = `.git/verdict/results/${file}`;
    if (file.includes("/")) repo.write({ [stored]: repo.read(stored).replace("cart works", "cart worked") });
  }
  expect(await run()).toMatchObject({ ran: ["cart"], outcomes: "pass" });
});
