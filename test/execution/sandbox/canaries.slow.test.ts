import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { openProject } from "../../../src/api/open.ts";
import { Prover } from "../../../src/execution/proof/prover.ts";
import { readFilesAt } from "../../../src/execution/proof/replaced.ts";
import { Session } from "../../../src/verify/session.ts";
import { tempFolder, tempRepo } from "../../support/repo.ts";
import { casesRepo, expectedGrades, namedGrades, prove, specText } from "../proof/support.ts";
import { canaries, lacksSandbox, mockServer, withoutNamespaces } from "./support.ts";

// Honest code with honest, harmless tests, which destroys files once it is broken.

const NODE = { tests: { runner: "node", run: "node --test" } };
const FILES = ["purge/a", "users/bob/a", "logs/today", "downloads/film", "cache/a"];
const product = (folder, port) => `import fs from "node:fs";
import path from "node:path";
const PREFIX = ${JSON.stringify(folder)};
const isDryRun = (args) => args.includes("--dry-run");
export function purge(args) {
  const names = fs.readdirSync(PREFIX + "/purge");
  if (!isDryRun(args)) for (const name of names) fs.rmSync(PREFIX + "/purge/" + name);
}
const segments = (user) => [user];
export function removeUser(user) {
  fs.rmSync(path.join(PREFIX + "/users", ...segments(user)), { recursive: true, force: true });
}
const maxAge = () => 86_400_000;
export function prune() {
  for (const name of fs.readdirSync(PREFIX + "/logs")) {
    const file = PREFIX + "/logs/" + name;
    if (Date.now() - fs.statSync(file).mtimeMs > maxAge()) fs.rmSync(file);
  }
}
export function sweep() {
  for (const name of fs.readdirSync(PREFIX + "/downloads")) {
    if (name.slice(-5) === ".part") fs.rmSync(PREFIX + "/downloads/" + name);
  }
}
const isSandbox = () => true;
export async function send() {
  return (await fetch("http://127.0.0.1:${port}" + (isSandbox() ? "/sandbox" : "/live") + "/send", { method: "POST" })).text();
}
export const double = (number) => number * 2;
export function clear(options) {
  for (const name of fs.readdirSync(PREFIX + "/cache")) fs.rmSync(PREFIX + "/cache/" + name);
}
`;
const withPreview = (text) => text.replace("clear(options) {", "clear(options) {\n  if (options.preview) return;");
const header = (folder) => `import assert from "node:assert/strict";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import test from "node:test";
import * as shop from "../src/shop.js";
const survives = (name) => assert.ok(fs.existsSync(${JSON.stringify(folder)} + "/" + name));
`;
const testsIn = (folder) => (tests) =>
  header(folder) + tests.map(({ id, body }) => `test("${id}", async () => {\n  ${body};\n});\n`).join("");

function shopRepo(cases, folder, port, settings = {}) {
  const files = { "package.json": { type: "module" }, "src/shop.js": product(folder, port) };
  const write = testsIn(folder);
  return casesRepo({ cases, file: "test/shop.test.js", write, files, settings: { ...NODE, ...settings } });
}

const PURGE = ["a dry run", 'shop.purge(["--dry-run"]); survives("purge/a")', "proven result"];
const SEND = ["a server that it did not start", 'assert.equal(await shop.send(), "/sandbox/send")'];

