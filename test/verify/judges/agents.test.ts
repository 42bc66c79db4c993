import fs from "node:fs";
import path from "node:path";
import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { hasSamples, SAMPLES, tempFolder } from "../../support/repo.ts";
import { judgeBench, QUESTION } from "./bench.ts";

const TEXT = "verdict: pass\njustification: It adds.";
const lines = (...events) => events.map((event) => `${JSON.stringify(event)}\n`).join("");
const claude = (fields) => lines({ type: "result", subtype: "success", is_error: false, result: TEXT, ...fields });
const said = (text) => ({ type: "item.completed", item: { type: "agent_message", text } });
const step = (text, reason) => [
  { type: "step_start" },
  { type: "text", part: { text } },
  { type: "step_finish", part: { reason, cost: 0, tokens: { input: 5, output: 1, reasoning: 2, cache: { read: 3 } } } },
];
const SUCCESS = {
  claude: claude({ usage: { input_tokens: 10, cache_read_input_tokens: 6, output_tokens: 6 } }),
  codex: `warning\n${lines({ type: "error", message: "Reconnecting" }, said("Looking."), said(TEXT), {
    type: "turn.completed",
    usage: { input_tokens: 16, cached_input_tokens: 6, output_tokens: 6 },
  })}`,
  opencode: lines(...step("verdict: fail", "tool-calls"), ...step(TEXT, "stop")),
};

/** A program that prints what an agent printed, and notes how it was started. */
function standIn(kind, stdout, exitCode = 0) {
  const folder = tempFolder();
  const [script, log] = [path.join(folder, "agent.cjs"), path.join(folder, "call.json")];
  fs.writeFileSync(
    script,
    `const fs = require("node:fs");
const argv = process.argv.slice(2);
const settings = argv.includes("--settings") ? JSON.parse(fs.readFileSync(argv[argv.indexOf("--settings") + 1])) : undefined;
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => /^(CLAUDE|ANTHROPIC|CODEX|OPENCODE)/.test(name)));
const call = { line: argv.join(" "), cwd: process.cwd(), files: fs.readdirSync("."), prompt: fs.readFileSync(0, "utf8"), env, settings };
fs.writeFileSync(${JSON.stringify(log)}, JSON.stringify(call));
process.stdout.write(${JSON.stringify(stdout)});
process.exitCode = ${exitCode};`,
  );
  return {
    settings: { kind, command: [process.execPath, script] },
    call: () => JSON.parse(fs.readFileSync(log, "utf8")),
  };
}

let bench: Awaited<ReturnType<typeof judgeBench>>;
beforeEach(async () => {
  bench = await judgeBench();
});

async function ask(agent, settings = {}) {
  const run = bench.judge({ ...agent.settings, ...settings });
  return { ...(await run.criterion(QUESTION)), usage: run.usage() };
}

afterEach(() => vi.unstubAllEnvs());

describe.skipIf(!hasSamples)("output captured from the real agents", () => {
  const captured = (name) => fs.readFileSync(path.join(SAMPLES, "agents", name), "utf8");

  it.each([
    ["claude-success.json", { input_tokens: 200, output_tokens: 40, cost_usd: 0.0016, models: ["claude-opus-5-6"] }],
    ["claude-success-schema.json", { input_tokens: 100, output_tokens: 20, cost_usd: 0.0008 }],
    ["codex-success.jsonl", { input_tokens: 200, output_tokens: 40 }],
    ["opencode-success.jsonl", { input_tokens: 200, output_tokens: 40, cost_usd: 0.0012 }],
  ])("%s gives its verdict and usage", async (name, usage) => {
    const answer = await ask(standIn(name.split("-")[0], captured(name)));
    expect(answer).toMatchObject({ value: { verdict: "pass", justification: "greet() returns hello." }, usage });
  });

  it.each(["claude-auth-401.json", "codex-auth-401.jsonl", "opencode-auth-401.jsonl"])(
    "%s is an outage",
    async (name) => {
      const answer = await ask(standIn(name.split("-")[0], captured(name), 1));
      expect(answer).toMatchObject({ status: "unavailable", reason: expect.stringContaining("mock 401") });
    },
  );
});

