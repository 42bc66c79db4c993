import { parse as parseToml, TomlError } from "smol-toml";
import { withFinalNewline } from "../../../base/additions.ts";
import { isRecord } from "../../../base/collections.ts";
import { Refusal } from "../../../base/errors.ts";
import { type AgentHost, hasOurHook } from "./hosts.ts";
import { JsonFile } from "./json-edit.ts";
import type { Launcher } from "./launcher.ts";
import { markedBlock, type Part, withoutBlock } from "./part.ts";

// Adds verdict's hooks and its MCP server to an agent's settings files, and removes them again. An existing entry of
// ours is left alone, because the user may have changed its deadline or its path.

const START_SECONDS = 30;
const DEADLINE_SECONDS = 300;
const MARGIN_SECONDS = 30;

export function hooksPart(name: string, host: AgentHost, { shell }: Launcher): Part {
  const { hooksFile: file, events } = host;
  // Where verdict is missing or too old, the shell's exit code would keep the agent working. Exit 1 only warns.
  const start = `${shell} hook start || exit 1`;
  const stop = `${shell} hook stop --host ${name} --deadline ${DEADLINE_SECONDS}s || exit 1`;
  const entries = {
    [events.start]: host.entry(start, START_SECONDS, false),
    [events.stop]: host.entry(stop, DEADLINE_SECONDS + MARGIN_SECONDS, true),
  };
  return jsonPart(file, {
    add(json) {
      if (host.isVersioned) json.add(["version"], 1);
      for (const [event, entry] of Object.entries(entries)) {
        if (findOurHooks(json, event).length === 0) json.append(["hooks", event], entry);
      }
    },
    remove(json) {
      for (const event of Object.keys(entries)) {
        for (const path of findOurHooks(json, event).reverse()) json.remove(path);
      }
    },
  });
}

/** A group that holds only our hook goes as a whole. One that the user shares with it stays. */
function findOurHooks(json: JsonFile, event: string): (string | number)[][] {
  const isOurs = (hook: unknown): boolean => isRecord(hook) && hasOurHook(String(hook.command ?? hook.bash));
  const items = json.get(["hooks", event]);
  return (Array.isArray(items) ? items : []).flatMap((item, index) => {
    const path = ["hooks", event, index];
    const hooks: unknown[] = isRecord(item) && Array.isArray(item.hooks) ? item.hooks : [item];
    if (hooks.length > 0 && hooks.every(isOurs)) return [path];
    return hooks.flatMap((hook, inner) => (isOurs(hook) ? [[...path, "hooks", inner]] : []));
  });
}

export function serverPart({ serversFile: file, folderVariable }: AgentHost, { argv }: Launcher): Part {
  const [command = "", ...args] = [...argv, "mcp", ...(folderVariable ? ["-C", folderVariable] : [])];
  if (file.endsWith(".toml")) return tomlServerPart(file, command, args);
  const path = ["mcpServers", "verdict"];
  return jsonPart(file, {
    add: (json) => json.add(path, { type: "stdio", command, args }),
    remove: (json) => json.remove(path),
  });
}

function jsonPart(file: string, edits: Record<"add" | "remove", (json: JsonFile) => void>): Part {
  return {
    file,
    add(text, newline) {
      const json = new JsonFile(file, text, newline);
      edits.add(json);
      return json.text;
    },
    remove(text, newline) {
      if (!text.includes("verdict")) return text;
      const json = new JsonFile(file, text, newline);
      edits.remove(json);
      return /^\{(?:"version":1)?\}$/.test(json.text.replace(/\s/g, "")) ? "" : json.text;
    },
  };
}

function tomlServerPart(file: string, command: string, args: readonly string[]): Part {
  const lines = ["[mcp_servers.verdict]", `command = ${JSON.stringify(command)}`, `args = ${JSON.stringify(args)}`];
  return {
    file,
    add(text, newline) {
      const { mcp_servers: servers } = readToml(file, text, "Correct it and try again.");
      if (isRecord(servers) && "verdict" in servers) return text;
      const added = withFinalNewline(text, newline) + markedBlock(lines, newline);
      readToml(file, added, "Write each of mcp_servers as a [mcp_servers.<name>] table, and try again.");
      return added;
    },
    remove: withoutBlock,
  };
}

function readToml(file: string, text: string, hint: string): Record<string, unknown> {
  try {
    return parseToml(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw new Refusal("BAD_HOST_SETTINGS", `${file}:${error.line}: ${error.message.split("\n", 1)[0]}. ${hint}`);
  }
}
