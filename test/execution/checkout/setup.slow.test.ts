import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import { afterEach, describe, expect, it, vi } from "vitest";
import { Interrupted } from "../../../src/base/errors.ts";
import { SetupFailure } from "../../../src/repo/git/workspace.ts";
import { TestRepo, tempFolder, tempRepo, until } from "../../support/repo.ts";
import { scriptRunner } from "../../support/script.ts";
import { counted, open, runOnce } from "./support.ts";

const IGNORE = { ".gitignore": "node_modules\ndist\n.env*\n.venv\n" };
const FILES = { ...IGNORE, "package-lock.json": "lock 1", "src/a.js": "old code" };
const INSTALL = "mkdir -p node_modules/dep; cp package-lock.json node_modules/dep/index.js";
const hasVenv = spawnSync("python3", ["-c", "import venv"]).status === 0;

afterEach(() => vi.unstubAllEnvs());

describe("setup", () => {
  it("keeps uv and Poetry out of the user's own environment", async () => {
    for (const name of ["VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT"]) vi.stubEnv(name, "/users/own");
    const setup = "env > seen # poetry install";
    const seen = await runOnce(tempRepo(FILES), { setup }, "cat seen");
    expect(seen).not.toContain("/users/own");
    expect(seen).toContain("POETRY_VIRTUALENVS_IN_PROJECT=true");
  });

  it("runs again only when a lockfile or the command changes", async () => {
    const [repo, { setup, runs }] = [tempRepo(FILES), counted(`${INSTALL}; echo tidied > package-lock.json`)];
    const read = "cat node_modules/dep/index.js package-lock.json";
    await runOnce(repo, { setup }, read);
    repo.commit("Edit", { "src/a.js": "new code" });
    expect([await runOnce(repo, { setup }, read), runs()]).toEqual(["lock 1tidied", 1]);
    repo.commit("Upgrade", { "package-lock.json": "lock 2" });
    expect([await runOnce(repo, { setup }, read), runs()]).toEqual(["lock 2tidied", 2]);
    await runOnce(repo, { setup: `${setup};` }, read);
    expect(runs()).toBe(3);
    expect(await runOnce(repo, {}, "ls")).toBe("package-lock.json\nsrc");
  });

  it.each([
    ["builds into a folder", "mkdir dist; cat s*/a.js > dist/a.js", "dist/a.js"],
    ["rewrites a tracked file", "cat s*/a.js > generated.js", "generated.js"],
    ["copies the code into the dependencies", "test -d node_modules || cp -R s*c node_modules", "node_modules/a.js"],
    [
      "transforms a file that it names",
      "mkdir node_modules; sed 's/$/ /' src/a.js > node_modules/a.js",
      "node_modules/a.js",
    ],
    ["runs a script that names the folder", "sh prepare.sh", "node_modules/a.js"],
    ["builds outside the checkout", ": build; cat s*/a.js > ../outside", "../outside"],
  ])("never serves old code when it %s", async (_name, setup, product) => {
    const script = "mkdir node_modules; (cat src/*; echo) > node_modules/a.js";
    const repo = tempRepo({ ...FILES, "generated.js": "committed", "prepare.sh": script });
    expect(await runOnce(repo, { setup }, `cat ${product}`)).toBe("old code");
    repo.commit("Edit", { "src/a.js": "new code" });
    expect(await runOnce(repo, { setup }, `cat ${product}`)).toBe("new code");
  });

  it("does not install again for a hook that the command switches off", async () => {
    const repo = tempRepo({ ...IGNORE, "src/a.js": "old code", "package.json": { scripts: { prepare: "false" } } });
    const setup = "npm install --offline --no-audit --no-package-lock --ignore-scripts";
    await runOnce(repo, { setup }, "true");
    repo.commit("Edit", { "src/a.js": "new code" });
    expect((await open(repo, { setup })).said).toEqual([]);
  });

  it("never serves what an npm install hook generated from old code", async () => {
    const postinstall = "mkdir -p node_modules && (cat src/a.js; echo) > node_modules/a.js";
    const repo = tempRepo({ ...IGNORE, "src/a.js": "old code", "package.json": { scripts: { postinstall } } });
    const setup = "npm install --offline --no-audit --no-package-lock --ignore-scripts=false";
    await runOnce(repo, { setup }, "true");
    repo.commit("Edit", { "src/a.js": "new code" });
    expect(await runOnce(repo, { setup }, "cat node_modules/a.js")).toBe("new code");
  });

  it("keeps dependencies over a rebuild, and does not rebuild for a commit of receipts", async () => {
    const { setup, runs } = counted(
      "mkdir -p node_modules/.cache dist; echo x >> node_modules/n; echo x >> dist/n; echo x >> node_modules/.cache/n",
    );
    const repo = tempRepo(FILES);
    await runOnce(repo, { setup }, "true");
    repo.commit("Record", { "receipts/x.json": "{}" });
    await runOnce(repo, { setup }, "true");
    expect(runs()).toBe(1);
    repo.commit("Edit", { "src/a.js": "new code" });
    expect(await runOnce(repo, { setup }, "grep -c x node_modules/n node_modules/.cache/n dist/n")).toBe(
      "node_modules/n:2\nnode_modules/.cache/n:1\ndist/n:1",
    );
  });

  it.each([
    ["mkdir node_modules/.cache node_modules/other; touch node_modules/dep/new dist/new", 1],
    ["echo wrong > dist/a.js; echo wrong > .env; echo wrong > src/a.js; touch gone.js", 1],
    ["rm -r dist .env", 1],
    ["printf 'lock X' > node_modules/dep/index.js", 2],
    ["rm -r node_modules", 2],
  ])("is mended after: %s", async (line, expectedRuns) => {
    const { setup, runs } = counted(
      `${INSTALL}; mkdir dist; cp src/a.js dist; echo more >> src/a.js; rm gone.js; touch loose`,
    );
    const workspace = await open(tempRepo({ ...FILES, "gone.js": "x" }).write({ ".env": "A=1" }), {
      setup,
      copy: [".env"],
    });
    const prepared = workspace.tree.contents();
    expect(await workspace.changes()).toEqual([]);
    workspace.sh(line);
    await workspace.reset();
    expect([workspace.tree.contents(), runs(), await workspace.changes()]).toEqual([prepared, expectedRuns, []]);
  });

  it("counts a change to what it made, unless that is ignored", async () => {
    const setup = "mkdir made dist; touch made/a made/b made/c dist/a; echo more >> src/a.js";
    const workspace = await open(tempRepo(FILES), { setup });
    workspace.sh("echo x > made/a; rm made/b dist/a; git checkout src/a.js");
    expect(await workspace.changes()).toEqual(["made/a", "made/b", "src/a.js"]);
  });

  it("reports a failure without secrets or paths, and keeps nothing of it", async () => {
    vi.stubEnv("DEPLOY_TOKEN", "a-made-up-secret").stubEnv("OPENAI_API_KEY", "a-made-up-key");
    const [repo, flag] = [tempRepo(FILES), `${tempFolder()}/flag`];
    const setup = `mkdir node_modules || exit 9; echo "$PWD $DEPLOY_TOKEN [$OPENAI_API_KEY]"; test -e ${flag} || exit 4`;
    const failure = await open(repo, { setup }).catch((error) => error);
    expect(failure).toBeInstanceOf(SetupFailure);
    expect([failure.message.slice(-8), failure.output]).toEqual(["exited 4", ". [redacted] [[redacted]]\n"]);
    fs.writeFileSync(flag, "");
    expect(await runOnce(repo, { setup }, "pwd")).toMatch(/-1\/\w+\/tree$/);
  });

  it("obeys the time limit and an interruption", async () => {
    const [repo, checkout] = [tempRepo(FILES), { setup: "sleep 3600" }];
    await expect(open(repo, checkout, { settings: { timeout: "200ms" } })).rejects.toThrow(
      "did not finish within 200ms",
    );
    await expect(open(repo, checkout, { signal: AbortSignal.timeout(500) })).rejects.toThrow(Interrupted);
  });

  it("starts over after a kill half way", async () => {
    const start = await scriptRunner(
      "src/execution/checkout/open.ts",
      "src/repo/git/repository.ts",
      "src/repo/git/snapshots.ts",
    );
    const [repo, flags] = [tempRepo(FILES), new TestRepo(tempFolder())];
    const setup = `mkdir node_modules || exit 9; test -e ${flags.path("go")} || { touch ${flags.path("half")}; sleep 3600; }; touch node_modules/whole`;
    const running = start(`const repository = await lib.Repository.open(${JSON.stringify(repo.root)});
      const snapshot = await new lib.Snapshots(repository, () => true).head();
      const redactor = { addFolder() {}, text: String };
      await lib.openWorkspace({ repository, snapshot, redactor, progress() {}, settings: ${JSON.stringify({ checkout: { setup } })} });`);
    await until(() => flags.exists("half"));
    running.child.kill("SIGKILL");
    await running.done;
    flags.write({ go: "" });
    expect(await runOnce(repo, { setup }, "ls node_modules; ls ../.. | wc -l")).toMatch(/^whole\s+3$/);
  });
});