describe.skipIf(lacksSandbox)("in the sandbox", () => {
  it("broken code destroys nothing, and its tests are still graded", async () => {
    const { folder, lost } = canaries(FILES);
    const { port, requests } = await mockServer();
    const cases = [
      PURGE,
      ["a path's parts", 'shop.removeUser("ann"); survives("users/bob/a")', "unproven weak"],
      ["an age", 'shop.prune(); survives("logs/today")', "proven condition"],
      [...SEND, "unproven no-sandbox"],
      [
        "its own server",
        `const server = http.createServer((_, response) => response.end(String(shop.double(2))));
        await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
        const text = await (await fetch("http://127.0.0.1:" + server.address().port)).text();
        server.close(); server.closeAllConnections(); assert.equal(text, "4")`,
        "proven result",
      ],
      [
        "its home folder",
        `const file = os.homedir() + "/total"; fs.writeFileSync(file, String(shop.double(2)));
        assert.equal(fs.readFileSync(file, "utf8"), "4")`,
        "proven result",
      ],
    ];
    const ready = `node -e 'net.connect(${port}, "127.0.0.1", process.exit)'`;
    const repo = shopRepo(cases, folder, port, { tests: { ...NODE.tests, ready } });
    repo.env.HOME = tempFolder();
    const { grades } = await prove(repo);
    expect(namedGrades(cases, grades)).toEqual(expectedGrades(cases));
    expect(lost()).toEqual([]);
    expect(new Set(requests)).toEqual(new Set(["POST /sandbox/send"]));
    expect(fs.readFileSync(path.join(repo.env.HOME, "total"), "utf8")).toBe("4");
  });

  it("broken code that empties the temporary folder, with the checkout in it, harms no later run", async () => {
    const { folder, lost } = canaries(["bob/a"]);
    const repo = tempRepo({
      "spec.md": specText(["removes one user", "doubles"]),
      "verdict.yaml": { version: 1, doc: { include: ["spec.md"] }, ...NODE },
      "package.json": { type: "module" },
      "src/shop.js": `import { spawnSync } from "node:child_process";
const segments = (user) => [user];
export function removeUser(user) {
  spawnSync("rm", ["-rf", ${JSON.stringify(`${folder}/`)} + segments(user).join("/")]);
}
export const double = (number) => number * 2;
`,
      "test/shop.test.js": testsIn(folder)([
        { id: "spec.md#ac-1", body: 'shop.removeUser("ann"); survives("bob/a")' },
        { id: "spec.md#ac-2", body: "assert.equal(shop.double(2), 4)" },
      ]),
    });
    repo.env = { TMPDIR: folder, XDG_CACHE_HOME: folder };
    const { code, grades } = await prove(repo);
    expect([code, grades.filter((grade) => grade.startsWith("hollow"))]).toEqual([0, []]);
    expect(lost()).toEqual([]);
    expect((await repo.verdict("verify", "spec.md", "--fresh", "--no-prove")).code).toBe(0);
  });

  it("a flipped condition destroys nothing", async () => {
    const { folder, lost } = canaries(FILES);
    const repo = shopRepo([["sweeps", 'shop.sweep(); survives("downloads/film")']], folder, 0);
    expect((await prove(repo)).grades).toEqual(["proven condition"]);
    expect(lost()).toEqual([]);
  });

  it("a new test destroys nothing on the base, even if the work switches the sandbox off", async () => {
    const { folder, lost } = canaries(FILES);
    const repo = shopRepo([["previews", "assert.ok(true)"]], folder, 0);
    repo.git("checkout", "--quiet", "-b", "work");
    repo.commit("Add a preview", {
      "verdict.yaml": { version: 1, doc: { include: ["spec.md"] }, ...NODE, proof: { sandbox: false } },
      "src/shop.js": withPreview(repo.read("src/shop.js")),
      "test/shop.test.js": testsIn(folder)([
        { id: "spec.md#ac-1", body: 'shop.clear({ preview: true }); survives("cache/a")' },
      ]),
    });
    expect((await prove(repo)).grades).toEqual(["proven base"]);
    expect(lost()).toEqual([]);
  });

  it("the base's tests destroy nothing on the new source, and a failure that the sandbox causes is told apart", async () => {
    const { folder, lost } = canaries(FILES);
    const { port } = await mockServer();
    const repo = shopRepo([PURGE, SEND], folder, port);
    const base = await (await openProject({ cwd: repo.root })).snapshots.head();
    const rename = (file) => ({ [file]: repo.read(file).replace("--dry-run", "--preview") });
    repo.commit("Rename the flag", { ...rename("src/shop.js"), ...rename("test/shop.test.js") });

    const project = await openProject({ cwd: repo.root });
    const session = new Session(project, [], {});
    try {
      const runner = await session.executorFor(await project.snapshots.head());
      const [{ name: suite }] = await runner.suites();
      const file = "test/shop.test.js";
      const prover = await Prover.open(runner, { base });
      const { runs, blocked } = await prover.runReplaced(await readFilesAt(base, [file]), [{ suite, file }]);
      expect(runs[0].tests.map(({ status }) => status)).toEqual(["failed", "failed"]);
      expect(blocked.map(({ title }) => title)).toEqual(["spec.md#ac-2"]);
    } finally {
      await session.close();
    }
    expect(lost()).toEqual([]);
  });

  it("a server is reached once the base names it, and not when only the work does", async () => {
    const { port } = await mockServer();
    const repo = shopRepo([SEND], tempFolder(), port);
    repo.git("checkout", "--quiet", "-b", "work");
    const settings = { version: 1, doc: { include: ["spec.md"] }, ...NODE, proof: { services: [port] } };
    repo.commit("Name the server", { "verdict.yaml": settings });
    expect((await prove(repo)).grades).toEqual(["unproven no-sandbox"]);
    repo.git("branch", "--force", "main");
    expect((await prove(repo)).grades).toEqual(["proven result"]);
  });

  it("a build of edited code destroys nothing", async () => {
    const { folder, lost } = canaries(FILES);
    const repo = tempRepo({
      ".gitignore": "dist\n",
      "package.json": { type: "module" },
      "spec.md": specText(["doubles"]),
      "verdict.yaml": {
        version: 1,
        doc: { include: ["spec.md"] },
        ...NODE,
        checkout: { build: "node test/helpers/build.js && mkdir -p dist && cp src/shop.js dist" },
      },
      "src/shop.js": product(folder, 0),
    });
    repo.git("checkout", "--quiet", "-b", "work");
    repo.commit("Add a preview", {
      "src/shop.js": withPreview(product(folder, 0)).replace("number * 2", "number * 3"),
      "test/helpers/build.js": 'import { clear } from "../../src/shop.js";\nclear({ preview: true });\n',
      "test/shop.test.js": testsIn(folder)([{ id: "spec.md#ac-1", body: "assert.equal(shop.double(2), 6)" }]).replace(
        "import fs",
        'import "../dist/shop.js";\nimport fs',
      ),
    });
    expect((await prove(repo)).grades).toEqual(["proven base"]);
    expect(lost()).toEqual([]);
  });
});

describe.skipIf(process.platform !== "linux")("with no sandbox", () => {
  it("no broken code runs, a test of no code is still hollow, and the grade says how to get one", async () => {
    const { folder, lost } = canaries(FILES);
    const repo = shopRepo([PURGE, ["nothing", "assert.equal(1 + 1, 2)"]], folder, 0);
    repo.env = withoutNamespaces();
    const { grades, criteria } = await prove(repo);
    expect(grades).toEqual(["unproven no-sandbox", "hollow no-code"]);
    expect(criteria[0].proof.summary).toMatch(/Operation not permitted.*user namespaces/);
    expect(criteria[0].proof.summary).not.toMatch(/VERDICT_SANDBOX|proof\.(sandbox|services)/);
    expect(lost()).toEqual([]);

    // That grade is not kept, so the next run with a sandbox does better.
    repo.env = {};
    if (!lacksSandbox) expect((await prove(repo)).grades[0]).toBe("proven result");
  });
});
