import { isRecord } from "../../../base/collections.ts";
import { parseJson } from "../../../base/json.ts";
import { withTempFolder } from "../../../base/temp.ts";
import type { Call, Outage, Reply } from "./adapter.ts";
import { jsonLines, sumAt, textAt } from "./json.ts";
import { AGENT_OUTPUT_BYTES, agentOutage, type ProgramRun, promptNamingCheckout, runProgram } from "./program.ts";

const AGENT = "verdict-judge";
const ENVIRONMENT = {
  OPENCODE_DISABLE_PROJECT_CONFIG: "1",
  OPENCODE_DISABLE_CLAUDE_CODE: "1",
  OPENCODE_DISABLE_EXTERNAL_SKILLS: "1",
};
// The last match wins, so the two patterns that stop git from writing a file must stay at the end.
const SHELL = {
  "*": "deny",
  "git show *": "allow",
  "git log *": "allow",
  "git diff *": "allow",
  "*>*": "deny",
  "*--output*": "deny",
};

/** Starts in an empty folder: inside the checkout it runs the repository's plugins, whatever its flags say. */
export function callOpencode(call: Call): Promise<Reply | Outage> {
  const { command = ["opencode"], model, args = [] } = call.settings;
  return withTempFolder("judge", async (cwd) => {
    const argv = [
      // Without a title it pays for a further call to invent one.
      ...[...command, "run", "--format", "json", "--pure", "--agent", AGENT, "--title", "verdict", "--dir", cwd],
      ...(model ? ["-m", model] : []),
      ...args,
    ];
    const env = { ...ENVIRONMENT, OPENCODE_CONFIG_CONTENT: JSON.stringify(configuration(call)) };
    const input = promptNamingCheckout(call);
    return readEvents(await runProgram(call, argv, { cwd, env, input, outputBytes: AGENT_OUTPUT_BYTES }));
  });
}

function configuration({ workspace, mayEdit, settings }: Call): object {
  const own = parseJson(process.env.OPENCODE_CONFIG_CONTENT ?? "");
  const permission = {
    "*": "deny",
    read: "allow",
    grep: "allow",
    glob: "allow",
    ...(mayEdit && { edit: "allow" }),
    external_directory: { "*": "deny", [`${workspace.folder}/*`]: "allow" },
    bash: SHELL,
  };
  return {
    ...(isRecord(own) && own),
    snapshot: false,
    lsp: false,
    formatter: false,
    share: "disabled",
    agent: { [AGENT]: { mode: "primary", steps: settings.max_turns, permission } },
  };
}

function readEvents(run: ProgramRun): Reply | Outage {
  const events = jsonLines(run.stdout);
  const steps = events.filter(({ type }) => type === "step_finish").map(({ part }) => part);
  const spend = {
    inputTokens: sumAt(steps, "tokens.input", "tokens.cache.read", "tokens.cache.write"),
    outputTokens: sumAt(steps, "tokens.output", "tokens.reasoning"),
    // It reports 0 for a model whose price it does not know.
    costUsd: sumAt(steps, "cost") || undefined,
  };
  const error = events.findLast(({ type }) => type === "error");
  if (run.outage || error || steps.length === 0) {
    const message = textAt(error, "error.data.message") ?? textAt(error, "error.name");
    return { ...agentOutage("opencode", run, message), spend };
  }
  const lastStep = events.slice(events.findLastIndex(({ type }) => type === "step_start") + 1);
  const texts = lastStep.filter(({ type }) => type === "text").map((event) => textAt(event, "part.text"));
  const finish = lastStep.findLast(({ type }) => type === "step_finish");
  const reason = textAt(finish, "part.reason");
  const unfinished = reason === "stop" ? undefined : `it stopped early (${reason ?? "no reason given"})`;
  return { text: texts.join("\n"), unfinished, spend };
}
