import { withTempFolder } from "../../../base/temp.ts";
import type { Call, Outage, Reply } from "./adapter.ts";
import { jsonLines, sumAt, textAt } from "./json.ts";
import {
  AGENT_OUTPUT_BYTES,
  agentOutage,
  keyAs,
  type ProgramRun,
  promptNamingCheckout,
  runProgram,
} from "./program.ts";

const ISOLATED = ["--ephemeral", "--ignore-rules", "--disable", "hooks", "--skip-git-repo-check"];
const SETTINGS = [
  'approval_policy="never"',
  "project_doc_max_bytes=0",
  "skills.include_instructions=false",
  'web_search="disabled"',
].flatMap((setting) => ["-c", setting]);

/** Starts in an empty folder: inside the checkout, a `$name` in a commit message loads the repository's skill. */
export function callCodex(call: Call): Promise<Reply | Outage> {
  const { command = ["codex"], model, user_config, args = [] } = call.settings;
  const sandbox = call.mayEdit ? ["workspace-write", "--add-dir", call.workspace.folder] : ["read-only"];
  const argv = [
    ...[...command, "exec", "--json", "--sandbox", ...sandbox, ...ISOLATED, ...SETTINGS],
    ...(user_config ? [] : ["--ignore-user-config"]),
    ...(model ? ["-m", model] : []),
    ...args,
    "-",
  ];
  const launch = {
    env: keyAs("CODEX_API_KEY", call),
    input: promptNamingCheckout(call),
    outputBytes: AGENT_OUTPUT_BYTES,
  };
  return withTempFolder("judge", async (cwd) => readEvents(await runProgram(call, argv, { ...launch, cwd })));
}

function readEvents(run: ProgramRun): Reply | Outage {
  const events = jsonLines(run.stdout);
  const completed = events.filter(({ type }) => type === "turn.completed");
  const spend = {
    inputTokens: sumAt(completed, "usage.input_tokens"),
    outputTokens: sumAt(completed, "usage.output_tokens"),
  };
  // `error` events also appear in runs that succeed.
  const failed = events.find(({ type }) => type === "turn.failed");
  if (run.outage || failed || completed.length === 0) {
    return { ...agentOutage("codex", run, textAt(failed, "error.message")), spend };
  }
  const last = events.findLast(
    (event) => event.type === "item.completed" && textAt(event, "item.type") === "agent_message",
  );
  return { text: textAt(last, "item.text") ?? "", spend };
}
