import fs from "node:fs";
import { Refusal } from "../../base/errors.ts";
import { ifPresent, readText, resolveInside } from "../../base/files.ts";
import { LEDGER_FOLDER } from "../../ledger/paths.ts";
import type { Project } from "../../repo/project.ts";
import { INSTRUCTIONS } from "./instructions.ts";

// What init adds to files that belong to the user. Their other bytes, and their line ends, stay as they are.

export interface Addition {
  file: string;
  /** The file's whole new content. */
  bytes: Buffer;
}

const BEGIN = "<!-- verdict:begin -->";
const END = "<!-- verdict:end -->";
const AGENT_FILES = ["AGENTS.md", "CLAUDE.md"];
const AGENT_BLOCK = `${BEGIN}
## Verifying your work

${INSTRUCTIONS}
${END}`;

/** Marks receipts as generated, so that reviews fold them away. Undefined when the user has already said either way. */
export function attributesAddition(root: string): Addition | undefined {
  const decided = new RegExp(String.raw`^[ \t]*/?${LEDGER_FOLDER}/\S*[ \t].*linguist-generated`, "m");
  return edit(root, ".gitattributes", (text, newline) =>
    decided.test(text) ? text : `${ended(text, newline)}${LEDGER_FOLDER}/** linguist-generated=true${newline}`,
  );
}

/** Each branch appends to the event log, so two that both commit it conflict. One that is tracked is left so. */
export async function ignoreAddition({ root, repository, events }: Project): Promise<Addition | undefined> {
  const tracked = await repository.git.attempt(["--literal-pathspecs", "ls-files", "--", events.name]);
  if (tracked !== "" || (await repository.git.isIgnored(events.name))) return undefined;
  const pattern = Buffer.from(`/${events.name.replace(/[\\*?[]/g, "\\$&")}`).toString("latin1");
  return edit(root, ".gitignore", (text, newline) =>
    text.split(newline).includes(pattern) ? text : `${ended(text, newline)}${pattern}${newline}`,
  );
}

/** Adds the block for agents, or renews it between its marks. */
export function agentsAddition(root: string): Addition | undefined {
  const present = AGENT_FILES.filter((name) => readText(root, name) !== undefined);
  const file = present.find((name) => readText(root, name)?.includes(BEGIN)) ?? present[0] ?? "AGENTS.md";
  return edit(root, file, (text, newline) => {
    const block = AGENT_BLOCK.replaceAll("\n", newline);
    const [before = "", ...rest] = text.split(BEGIN);
    if (rest.length === 0 && !text.includes(END)) return `${ended(text, newline)}${text && newline}${block}${newline}`;
    const [, after, extra] = rest[0]?.split(END) ?? [];
    if (rest.length === 1 && after !== undefined && extra === undefined) return before + block + after;
    throw new Refusal("BAD_BLOCK", `${file} must have one ${BEGIN} and one ${END} after it. Mend or remove them.`);
  });
}

function edit(root: string, file: string, change: (text: string, newline: string) => string): Addition | undefined {
  // Latin-1 gives every byte back, whatever the encoding.
  const text = ifPresent(() => fs.readFileSync(resolveInside(root, file), "latin1")) ?? "";
  if (text.includes("\0")) throw new Refusal("BAD_ENCODING", `${file} is in UTF-16. Save it as UTF-8 and try again.`);
  const changed = change(text, text.includes("\r\n") ? "\r\n" : "\n");
  return changed === text ? undefined : { file, bytes: Buffer.from(changed, "latin1") };
}

function ended(text: string, newline: string): string {
  return text === "" || text.endsWith("\n") ? text : text + newline;
}
