import { mcp } from "../../hosts/mcp/mcp.ts";
import { EXIT, type Invocation, textFlag } from "../command.ts";

export async function run(invocation: Invocation): Promise<number> {
  await mcp({ ...invocation.call, deadline: textFlag(invocation, "deadline") });
  return EXIT.passed;
}
