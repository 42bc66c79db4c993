import { spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { tempFolder, tempRepo } from "../../support/repo.ts";
import { hasTool, isMissing, TOOLS } from "../../toolchains/support.ts";

// Each way of getting a value has a module, a test that expects "1" of it, and a spec. An edit makes the value "2".
// No edit can move the clock or steer random numbers, so tests that use them must simply never be reused.

const SEED = Number(process.env.SEED ?? 24);
const ALWAYS_RUN = ["clock", "random", "server"];
const ALWAYS_REUSED = ["own", "pure"];

const works = (program, ...args) => spawnSync(program, args).status === 0;

const javascript = (run, { header = "", isInstalled = true }) => ({
  run,
  isInstalled,
  files: { "package.json": {} },
  unit: (way, body) => ({
    [`src/${way}.js`]: `const fs = require("node:fs"), net = require("node:net");
      const ask = (port) => new Promise((done) => net.connect(port, "127.0.0.1").on("data", (data) => done(String(data))));
      exports.get = async () => { ${body} };`,
    [`test/${way}.test.js`]: `${header}const { get } = require("../src/${way}.js");
      // verifies: specs/${way}.md#ac-1
      it("is one", async () => { console.log("asking"); require("node:assert").equal(await get(), "1"); });`,
  }),
  ways: ({ folder, port }) => ({
    pure: `return new Date(1).getTime() + ""`,
    own: `const file = fs.mkdtempSync(require("node:os").tmpdir() + "/own-") + "/n";
      fs.writeFileSync(file, "1");
      const server = net.createServer((socket) => socket.end(fs.readFileSync(file))).unref();
      await new Promise((done) => server.listen(0, "127.0.0.1", done));
      return ask(server.address().port).finally(() => fs.rmSync(file.slice(0, -2), { recursive: true }))`,
    data: `return fs.readFileSync("data/n", "utf8")`,
    variable: `return process.env[["SHOP", "A"].join("_")] ?? "1"`,
    copy: `const all = { ...process.env }; return all["SHOP_" + "B"] ?? "1"`,
    outside: `return fs.readFileSync("${folder}/n", "utf8")`,
    absent: `return fs.existsSync("${folder}/more/off") ? "2" : "1"`,
    server: `return ask(${port})`,
    clock: `return new Date().getFullYear() > 2000 ? "1" : "2"`,
    random: `return Math.random() < 2 ? "1" : "2"`,
  }),
});

const RUNNERS = {
  node: javascript("node --test test/*.test.js", { header: `const { it } = require("node:test");` }),
  vitest: javascript("node node_modules/vitest/vitest.mjs run --globals --no-cache", {
    isInstalled: hasTool("vitest"),
  }),
  jest: javascript("node_modules/.bin/jest -i", { isInstalled: hasTool("jest") }),
  pytest: {
    run: "python3 -m pytest",
    isInstalled: works("python3", "-m", "pytest", "--version"),
    unit: (way, body) => ({
      [`shop_${way}.py`]: `import logging, os, random, socket, tempfile\nfrom datetime import datetime\ndef get():\n    ${body}\n`,
      [`test_${way}.py`]: `from shop_${way} import get\n# verifies: specs/${way}.md#ac-1\ndef test_one(tmp_path):\n    assert get() == "1"\n`,
    }),
    ways: ({ folder, port }) => ({
      pure: `logging.getLogger("shop").warning("asking"); return str(datetime(1, 1, 1).year)`,
      own: [
        `with tempfile.TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as server:`,
        `socket.create_connection(server.getsockname()).close()`,
        `with open(folder + "/n", "w") as file: file.write("1")`,
        `return open(folder + "/n").read()`,
      ].join("\n        "),
      data: `return open("data/n").read()`,
      variable: `return os.getenv("_".join(["SHOP", "A"]), "1")`,
      copy: `return dict(os.environ).get("SHOP_" + "B", "1")`,
      outside: `return open("${folder}/n").read()`,
      absent: `return "2" if os.path.exists("${folder}/more/off") else "1"`,
      server: `return socket.create_connection(("127.0.0.1", ${port})).recv(1).decode()`,
      clock: `return "1" if datetime.now().year > 2000 else "2"`,
      random: `return str(random.randint(1, 1))`,
    }),
  },
  go: {
    run: "go test ./...",
    isInstalled: works("go", "version"),
    files: { "go.mod": "module shop\n\ngo 1.20\n" },
    unit: (way, body) => {
      const imports = ["io", "math/rand", "net", "os", "strings", "time"].filter((name) =>
        body.includes(`${path.basename(name)}.`),
      );
      return {
        [`${way}/n.go`]: `package shop\n${imports.map((name) => `import "${name}"\n`).join("")}func get() string { ${body} }\n`,
        [`${way}/n_test.go`]: `package shop\nimport "testing"\n// verifies: specs/${way}.md#ac-1\nfunc TestOne(t *testing.T) { if get() != "1" { t.Fail() } }\n`,
      };
    },
    ways: ({ folder, port }) => ({
      pure: `time.Sleep(1); return time.Unix(0, 0).UTC().Format("2")`,
      own: `l, _ := net.Listen("tcp", "127.0.0.1:0"); net.Dial("tcp", l.Addr().String())
        d, _ := os.MkdirTemp("", "own"); defer os.RemoveAll(d); os.WriteFile(d+"/n", []byte("1"), 0o600)
        b, _ := os.ReadFile(d + "/n"); return string(b)`,
      data: `b, _ := os.ReadFile("../data/n"); return string(b)`,
      variable: `const name = "SHOP_A"; return os.Getenv(name) + "1"`,
      copy: `if strings.Contains(strings.Join(os.Environ(), " "), "SHOP_B") { return "2" }; return "1"`,
      outside: `b, _ := os.ReadFile("${folder}/n"); return string(b)`,
      absent: `if _, err := os.Stat("${folder}/more/off"); err == nil { return "2" }; return "1"`,
      server: `c, _ := net.Dial("tcp", "127.0.0.1:${port}"); b, _ := io.ReadAll(c); return string(b)`,
      clock: `if time.Now().Year() > 2000 { return "1" }; return "2"`,
      random: `return []string{"1"}[rand.Intn(1)]`,
    }),
  },
};

function shuffle(items, seed) {
  let state = seed;
  const next = () => (state = (state * 48271) % 2147483647);
  const keyed = items.map((item) => [next(), item]);
  return keyed.sort(([a], [b]) => (a % 1009) - (b % 1009)).map(([, item]) => item);
}

describe.each(Object.entries(RUNNERS))("%s", (runner, { run, isInstalled, files, unit, ways }) => {
  it.skipIf(isMissing(runner, isInstalled))(`reuses no pass that a fresh run fails (seed ${SEED})`, async () => {
    let answer = "1";
    const server = net.createServer((socket) => socket.on("error", () => {}).end(answer)).listen(0, "127.0.0.1");
    onTestFinished(() => void server.close());
    await once(server, "listening");
    const folder = tempFolder();
    fs.writeFileSync(path.join(folder, "n"), "1");
    const units = Object.entries(ways({ folder, port: server.address().port })).map(([way, body]) => ({
      ...unit(way, body),
      [`specs/${way}.md`]: `# ${way}\n\n## Acceptance Criteria\n\n- AC-1: It is one\n`,
    }));
    const repo = tempRepo({
      "verdict.yaml": { tests: { runner, run }, doc: { include: ["specs/*.md"] }, checkout: { in_place: true } },
      ".gitignore": "node_modules\n__pycache__\n.pytest_cache\n",
      "data/n": "1",
      ...Object.assign({}, files, ...units),
    });
    fs.symlinkSync(TOOLS, repo.path("node_modules"));
    const edits = {
      data: () => repo.write({ "data/n": "2" }),
      variable: () => Object.assign(repo.env, { SHOP_A: "2" }),
      copy: () => Object.assign(repo.env, { SHOP_B: "2" }),
      outside: () => fs.writeFileSync(path.join(folder, "n"), "2"),
      absent: () => fs.mkdirSync(path.join(folder, "more/off"), { recursive: true }),
      server: () => (answer = "2"),
    };
    const names = (items, selects) => items.filter(selects).map(({ subject }) => path.basename(subject, ".md"));
    const verify = async (...flags) => {
      const { receipts } = (await repo.verdict("verify", "--all", "--no-prove", "--json", ...flags)).json;
      expect(JSON.stringify(receipts.map(({ footprint }) => footprint))).not.toContain(folder);
      return {
        failed: names(receipts, ({ outcome }) => outcome !== "pass"),
        reused: names(receipts, (each) => each.reused),
      };
    };

    expect((await verify()).failed).toEqual([]);
    const order = shuffle(Object.keys(edits), SEED + runner.length);
    for (const count of [3, 6]) {
      const edited = order.slice(0, count);
      for (const way of edited) edits[way]();
      repo.write({ "README.md": `${count}` });
      const { subjects } = (await repo.verdict("status", "--json")).json;
      const current = names(subjects, ({ freshness, outcome }) => freshness === "current" && outcome === "pass");
      const { failed, reused } = await verify();

      expect(failed).toEqual(edited.toSorted());
      for (const kept of [current, reused]) {
        expect(kept, JSON.stringify(subjects.map(({ changed }) => changed))).toEqual(
          expect.arrayContaining(ALWAYS_REUSED),
        );
        expect(kept.filter((way) => [...edited, ...ALWAYS_RUN].includes(way))).toEqual([]);
      }
    }
    expect((await verify("--fresh")).failed).toEqual(order.toSorted());
  });
});
