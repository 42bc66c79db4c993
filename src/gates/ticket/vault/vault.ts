import fs from "node:fs";
import path from "node:path";
import { compareText } from "../../../base/collections.ts";
import { sha256 } from "../../../base/digest.ts";
import { Refusal, unlessRefused } from "../../../base/errors.ts";
import { listFolder, readText } from "../../../base/files.ts";
import { parseMarkdown } from "../../../base/markdown/document.ts";
import { frontMatterOf } from "../../../base/markdown/front-matter.ts";
import { bodyOf } from "../../../base/markdown/query.ts";
import type { VaultState } from "../../../generated/ticket.ts";
import type { Project } from "../../../repo/project.ts";
import { ticketIds } from "./ticket.ts";

export const SCHEMA_FILE = "vault/_schema/ticket.md";
export const PREFERENCE_FILE = ".claude/references/mission-control-preference.md";
const SIGNALS = "vault/agents/logs";
const PICKUP = "-execute-pickup.md";
const PREFERENCES = ["enabled", "disabled", "never-ask"];

/** `mc-init` need not be on PATH: a verifier often runs where mission-control itself does not. */
export function vaultState(root: string): VaultState {
  if (!fs.existsSync(path.join(root, SCHEMA_FILE))) return "absent";
  const text = readText(root, PREFERENCE_FILE) ?? "";
  const document = parseMarkdown(text, PREFERENCE_FILE, { allowUnclosed: true });
  // Someone who leaves out the "---" lines still means it.
  const bare = /^mc-integration *:[ "']*([\w-]+)/im.exec(document.prose.join("\n"))?.[1];
  const given = frontMatterOf(document)["mc-integration"] ?? bare;
  const preference = String(given || "enabled").toLowerCase();
  if (PREFERENCES.includes(preference)) return preference === "disabled" ? "disabled" : "active";
  throw new Refusal(
    "BAD_PREFERENCE",
    `${PREFERENCE_FILE} sets mc-integration to "${preference}". Write one of ${PREFERENCES.join(", ")}.`,
  );
}

/** The ticket that was picked up last. A signal's own timestamp counts first, as a clone resets file times. */
export async function newestPickup(root: string): Promise<string | undefined> {
  const pickups: { id: string; time: number }[] = [];
  for (const { name } of listFolder(path.join(root, SIGNALS)).filter((entry) => entry.name.endsWith(PICKUP))) {
    const file = `${SIGNALS}/${name}`;
    const fields = await unlessRefused(() => frontMatterOf(parseMarkdown(readText(root, file) ?? "", file)));
    const stated = Date.parse(String(fields?.timestamp));
    const time = Number.isNaN(stated) ? fs.lstatSync(path.join(root, file)).mtimeMs : stated;
    pickups.push({ id: name.slice(0, -PICKUP.length), time });
  }
  return pickups.sort((a, b) => a.time - b.time || compareText(a.id, b.id)).at(-1)?.id;
}

/** What the worker wrote below the heading of each of its signals. */
export function workerReports(root: string, id: string): string[] {
  return ["pickup", "blocked", "complete"].flatMap((signal) => {
    const file = `${SIGNALS}/${id}-execute-${signal}.md`;
    const document = parseMarkdown(readText(root, file) ?? "", file, { allowUnclosed: true });
    const line = document.headings.find(({ title }) => /^signal\b/i.test(title))?.line ?? 0;
    return bodyOf(document, { line, end: document.lines.length }) || [];
  });
}

/** The worker writes this signal after its own verification, so it only catches up a ticket with no current verdict. */
export async function completedTickets({ root }: Project): Promise<{ id: string; subject: string }[]> {
  return ticketIds(root).flatMap((subject) => {
    const signal = readText(root, `${SIGNALS}/${subject}-execute-complete.md`);
    return signal === undefined ? [] : { id: sha256(`${subject}\n${signal}`), subject };
  });
}
