import { type Addition, planAddition, withFinalNewline } from "../../base/additions.ts";
import { Refusal } from "../../base/errors.ts";
import { readText } from "../../base/files.ts";
import { LEDGER_FOLDER } from "../../ledger/paths.ts";
import type { Project } from "../../repo/project.ts";
import { withMergeAttribute } from "../../specs/bindings/merge-attribute.ts";
import { INSTRUCTIONS } from "./instructions.ts";

// What init adds to files that belong to the user.

const BEGIN = "<!-- verdict:begin -->";
const END = "<!-- verdict:end -->";
const AGENT_FILES = ["AGENTS.md", "CLAUDE.md"];
const AGENT_BLOCK = `${BEGIN}
## Verifying your work

${INSTRUCTIONS}
${END}`;

/** Marks receipts as generated, so that reviews fold them away, and lets bindings merge. What the user has set stays. */
export function attributesAddition(root: string): Addition | undefined {
  const decided = new RegExp(String.raw`^[ \t]*/?${LEDGER_FOLDER}/\S*[ \t].*linguist-generated`, "m");
  return planAddition(root, ".gitattributes", (text, newline) =>
    withMergeAttribute(
      decided.test(text)
        ? text
        : `${withFinalNewline(text, newline)}${LEDGER_FOLDER}/** linguist-generated=true${newline}`,
      newline,
    ),
  );
}

/** Each branch appends to the event log, so two that both commit it conflict. One that is tracked is left so. */
export async function ignoreAddition({ root, repository, events }: Project): Promise<Addition | undefined> {
  const tracked = await repository.git.attempt(["--literal-pathspecs", "ls-files", "--", events.name]);
  if (tracked !== "" || (await repository.git.isIgnored(events.name))) return undefined;
  const pattern = Buffer.from(`/${events.name.replace(/[\\*?[]/g, "\\$&")}`).toString("latin1");
  return planAddition(root, ".gitignore", (text, newline) =>
    text.split(newline).includes(pattern) ? text : `${withFinalNewline(text, newline)}${pattern}${newline}`,
  );
}

/** Adds the block for agents, or renews it between its marks. */
export function agentsAddition(root: string): Addition | undefined {
  const present = AGENT_FILES.filter((name) => readText(root, name) !== undefined);
  const file = present.find((name) => readText(root, name)?.includes(BEGIN)) ?? present[0] ?? "AGENTS.md";
  return planAddition(root, file, (text, newline) => {
    const block = AGENT_BLOCK.replaceAll("\n", newline);
    const [before = "", ...rest] = text.split(BEGIN);
    if (rest.length === 0 && !text.includes(END))
      return `${withFinalNewline(text, newline)}${text && newline}${block}${newline}`;
    const [, after, extra] = rest[0]?.split(END) ?? [];
    if (rest.length === 1 && after !== undefined && extra === undefined) return before + block + after;
    throw new Refusal("BAD_BLOCK", `${file} must have one ${BEGIN} and one ${END} after it. Fix or remove them.`);
  });
}