describe("an agent's output", () => {
  it("names the version to get when Claude Code is too old", async () => {
    const command = ["sh", "-c", `echo "error: unknown option '--restricted'" >&2; exit 1`];
    expect((await ask({ settings: { kind: "claude", command } })).reason).toContain("2.1.248 or newer");
  });

  it.each(Object.keys(SUCCESS))("from %s gives the last message, and tokens with the cached ones", async (kind) => {
    const answer = await ask(standIn(kind, SUCCESS[kind]), { model: "m" });
    expect(answer.value.verdict).toBe("pass");
    expect(answer.usage).toEqual({ judge: kind, models: ["m"], judge_calls: 1, input_tokens: 16, output_tokens: 6 });
  });

  it.each([
    ["claude", "unavailable", claude({ is_error: true }), 0],
    ["claude", "unavailable", SUCCESS.claude, 1],
    ["claude", "unavailable", TEXT, 0],
    ["claude", "malformed", claude({ stop_reason: "max_tokens" }), 0],
    ["claude", "malformed", claude({ subtype: "error_max_turns", is_error: true, result: undefined }), 1],
    ["codex", "unavailable", lines(said(TEXT)), 0],
    ["codex", "unavailable", lines(said(TEXT), { type: "turn.failed", error: { message: "429" } }), 1],
    ["opencode", "unavailable", lines(...step(TEXT, "stop"), { type: "error", error: { name: "APIError" } }), 0],
    ["opencode", "malformed", lines(...step(TEXT, "length")), 0],
    ["opencode", "malformed", lines(...step(TEXT, "stop"), ...step(TEXT, "stop").slice(0, 2)), 0],
  ])("from %s is %s, not a pass, when the run did not finish (%#)", async (kind, status, stdout, exitCode) => {
    expect((await ask(standIn(kind, stdout, exitCode))).status).toBe(status);
  });
});

describe("an agent's command line", () => {
  it("gives Claude Code no tool that edits, and of the user's settings only the provider", async () => {
    const home = tempFolder();
    const provider = { model: "own", env: { A: "b" } };
    fs.writeFileSync(`${home}/settings.json`, JSON.stringify({ ...provider, permissions: { allow: ["Bash"] } }));
    vi.stubEnv("CLAUDE_CONFIG_DIR", home);
    vi.stubEnv("MY_LOGIN", "made-up-key");
    const agent = standIn("claude", SUCCESS.claude);
    await ask(agent, { model: "sonnet", max_turns: 9, user_config: true, api_key_env: "MY_LOGIN" });
    const { line, settings, env } = agent.call();
    expect(line).toMatch(/--safe-mode --restricted .*dontAsk --tools Bash,Read,Grep,Glob --model sonnet --max-turns 9/);
    expect(settings).toEqual(provider);
    expect(env).toMatchObject({ CLAUDE_CODE_DISABLE_ATTACHMENTS: "1", ANTHROPIC_API_KEY: "made-up-key" });
  });

  it.each(["codex", "opencode"])("starts %s in an empty folder, and names the checkout", async (kind) => {
    const agent = standIn(kind, SUCCESS[kind]);
    await ask(agent);
    expect(agent.call()).toMatchObject({ files: [], prompt: expect.stringContaining(bench.checkout.root) });
    expect(fs.existsSync(agent.call().cwd)).toBe(false);
  });

  it.each([
    ["claude", "acceptEdits"],
    ["codex", "workspace-write"],
    ["opencode", 'edit\\":\\"allow'],
  ])("lets %s edit only as the fixer", async (kind, permission) => {
    const agent = standIn(kind, SUCCESS[kind]);
    await ask(agent);
    expect(JSON.stringify(agent.call())).not.toContain(permission);
    await bench.judge(agent.settings).fix("Mend it.");
    expect(JSON.stringify(agent.call())).toContain(permission);
  });
});
