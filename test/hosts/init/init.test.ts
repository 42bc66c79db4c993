import fs from "node:fs";
import path from "node:path";
import Ajv from "ajv";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { openProject } from "../../../src/api/open.ts";
import { init } from "../../../src/hosts/init/init.ts";
import { trySuites } from "../../../src/hosts/init/trial.ts";
import { docRepo } from "../../support/doc.ts";
import { tempFolder, tempRepo } from "../../support/repo.ts";

const settingsOf = (repo) => parse(repo.read("verdict.yaml"));

async function proposedFor(files) {
  const repo = tempRepo(files);
  const result = await init({ cwd: repo.root, trial: false });
  return { ...settingsOf(repo), next: result.next.join("\n") };
}

describe("init", () => {
  it("sets the install command although node_modules is not yet ignored", async () => {
    const { checkout, next } = await proposedFor({
      "package.json": { devDependencies: { vitest: "1" } },
      "package-lock.json": "",
      "node_modules/a/index.js": "",
    });
    expect([checkout.setup, next]).toEqual(["npm ci", expect.stringContaining("Add node_modules to .gitignore")]);
  });

  it("keeps the event log out of git, unless it is tracked or already ignored", async () => {
    const log = ".specscore/events.jsonl";
    const cases = [
      { ".gitignore": "dist\r\nout" },
      { ".gitignore": "dist\n", [log]: "" },
      { ".gitignore": ".specscore\n" },
    ];
    const found = [];
    for (const repo of cases.map((files) => tempRepo(files))) {
      repo.git("add", "--force", ".");
      await init({ cwd: repo.write({ ".git/info/exclude": "" }).root });
      found.push(repo.read(".gitignore"));
    }
    expect(found).toEqual([`dist\r\nout\r\n/${log}\r\n`, "dist\n", ".specscore\n"]);
  });

  it("says that settings in a subfolder are not read, as every command does", async () => {
    const repo = docRepo({ "web/verdict.yaml": "version: 1\n", "examples/verdict.yaml": "" });
    const warning = "web/verdict.yaml is not read";
    const listen = async (folder) => {
      const said = [];
      await openProject({ cwd: repo.path(folder), onProgress: (line) => said.push(line) });
      return said.join();
    };
    expect(await listen(".")).toContain(warning);
    expect((await init({ cwd: repo.root })).next.join()).toContain(warning);
    expect(await listen("web")).toContain(warning);
    expect(await listen(".")).toBe("");
  });

  it("stops a suite that takes too long for a trial, and blames nothing", async () => {
    const repo = docRepo({ "verdict.yaml": { tests: [{ run: "sleep 600" }, { run: "exit 1" }] } });
    const trial = await trySuites(await openProject({ cwd: repo.root }), {}, 1);
    expect(trial.map(({ passed, stopped }) => [passed, stopped])).toEqual([
      [false, true],
      [false, undefined],
    ]);
  });

  it("finds agents without starting them, and turns one on only when asked", async () => {
    const bin = tempFolder();
    fs.writeFileSync(path.join(bin, "codex"), `#!/bin/sh\ntouch ${bin}/started\n`, { mode: 0o755 });
    const run = async (...flags) => {
      const repo = docRepo({ "specs/001-a/spec.md": "- **FR-001**: Adds\n- **FR-002**: Totals\n" });
      repo.env.PATH = `${bin}:/usr/bin:/bin`;
      return { ...(await repo.verdict("init", "--json", ...flags)).json, settings: settingsOf(repo) };
    };
    const [plain, asked] = [await run(), await run("--judge", "codex")];
    expect(plain.found).toMatchObject({ workflows: ["1 spec-kit spec"], agents: expect.arrayContaining(["codex"]) });
    expect([plain.settings, plain.judge_calls]).toEqual([
      { version: 1, watch: { commits: "all" }, doc: { include: ["specs/*/spec.md"] } },
      0,
    ]);
    expect(plain.next.join()).toContain("verdict bind --suggest");
    expect(plain.next.join()).toContain("up to 2 judge calls");
    expect([asked.settings.judge.kind, asked.judge_calls]).toEqual(["codex", 2]);
    expect(fs.readdirSync(bin)).toEqual(["codex"]);
  });

  it("links a schema that stands alone, or the installed one", async () => {
    const repo = docRepo();
    await init({ cwd: repo.path("src") });
    const link = /\$schema=(\S+)/.exec(repo.read("verdict.yaml"))[1];
    const validate = new Ajv({ strict: false }).compile(JSON.parse(repo.read(link)));
    expect([validate({ doc: { include: ["a"] }, timeout: "1m" }), validate({ doc: { includes: [] } })]).toEqual([
      true,
      false,
    ]);

    const installed = "node_modules/verdict-ledger/schemas/settings.schema.json";
    const local = docRepo({ ".gitignore": "node_modules\n", [installed]: "{}" });
    expect((await init({ cwd: local.root })).written).toEqual(["verdict.yaml", ".gitattributes"]);
    expect(local.read("verdict.yaml")).toContain(`$schema=./${installed}\n`);
  });

  it("overwrites nothing, and changes nothing the second time", async () => {
    const repo = docRepo({ "verdict.yaml": "# mine\n", ".gitattributes": "*.png binary", "CLAUDE.md": "# Café\r\n" });
    const { next } = await init({ cwd: repo.root, agents: true, judge: "claude" });
    expect(next.join()).toContain("Set judge.kind to claude");
    expect(repo.read("verdict.yaml")).toBe("# mine\n");
    expect(repo.read("CLAUDE.md")).toMatch(
      /^# Café\r\n\r\n<!-- verdict:begin -->\r\n.*Verifies:.*wait.*Exit codes.*Never run `verdict attest`/s,
    );
    expect(repo.git("check-attr", "linguist-generated", "binary", "--", "receipts/doc/a.png")).toMatch(/true\n.*set$/);
    repo.write({ "CLAUDE.md": `${repo.read("CLAUDE.md")}More\r\n` });
    const before = repo.contents();
    expect((await init({ cwd: repo.root, agents: true })).written).toEqual([]);
    expect(repo.contents()).toEqual(before);
  });

  it("reports a checkout that cannot be set up", async () => {
    const repo = docRepo({
      "verdict.yaml": { checkout: { setup: "echo no registry; exit 3" }, tests: { run: "true" } },
    });
    const { trial, next } = await init({ cwd: repo.root });
    expect(trial).toMatchObject([{ passed: false, summary: expect.stringContaining("exited 3") }]);
    expect(next.join()).toContain("correct checkout:");
  });

  it.each([
    [{}, { judge: "cluade" }, 'Did you mean "claude"'],
    [{ "package.json": "{" }, {}, "package.json is not valid JSON"],
    [{ "AGENTS.md": "<!-- verdict:begin -->\nMine\n" }, { agents: true }, "AGENTS.md must have one"],
  ])("refuses %j with %j, and writes nothing", async (files, options, message) => {
    const repo = docRepo(files);
    await expect(init({ cwd: repo.root, ...options })).rejects.toThrow(message);
    expect(repo.git("status", "--porcelain")).toBe("");
  });
});
