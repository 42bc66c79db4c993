import { explain, Refusal } from "../../base/errors.ts";
import { hookStart, hookStop } from "../../hosts/hooks/hook.ts";
import { readJson } from "../../hosts/hooks/input.ts";
import { uncheckedNotice } from "../../hosts/hooks/reply.ts";
import { EXIT, type Invocation } from "../command.ts";

export async function run(invocation: Invocation): Promise<number> {
  const [action] = invocation.words;
  const call = { ...invocation.call, onProgress: invocation.terminal.log };
  if (action === "stop") {
    const { host, deadline } = invocation.values;
    return print(await hookStop(await readJson(process.stdin), { ...call, host, deadline }));
  }
  if (action === "start") return print(await hookStart(await readJson(process.stdin), call));
  if (action === "push") return push(invocation);
  // The half of `stop` that runs in the background.
  if (action?.startsWith("check=")) {
    const request = action.slice("check=".length);
    await (await import("../../hosts/hooks/background.ts")).checkAndStore(process.cwd(), request, call.signal);
    return EXIT.passed;
  }
  throw new Refusal("USAGE", "The hooks are start, stop and push.");
}

/** An agent's host takes exit 2 for "keep working", so a wrong command line is told to the user with exit 0. */
export function reportFailure(error: unknown): number {
  return print({ systemMessage: uncheckedNotice(explain(error).message) });
}

function print(output: object): number {
  process.stdout.write(`${JSON.stringify(output)}\n`);
  return EXIT.passed;
}

/** Review items do not block a push, because pushing is how they reach a reviewer. */
async function push({ call, terminal }: Invocation): Promise<number> {
  const [{ text }, { hookPush }, { detailLines, headline }] = await Promise.all([
    import("node:stream/consumers"),
    import("../../hosts/hooks/push.ts"),
    import("../../api/done/text.ts"),
  ]);
  try {
    const answer = await hookPush(await text(process.stdin), call);
    if (answer) terminal.log([`verdict: ${headline(answer)}`, ...detailLines(answer)].join("\n"));
    if (!answer || answer.next.length === 0) return EXIT.passed;
  } catch (error) {
    terminal.log(uncheckedNotice(explain(error).message));
  }
  terminal.log('Fix this, or push with "git push --no-verify".');
  return EXIT.failed;
}
