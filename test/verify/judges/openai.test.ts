import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { json } from "node:stream/consumers";
import { afterEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { Refusal } from "../../../src/base/errors.ts";
import { tempFolder } from "../../support/repo.ts";
import { judgeBench, QUESTION } from "./bench.ts";

const usage = { prompt_tokens: 100, completion_tokens: 20 };
const completion = (message, finish_reason) => ({ model: "m-1", usage, choices: [{ message, finish_reason }] });
const says = (finish = "stop") => completion({ content: "verdict: pass\njustification: It adds." }, finish);
const uses = (...calls) =>
  completion({
    role: "assistant",
    tool_calls: calls.map(([name, input], id) => ({
      id: `c${id}`,
      function: { name, arguments: JSON.stringify(input) },
    })),
  });

/** A loopback endpoint that gives these replies in turn, then the last one again: a body, a status, or null to hang. */
async function endpoint(...replies) {
  const requests = [];
  const server = http.createServer(async (request, response) => {
    const reply = replies[Math.min(requests.length, replies.length - 1)];
    requests.push({ url: request.url, key: request.headers.authorization, ...(await json(request)) });
    if (typeof reply === "number") response.writeHead(reply, { location: "/moved" }).end('{"error":{"message":"no"}}');
    else if (reply?.status) response.writeHead(reply.status, reply.headers).end(JSON.stringify(reply));
    else if (reply) response.end(JSON.stringify(reply));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return {
    requests,
    settings: { kind: "openai", model: "m", base_url: `http://127.0.0.1:${server.address().port}/v1/` },
  };
}

const toolResults = ({ messages }) => messages.filter(({ role }) => role === "tool").map(({ content }) => content);

afterEach(() => vi.unstubAllEnvs());

describe("an openai judge", () => {
  it("reads the snapshot through our tools, and its turns add up to one call", async () => {
    const { repo, judge } = await judgeBench();
    const sha = repo.git("rev-parse", "HEAD");
    repo.write({ "add.js": "uncommitted" });
    const model = await endpoint(
      uses(
        ["read_file", { path: "./add.js" }],
        ["grep", { pattern: "a \\+ b" }],
        ["list_files", { path: "." }],
        ["git_log", { path: "add.js" }],
        ["git_show", { commit: sha.slice(0, 8), path: "add.js" }],
      ),
      says(),
    );
    const run = judge(model.settings);
    expect((await run.criterion(QUESTION)).value.verdict).toBe("pass");
    const line = "export const add = (a, b) => a + b;";
    expect(toolResults(model.requests[1])).toEqual([
      `1: ${line}\n[1 lines in all]`,
      `add.js:1:${line}\n`,
      ".gitignore\nadd.js\n",
      `${sha} Start\n`,
      expect.stringContaining(`+${line}`),
    ]);
    expect(model.requests[0]).toMatchObject({ url: "/v1/chat/completions", model: "m" });
    expect(run.usage()).toEqual({
      judge: "openai",
      models: ["m-1"],
      judge_calls: 1,
      input_tokens: 200,
      output_tokens: 40,
    });
  });

  it("reads nothing outside the snapshot, and writes nothing", async () => {
    const outside = `${tempFolder()}/private.txt`;
    fs.writeFileSync(outside, "hidden words");
    const { judge } = await judgeBench({
      checkout: { copy: [".env"] },
      prepare(repo) {
        fs.symlinkSync(outside, repo.path("link"));
        repo.commit("Link", { ".env": "hidden words" });
      },
    });
    const calls = [
      ...[outside, `../..${outside}`, "link", ".env", ".git/config"].map((path) => ["read_file", { path }]),
      ["grep", { pattern: "hidden" }],
      ["grep", { pattern: "--no-index", path: outside }],
      ["git_show", { commit: `--output=${outside}` }],
      ["write_file", { path: "a" }],
      ["constructor", {}],
      ["grep", "not an object"],
    ];
    const model = await endpoint(uses(...calls), says());
    await judge(model.settings).criterion(QUESTION);
    expect(toolResults(model.requests[1])).toHaveLength(calls.length);
    expect(toolResults(model.requests[1]).join()).not.toMatch(/hidden words|\[core\]/);
    expect(fs.readFileSync(outside, "utf8")).toBe("hidden words");
  });

  it.each([
    ["a refused key", [401], { status: "unavailable", reason: expect.stringContaining("answered 401: no") }, 1],
    ["a redirect", [307], { status: "unavailable" }, 1],
    ["something else than a completion", [{ hello: 1 }], { status: "unavailable" }, 1],
    ["a passing rate limit", [429, says()], { status: "answered" }, 2],
    ["a reply cut at the token limit", [says("length")], { status: "malformed" }, 2],
    ["a model that never stops looking", [uses(["list_files", {}])], { status: "malformed" }, 6],
  ])("handles %s", async (_case, replies, answer, requests) => {
    const model = await endpoint(...replies);
    expect(await (await judgeBench()).judge({ ...model.settings, max_turns: 3 }).criterion(QUESTION)).toMatchObject(
      answer,
    );
    expect(model.requests).toHaveLength(requests);
  });

  it("turns reasoning off only for a model that takes no tools otherwise", async () => {
    const refusal = { status: 400, error: { message: "To use function tools, set reasoning_effort to 'none'." } };
    const { settings, requests } = await endpoint(refusal, uses(["list_files", {}]), says());
    expect((await (await judgeBench()).judge(settings).criterion(QUESTION)).status).toBe("answered");
    expect(requests.map(({ reasoning_effort }) => reasoning_effort)).toEqual([undefined, "none", "none"]);
  });

  it("does not ask again before Retry-After", async () => {
    const { judge } = await judgeBench();
    for (const [after, reason] of [
      ["30", "no answer within 2s"],
      ["3600", "answered 429 (retry after"],
      ["Fri, 01 Jan 2100 00:00:00 GMT", "answered 429 (retry after"],
    ]) {
      const { settings, requests } = await endpoint({ status: 429, headers: { "retry-after": after } }, says());
      const answer = await judge({ ...settings, timeout: "2s" }).criterion(QUESTION);
      expect([answer.reason, requests.length]).toEqual([expect.stringContaining(reason), 1]);
    }
  });

  it("takes no answer from an endpoint that dropped part of the conversation", async () => {
    const { judge } = await judgeBench();
    const reading = (prompt_tokens, reply) => ({ ...reply, usage: { prompt_tokens } });
    const ask = async (text, ...replies) =>
      judge((await endpoint(...replies)).settings).criterion({ ...QUESTION, text });
    const looks = reading(1_200, uses(["list_files", {}]));
    expect((await ask("It adds", looks, reading(1_240, says()))).status).toBe("answered");
    expect((await ask("It adds", looks, reading(600, says()))).reason).toContain("OLLAMA_CONTEXT_LENGTH");
    expect((await ask("word ".repeat(5_000), reading(4_096, says()))).status).toBe("unavailable");
  });

  it("gives up on a silent endpoint", async () => {
    const { settings } = await endpoint(null);
    const answer = await (await judgeBench()).judge({ ...settings, timeout: "200ms" }).criterion(QUESTION);
    expect(answer.reason).toContain("no answer within 200ms");
  });

  it("sends only the key that the settings name", async () => {
    vi.stubEnv("OPENAI_API_KEY", "made-up-for-another-host");
    vi.stubEnv("LOCAL_LOGIN", "made-up-key");
    const { judge } = await judgeBench();
    const { settings, requests } = await endpoint(says());
    await judge(settings).criterion(QUESTION);
    await judge({ ...settings, api_key_env: "LOCAL_LOGIN" }).criterion({ ...QUESTION, sample: "2" });
    const unset = await judge({ ...settings, api_key_env: "UNSET_LOGIN" }).criterion({ ...QUESTION, sample: "3" });
    expect(requests.map(({ key }) => key)).toEqual([undefined, "Bearer made-up-key"]);
    expect(unset.reason).toContain("UNSET_LOGIN is not set");
  });

  it("cannot fix, and needs an endpoint and a model", async () => {
    const { judge } = await judgeBench();
    const { settings, requests } = await endpoint(says());
    expect((await judge(settings).fix("Mend it.")).status).toBe("unavailable");
    for (const missing of [{ base_url: undefined }, { base_url: "not a URL" }, { model: undefined }]) {
      await expect(judge({ ...settings, ...missing }).criterion(QUESTION)).rejects.toThrow(Refusal);
    }
    expect(requests).toEqual([]);
  });
});
