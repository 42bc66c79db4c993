import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, it, onTestFinished } from "vitest";
import { acquireLock } from "../../../src/base/lock.ts";
import { CLI } from "../../support/repo.ts";
import { SPEC, shop, TAX, testFile } from "../hooks/shop.ts";

async function connect({ root }, mode, ...flags) {
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
  const args = [CLI, "mcp", ...flags];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd: root, env: process.env }));
  onTestFinished(() => client.close());
  const raw = (name, input = {}, options) => client.callTool({ name, arguments: input }, options);
  const call = async (...given) => {
    const result = await raw(...given);
    expect(JSON.parse(result.content[0].text)).toEqual(result.structuredContent);
    return result.structuredContent;
  };
  return { client, raw, call };
}

it("takes the SDK's client from an open criterion to a proven one", async () => {
  const repo = shop().write({
    "src/tax.js": TAX,
    "test/tax.test.js": testFile("tax is a fifth of the sum", "tax", "shop.tax(100), 20"),
  });
  const { client, raw, call } = await connect(repo, "legacy", "--deadline", "50s");
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(["done", "criteria", "status", "show", "suggest", "bind", "wait"]);

  const subjects = ["spec.md"];
  expect((await call("criteria", { subjects })).criteria.map(({ tests }) => tests.length)).toEqual([1, 0]);
  const [{ criterion, tests }] = (await call("suggest", { subjects })).suggestions;
  expect(await call("bind", { criterion, tests: [tests[0].id] })).toMatchObject({
    criterion: "spec.md#ac-2",
    tests: ["test/tax.test.js::tax is a fifth of the sum"],
  });

  // What the agent commits on the default branch is still its work.
  repo.commit("Add tax");
  const progress = [];
  const answer = await call("done", {}, { onprogress: ({ message }) => progress.push(message) });
  expect(answer).toMatchObject({ done: true, next: [], claims: [{ criterion, holds: true, proof: "proven" }] });
  expect(progress.join("\n")).toContain("node --test");
  expect((await call("status")).subjects).toMatchObject([{ subject: "spec.md", freshness: "current" }]);
  expect(await call("show", { id: answer.receipts[0] })).toMatchObject({ outcome: "pass", total: 2 });

  const errorOf = async (...given) => ((result) => result.isError && result.content[0].text)(await raw(...given));
  expect(await errorOf("bind", { criterion: "spec.md#ac-9" })).toContain("spec.md#ac-9");
  expect(await errorOf("done", { approve: true })).toMatch(/additional properties/);
  expect(await errorOf("done", { worktree: shop().root })).toMatch(/is not a worktree of/);
});

it("answers a long run with a way to wait, pages a long list, and gives no pass for files that changed", async () => {
  const many = Array.from({ length: 300 }, (_, index) => `- AC-${index + 3}: Rule ${index + 3} holds.\n`);
  const repo = shop({
    "spec.md": SPEC + many.join(""),
    "test/ship.test.js": null,
    "verdict.yaml": "tests: {run: 'true'}",
  });
  const { raw, call } = await connect(repo, "auto", "--deadline", "1s");
  const settle = async (result) => (result.running ? settle(await call("wait", { id: result.running })) : result);

  const first = await settle(await call("criteria", { subjects: ["spec.md"] }));
  const second = await settle(await call("criteria", { subjects: ["spec.md"], offset: first.next_offset }));
  expect([first.total, second.criteria[0].id]).toEqual([302, `spec.md#ac-${first.criteria.length + 1}`]);

  const busy = await acquireLock(repo.path(".git/verdict/lock"));
  let waiting = await call("done");
  while (!waiting.progress.includes("Waiting for another run")) waiting = await call("wait", { id: waiting.running });
  expect(waiting).not.toHaveProperty("done");
  repo.write({ "src/ship.js": "" });
  await busy.release();
  expect(await settle(waiting)).toMatchObject({ done: false, outdated: true });
  expect((await raw("wait", { id: waiting.running })).isError).toBe(true);
});
