import path from "node:path";
import type { CallOptions } from "../../api/open.ts";
import { toMilliseconds } from "../../base/duration.ts";

export interface McpOptions extends CallOptions {
  /** How long a call may take before it answers "running". Default: `40s`, as some hosts give up after 60. */
  deadline?: string;
}

/** Serves the tools on standard input and output, until the host closes the pipe or `signal` aborts. */
export async function mcp({ cwd = ".", deadline = "40s", signal }: McpOptions = {}): Promise<void> {
  const { serve } = await import("./server.ts");
  await serve(path.resolve(cwd), toMilliseconds(deadline), signal);
}
