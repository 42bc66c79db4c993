import { mcp } from "../../hosts/mcp/mcp.ts";
import { EXIT, type Invocation } from "../command.ts";

export async function run({ call, values }: Invocation): Promise<number> {
  await mcp({ ...call, deadline: values.deadline });
  return EXIT.passed;
}