describe("copy", () => {
  const BROKEN = { ...IGNORE, "pkg/index.js": "console.log('broken')", "pkg/own.py": "print('broken')" };
  const FIXED = { "pkg/index.js": "console.log('fixed')", "pkg/own.py": "print('fixed')" };

  it("brings ignored paths, follows their changes, and keeps writes from the user", async () => {
    const repo = tempRepo({ ...FILES, "data/.gitignore": "*.bin\n" });
    repo.write({ ".env": "one", ".env.test": "two", "data/big.bin": "three", "data/.gitignore": "*.bin\n# edited" });
    const checkout = { copy: ["./.env*", "data/", "absent"] };
    expect(await runOnce(repo, checkout, "cat .env .env.test data/big.bin data/.gitignore; echo x > .env")).toBe(
      "onetwothree*.bin",
    );
    expect(repo.read(".env")).toBe("one");
    repo.write({ ".env": "uno", ".env.test": null });
    const workspace = await open(repo, checkout);
    expect([workspace.sh("cat .env*"), workspace.said.join()]).toEqual([
      "uno",
      expect.stringContaining("absent does not exist"),
    ]);
  });

  it.each([
    ["a relative link", () => "../pkg"],
    ["an absolute link", (repo) => repo.path("pkg")],
    ["a relative link through the parent folder", (repo) => `../../${repo.root.split("/").pop()}/pkg`],
    ["a link through another link", (repo) => linkFromOutside(repo.path("pkg"))],
  ])("re-points %s into the working tree", async (_name, target) => {
    const repo = tempRepo(BROKEN).write({ ...FIXED, "node_modules/dep.js": "" });
    fs.symlinkSync(target(repo), repo.path("node_modules/pkg"));
    expect(await runOnce(repo, { copy: ["node_modules"] }, `'${process.execPath}' -e 'require("pkg")'`)).toBe("broken");
  });

  it("makes a real folder of one that is a link", async () => {
    const [repo, store] = [tempRepo(FILES), new TestRepo(tempFolder()).write({ "dep.js": "kept" })];
    fs.symlinkSync(store.root, repo.path("node_modules"));
    expect(await runOnce(repo, { copy: ["node_modules"] }, "cat node_modules/dep.js; rm node_modules/*")).toBe("kept");
    expect(store.files()).toEqual(["dep.js"]);
  });

  it.skipIf(!hasVenv).each([
    ["a .pth file", (pkg) => ({ "own.pth": `${pkg}\n` })],
    ["a .pth file that goes through a link", (pkg) => ({ "own.pth": `${linkFromOutside(pkg)}\n` })],
    [
      "an editable finder",
      (pkg) => ({
        "__editable__.own.pth": "import __editable___own_finder\n",
        "__editable___own_finder.py": `import sys\nMAPPING = {'own': '${pkg}'}\nsys.path.append(MAPPING['own'])\n`,
      }),
    ],
  ])("re-points %s and the launchers of a virtual environment", async (_name, files) => {
    const repo = tempRepo(BROKEN).write(FIXED);
    execFileSync("python3", ["-m", "venv", "--without-pip", repo.path(".venv")]);
    const [version] = fs.readdirSync(repo.path(".venv/lib"));
    new TestRepo(repo.path(`.venv/lib/${version}/site-packages`)).write(files(repo.path("pkg")));
    fs.writeFileSync(repo.path(".venv/bin/tool"), `#!${repo.path(".venv/bin/python")}\nimport own\n`, { mode: 0o755 });
    expect(execFileSync(repo.path(".venv/bin/tool"), { encoding: "utf8" })).toBe("fixed\n");
    const line = ".venv/bin/tool; . .venv/bin/activate; python -c 'import own'";
    expect(await runOnce(repo, { copy: [".venv"] }, line)).toBe("broken\nbroken");
  });

  const record = (repo) => ({ url: `file://${repo.root}`, dir_info: {} });
  it.each([
    ["pkg/index.js", "is tracked", () => {}],
    ["pkg", "pkg/new.js is not ignored", (repo) => repo.write({ "pkg/new.js": "fix" })],
    ["../x", "not a path inside", () => {}],
    [".", "not a path inside", () => {}],
    [".git/config", "not a path inside", () => {}],
    ["dist", "brings pkg/index.js", (repo) => fs.symlinkSync("pkg", repo.path("dist"))],
    ["dist", "a link to the working tree", (repo) => fs.symlinkSync(".", repo.path("dist"))],
    [
      "node_modules",
      "a hard link",
      (repo) =>
        fs.linkSync(repo.path("pkg/index.js"), repo.write({ "node_modules/x": "" }).path("node_modules/pkg.js")),
    ],
    [
      ".venv",
      "the project's own code",
      (repo) => repo.write({ ".venv/own-1.dist-info/direct_url.json": record(repo) }),
    ],
    [
      "node_modules",
      "the project's own code",
      (repo) =>
        repo.write({
          "node_modules/.package-lock.json": { packages: { "node_modules/pkg": { resolved: "file:pkg" } } },
        }),
    ],
    [
      "node_modules",
      "the project's own code",
      (repo) => repo.write({ "node_modules/.pnpm/pkg@file+pkg/node_modules/pkg/index.js": "fix" }),
    ],
  ])("refuses %s: %s", async (entry, reason, arrange) => {
    const repo = tempRepo(BROKEN).write(FIXED);
    arrange(repo);
    await expect(open(repo, { copy: [entry] })).rejects.toMatchObject({
      code: "BAD_COPY",
      message: expect.stringContaining(reason),
    });
  });
});

