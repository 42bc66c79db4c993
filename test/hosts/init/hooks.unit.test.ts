import fs from "node:fs";
import { parse } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { expect, it } from "vitest";
import { init, removeHooks } from "../../../src/hosts/init/init.ts";
import { tempFolder, tempRepo } from "../../support/repo.ts";

const ALL = ["claude", "codex", "gemini", "copilot", "cursor", "git"];
const FILE = ".gemini/settings.json";
const add = (repo, ...hooks) => init({ cwd: repo.root, hooks, trial: false });
const remove = (repo, ...hooks) => removeHooks({ cwd: repo.root, hooks });
const THEIRS = '{ "hooks": [{ "type": "command", "command": "lint // é" }] }';

it("writes each host's files once, and takes them out again", async () => {
  const repo = tempRepo({ ".codex/config.toml": '# mine\r\nmodel = "x"\r\n[mcp_servers.other]\r\ncommand = "o"\r\n' });
  await init({ cwd: repo.root, trial: false });
  const before = repo.contents();
  await add(repo, ...ALL);
  const read = (file) => JSON.parse(repo.read(file));
  const command = expect.stringMatching(/ hook stop --host \w+ --deadline 300s \|\| exit 1$/);
  expect(read(".claude/settings.json").hooks.Stop).toEqual([{ hooks: [{ type: "command", command, timeout: 330 }] }]);
  expect(read(".codex/hooks.json").hooks.Stop).toEqual([{ hooks: [{ type: "command", command, timeout: 330 }] }]);
  expect(read(FILE).hooks.AfterAgent).toEqual([{ hooks: [{ type: "command", command, timeout: 330_000 }] }]);
  expect(read(".github/hooks/verdict.json")).toMatchObject({
    version: 1,
    hooks: { agentStop: [{ type: "command", bash: command, timeoutSec: 330 }] },
  });
  expect(read(".cursor/hooks.json")).toMatchObject({ version: 1, hooks: { stop: [{ command, loop_limit: null }] } });
  for (const file of [".mcp.json", FILE, ".github/mcp.json", ".cursor/mcp.json"]) {
    expect(read(file).mcpServers.verdict.args).toContain("mcp");
  }
  expect(Object.keys(parseToml(repo.read(".codex/config.toml")).mcp_servers)).toEqual(["other", "verdict"]);
  expect(repo.read(".claude/skills/verdict/SKILL.md")).toMatch(/^---\nname: verdict\n.*Never run `verdict attest`/s);
  expect((await add(repo, ...ALL)).written).toEqual([]);

  await remove(repo, "codex");
  expect(repo.exists(".agents/skills/verdict/SKILL.md")).toBe(true);
  await remove(repo, ...ALL);
  expect(repo.contents()).toEqual(before);
  expect([".git/hooks/pre-push", ".agents"].filter((file) => repo.exists(file))).toEqual([]);
});

it("keeps every byte of settings as people save them", async () => {
  const repo = tempRepo({ "verdict.yaml": "version: 1\n" });
  for (const text of [
    `\ufeff{\r\n\t"theme": "dark",\r\n\t"hooks": {\r\n\t\t"AfterAgent": [\r\n\t\t\t${THEIRS}\r\n\t\t]\r\n\t}\r\n}\r\n`,
    `// Mine\n{\n     "theme": "dark" // why\n  /* end */\n}`,
    `{\n  "theme": "dark",\n  "hooks": {\n    "AfterAgent": [${THEIRS},],\n  },\n}\n`,
    `{"theme":"dark","hooks":{"AfterAgent":[${THEIRS}]},"mcpServers":{"other":{"command":"o"}}}`,
    `{\n  "theme": "dark",\n  "hooks": {\n    // none yet\n  }\n}\n`,
  ]) {
    await add(repo.write({ [FILE]: text }), "gemini");
    const errors = [];
    const merged = parse(repo.read(FILE).replace("\ufeff", ""), errors, { allowTrailingComma: text.includes(",]") });
    expect(errors).toEqual([]);
    expect(merged).toMatchObject({ theme: "dark", mcpServers: { verdict: { type: "stdio" } } });
    expect(merged.hooks.AfterAgent).toHaveLength(text.includes(THEIRS) ? 2 : 1);
    await remove(repo, "gemini");
    expect(repo.read(FILE)).toBe(text);
  }
});

it("refuses what it cannot merge into, by file and line, and writes nothing", async () => {
  const outside = `${tempFolder()}/settings.json`;
  for (const [files, message] of [
    [{ [FILE]: '{\n  "a": 1\n  "b": 2\n}' }, /settings.json:3: this is not valid JSON/],
    [{ [FILE]: '{\n"hooks": []}' }, /settings.json:2: hooks must be an object/],
    [{ [FILE]: '{"hooks": {"AfterAgent": {}}}' }, /hooks.AfterAgent must be a list/],
    [{ [FILE]: Buffer.from("\ufeff{}", "utf16le") }, /Save it as UTF-8/],
    [{ ".codex/config.toml": "mcp_servers = { a = { command = 'a' } }\n" }, /config.toml:\d.*\[mcp_servers.<name>\]/],
    [{ ".git/hooks/pre-push": "#!/usr/bin/env python3\n" }, /pre-push is not a shell script/],
  ]) {
    const repo = tempRepo({ "a.txt": "a" }).write(files);
    const before = repo.contents();
    await expect(add(repo, ...ALL)).rejects.toThrow(message);
    expect(repo.contents()).toEqual(before);
  }
  const repo = tempRepo({ "a.txt": "a" });
  fs.writeFileSync(outside, "{}");
  fs.symlinkSync(outside, repo.path(".mcp.json"));
  await expect(add(repo, "claude")).rejects.toThrow(/leads outside the repository/);
  await expect(add(repo, "cladue")).rejects.toThrow(/Did you mean "claude"/);
});

it("offers the hook for an agent that has settings here, until it has the hook", async () => {
  const repo = tempRepo({ ".cursor/rules/a.mdc": "Be brief." });
  const offer = async () => (await init({ cwd: repo.root, trial: false })).next.join("\n");
  expect(await offer()).toMatch(/verdict init --hooks \S*cursor/);
  await add(repo, "cursor");
  expect(await offer()).not.toMatch(/--hooks \S*cursor/);
});

it("asks to commit only the files that git does not ignore", async () => {
  const { next } = await add(tempRepo({ ".gitignore": ".claude/\n" }), "claude");
  expect(next.join("\n")).toMatch(/git ignores \.claude\/settings\.json.*\nCommit \.mcp\.json, and start/);
});
