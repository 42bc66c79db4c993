import { Refusal } from "../../base/errors.ts";
import type { JudgeSettings } from "../../generated/settings.ts";

/** Refuses settings that the schema allows but that no call could succeed with. */
export function assertUsable({ kind, model, base_url = "" }: JudgeSettings): void {
  if (kind !== "openai") return;
  // There is no default endpoint: source code goes only where the user has said it may.
  if (!/^https?:\/\//i.test(base_url) || !URL.canParse(base_url)) {
    const hint = "Set it to the endpoint's URL, such as http://localhost:11434/v1 for Ollama.";
    throw new Refusal("BAD_SETTINGS", `verdict.yaml: an openai judge needs judge.base_url. ${hint}`);
  }
  if (!model)
    throw new Refusal("BAD_SETTINGS", "verdict.yaml: an openai judge needs judge.model. Name the model there.");
}

/** The settings that can change an answer. Raising a limit after a block must not make kept answers stale. */
export function decidingSettings(settings: JudgeSettings): object {
  const { kind, command, model, base_url, args, user_config, max_turns } = settings;
  return { kind, command, model, base_url, args, user_config, max_turns };
}
