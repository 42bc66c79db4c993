import { once } from "node:events";
import { type CallToolResult, fromJsonSchema, McpServer, type ServerContext } from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { version } from "../../../package.json";
import type { CallOptions } from "../../api/open.ts";
import { explain } from "../../base/errors.ts";
import { withSnapshots } from "../../repo/git/snapshot-store.ts";
import { type Caller, Jobs, type Waited } from "./jobs.ts";
import { RUNNING, type Schema, text } from "./schemas.ts";
import { type Delivery, type Input, TOOLS } from "./tools.ts";
import { prepareWorktrees, type WorktreeOpener } from "./worktrees.ts";

const INSTRUCTIONS =
  "Checks work against its acceptance criteria. Find ids with criteria, bind each test to its criterion, and call done before you say that work is done. What done lists under review is for your user to decide.";
const WAIT_HINT = "Nothing is decided yet. Call wait with this id.";
const WORKTREE = text("The folder that you work in, if it is another git worktree of this repository");

export async function serve(cwd: string, patienceMs: number, signal: AbortSignal | undefined): Promise<void> {
  const jobs = new Jobs<Delivery>(patienceMs);
  const openWorktree = await prepareWorktrees(cwd);
  // The library finds its default streams through a re-export of `process`, which the bundler gets wrong in CommonJS.
  const transport = new StdioServerTransport(process.stdin, process.stdout);
  const connection = serveStdio(() => createServer(openWorktree, jobs), { transport });
  await Promise.race(["end", "close"].map((event) => once(process.stdin, event, { signal }).catch(() => {})));
  await jobs.stop();
  await connection.close();
}

function createServer(openWorktree: WorktreeOpener, jobs: Jobs<Delivery>): McpServer {
  const server = new McpServer({ name: "verdict", version }, { instructions: INSTRUCTIONS });
  for (const { name, description, input, required, output, isReadOnly, run } of TOOLS) {
    const definition = {
      description,
      inputSchema: inputSchema<Input & { worktree?: string }>({ ...input, worktree: WORKTREE }, required),
      outputSchema: outputSchema(output),
      annotations: { readOnlyHint: isReadOnly, destructiveHint: false, openWorldHint: false },
    };
    server.registerTool(name, definition, (given, context) => {
      const work = (call: CallOptions) =>
        withSnapshots(async () => run(given, { ...call, ...(await openWorktree(given.worktree)) }));
      return respond(jobs.start(work, toCaller(context)));
    });
  }
  const wait = {
    description: "Waits for a call that answered with running, and gives that call's result. It may answer so again.",
    inputSchema: inputSchema<{ id: string }>({ id: text("The value of running") }, ["id"]),
    outputSchema: outputSchema({}),
    annotations: { readOnlyHint: true, openWorldHint: false },
  };
  server.registerTool("wait", wait, ({ id }, context) => respond(jobs.wait(id, toCaller(context))));
  return server;
}

function inputSchema<T>(properties: Record<string, Schema>, required: string[] = []) {
  return fromJsonSchema<T>(withoutUndefined({ type: "object", properties, required, additionalProperties: false }));
}

function outputSchema(properties: Record<string, Schema>) {
  return fromJsonSchema(withoutUndefined({ type: "object", properties: { ...properties, ...RUNNING } }));
}

function withoutUndefined(value: object): Record<string, never> {
  return JSON.parse(JSON.stringify(value));
}

function toCaller({ mcpReq: request }: ServerContext): Caller {
  const progressToken = request._meta?.progressToken;
  let progress = 0;
  const onProgress = (message: string): void => {
    if (progressToken === undefined) return;
    const params = { progressToken, progress: ++progress, message };
    // If the host has disconnected, the progress notification can be dropped.
    request.notify({ method: "notifications/progress", params }).catch(() => {});
  };
  return { signal: request.signal, onProgress };
}

/** A "not done" verdict is a normal tool result. Only a refusal is reported as a tool error. */
async function respond(waiting: Promise<Waited<Delivery>>): Promise<CallToolResult> {
  try {
    const waited = await waiting;
    const result =
      "value" in waited
        ? await waited.value()
        : { running: waited.running, hint: WAIT_HINT, progress: waited.lastLine };
    return { content: [{ type: "text", text: JSON.stringify(result) }], structuredContent: withoutUndefined(result) };
  } catch (error) {
    const { code, message } = explain(error);
    return { isError: true, content: [{ type: "text", text: `${code}: ${message}` }] };
  }
}