function linkFromOutside(target) {
  const link = `${tempFolder()}/link`;
  fs.symlinkSync(target, link);
  return link;
}

describe("build", () => {
  const BUILD =
    "mkdir -p dist node_modules/made; cp src/* dist; for f in $(ls src); do rev src/$f > node_modules/made/$f; done";
  const NPM = "npm install --offline --no-audit --no-package-lock --ignore-scripts=false";
  const edit = (repo) => repo.commit("Edit", { "src/a.js": "new code", "src/gone.js": null });

  it("runs alone after an edit, and none of its old output stays", async () => {
    const { setup, runs } = counted(INSTALL);
    const repo = tempRepo({ ...FILES, "src/gone.js": "x" });
    await runOnce(repo, { setup, build: BUILD }, "true");
    for (const text of ["new code", "newer code"]) {
      repo.commit("Edit", { "src/a.js": text, "src/gone.js": null });
      const found = await runOnce(repo, { setup, build: BUILD }, "cat dist/* node_modules/dep/*; ls node_modules/made");
      expect([found, runs()]).toEqual([`${text}lock 1a.js`, 1]);
    }
  });

  it.each([
    ["repeats the install hook", "", "npm run prepare", 1],
    ["leaves the install hook out", "", "true", 2],
    ["does not make all that setup made", " && touch .env", "npm run prepare", 2],
  ])("when it %s, setup runs only as often as it must", async (_name, more, build, expectedRuns) => {
    const { setup, runs } = counted(NPM + more);
    const repo = tempRepo({ ...FILES, "package.json": { scripts: { prepare: BUILD } } });
    await runOnce(repo, { setup, build }, "true");
    edit(repo);
    const found = await runOnce(repo, { setup, build }, `cat dist/a.js node_modules/made/a.js${more && " .env"}`);
    expect([found, runs()]).toEqual(["new codeedoc wen", expectedRuns]);
  });

  it.each([
    [{ setup: INSTALL, build: "mkdir dist; cp src/a.js dist" }],
    [{ setup: `${INSTALL}; mkdir dist; cat s*/a.js > dist/a.js` }],
  ])("follows an edit in an open checkout, until the reset: %j", async (checkout) => {
    const workspace = await open(tempRepo(FILES), checkout);
    workspace.sh("echo broken > src/a.js");
    await workspace.rebuild();
    expect(workspace.sh("cat dist/a.js")).toBe("broken");
    await workspace.reset();
    expect(workspace.sh("cat src/a.js dist/a.js")).toBe("old codeold code");
  });

  it("is named when it fails", () =>
    expect(open(tempRepo(FILES), { build: "exit 4" })).rejects.toThrow("checkout.build (exit 4) exited 4"));
});
