import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { isRecord, stringsIn } from "../../../base/collections.ts";
import { ifPresent } from "../../../base/files.ts";
import { parseJson } from "../../../base/json.ts";
import { withTempFolder } from "../../../base/temp.ts";
import { decodeText } from "../../../base/text.ts";
import type { Call, Outage, Reply, Spend } from "./adapter.ts";
import { at, jsonLines, sumAt, textAt } from "./json.ts";
import { AGENT_OUTPUT_BYTES, agentOutage, keyAs, type ProgramRun, runProgram } from "./program.ts";

// `--safe-mode` alone still takes the repository's model, and the user's allow rules would let the judge write.
const ISOLATED = ["--safe-mode", "--restricted", "--strict-mcp-config", "--no-session-persistence"];
const OLDEST_VERSION = "2.1.248";
// No allow rule for `git show`: it needs none, and a rule would let `--output=file` through.
const JUDGE = ["--permission-mode", "dontAsk", "--tools", "Bash,Read,Grep,Glob"];
const FIXER = ["--permission-mode", "acceptEdits", "--tools", "Bash,Read,Grep,Glob,Edit,Write"];
const ENVIRONMENT = {
  // Otherwise an `@path` in a commit message inlines that file.
  CLAUDE_CODE_DISABLE_ATTACHMENTS: "1",
  // Its own default keeps trying a refused login for three minutes.
  CLAUDE_CODE_MAX_RETRIES: "2",
};

export function callClaude(call: Call): Promise<Reply | Outage> {
  const { command = ["claude"], model, max_turns, user_config, args = [] } = call.settings;
  return withTempFolder("judge", async (folder) => {
    const argv = [
      ...[...command, "-p", "--output-format", "json", ...ISOLATED, ...(call.mayEdit ? FIXER : JUDGE)],
      ...(model ? ["--model", model] : []),
      ...(max_turns ? ["--max-turns", String(max_turns)] : []),
      ...(user_config ? ["--settings", copyProviderSettings(folder)] : []),
      ...args,
    ];
    const env = { ...ENVIRONMENT, ...keyAs("ANTHROPIC_API_KEY", call) };
    return readResult(await runProgram(call, argv, { env, outputBytes: AGENT_OUTPUT_BYTES }));
  });
}

/** `--restricted` drops the user's settings. This brings back those that reach a model, and no permission or hook. */
function copyProviderSettings(folder: string): string {
  const source = path.join(process.env.CLAUDE_CONFIG_DIR || path.join(os.homedir(), ".claude"), "settings.json");
  const settings = parseJson(ifPresent(() => decodeText(fs.readFileSync(source))) ?? "");
  const { apiKeyHelper, env, model } = isRecord(settings) ? settings : {};
  const file = path.join(folder, "settings.json");
  fs.writeFileSync(file, JSON.stringify({ apiKeyHelper, env, model }), { mode: 0o600 });
  return file;
}

function readResult(run: ProgramRun): Reply | Outage {
  // An older version refuses these flags, and without them the repository could steer its own judge.
  const refused = run.outage && ISOLATED.find((flag) => run.stderr.includes(`unknown option '${flag}'`));
  if (refused) {
    const hint = `Claude Code ${OLDEST_VERSION} or newer is needed; run "claude update"`;
    return { unavailable: `claude does not know ${refused}. ${hint}`, output: run.output };
  }
  // With `--verbose` the output is a list of all messages.
  const messages = [parseJson(run.stdout) ?? jsonLines(run.stdout)].flat();
  const result = messages.findLast((message) => at(message, "type") === "result");
  const spend = spendOf(result);
  const text = textAt(result, "result");
  const errors = stringsIn(at(result, "errors")).join("; ");
  if (at(result, "subtype") === "error_max_turns") return { text: "", unfinished: "it used up its turns", spend };
  // After an API error `subtype` still reads `success`.
  if (run.outage || at(result, "is_error") !== false || text === undefined) {
    return { ...agentOutage("claude", run, at(result, "is_error") ? text || errors : undefined), spend };
  }
  const unfinished = at(result, "stop_reason") === "max_tokens" ? "it reached the token limit" : undefined;
  return { text, unfinished, spend };
}

function spendOf(result: unknown): Spend {
  const usage = [at(result, "usage")];
  return {
    models: Object.keys(at(result, "modelUsage") ?? {}),
    inputTokens: sumAt(usage, "input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"),
    outputTokens: sumAt(usage, "output_tokens"),
    costUsd: sumAt([result], "total_cost_usd"),
  };
}
