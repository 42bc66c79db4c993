import { parse } from "yaml";
import { messageOf, Refusal } from "./errors.ts";
import { LIMITS } from "./limits.ts";

/** YAML with bounded aliases. `strings` keeps every scalar as written, so that `0012345` stays a commit. */
export function parseYaml(text: string, name: string, { strings = false } = {}): unknown {
  try {
    return parse(text, { maxAliasCount: LIMITS.yamlAliases, logLevel: "error", schema: strings ? "failsafe" : "core" });
  } catch (error) {
    const cause = messageOf(error).split("\n", 1)[0]?.replace(/:$/, "");
    throw new Refusal("BAD_YAML", `${name} is not valid YAML: ${cause}. Correct it and try again.`);
  }
}
