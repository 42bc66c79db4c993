import fs from "node:fs";
import path from "node:path";
import { isRecord, stringsIn, unique } from "../../../base/collections.ts";
import { sha256 } from "../../../base/digest.ts";
import { attempt } from "../../../base/errors.ts";
import { listFolder } from "../../../base/files.ts";
import { LIMITS } from "../../../base/limits.ts";
import { decodeText } from "../../../base/text.ts";
import { timeOf } from "./fields.ts";

/** What an executor's wave receipt, or a deviation receipt, says. None of it is taken on trust. */
export interface Report {
  kind: "wave" | "deviation";
  path: string;
  /** SHA-256 of the file. */
  id: string;
  wave: number;
  sessionId?: string;
  taskId?: string;
  /** When it says that it was written. */
  time?: number;
  status: string;
  isBreaking: boolean;
  /** The files that it says were written, and those that it says were deleted. */
  written: string[];
  deleted: string[];
  deviations: string[];
  assumptions: string[];
  /** Its statements in prose. */
  words: string[];
  /** The command output that it shows. */
  shown: string;
}

type Json = Record<string, unknown>;

const PROSE =
  /^(?:summary|notes?|side_effects?|changes|tasks_completed|message|details?|result|verification|evidence|claims?|description|comments?|report|warnings?|errors?)$/;
const OUTPUT = /^(?:(?:test_|command_)?output|stdout|stderr|log)$/;

/** The reports in some folders, oldest first. A half-written or unrelated file is passed over. */
export function readReports(root: string, folders: readonly string[]): Report[] {
  const found = unique(folders).flatMap((folder) =>
    listFolder(path.join(root, folder))
      .filter((entry) => entry.isFile() && /\.json$/i.test(entry.name) && !entry.name.startsWith("verification-"))
      .flatMap(({ name }) => attempt(() => readFile(root, `${folder}/${name}`)) ?? []),
  );
  const isDated = found.every(({ report }) => report.time !== undefined);
  return found
    .toSorted((a, b) => (isDated ? Number(a.report.time) - Number(b.report.time) : 0) || a.savedAt - b.savedAt)
    .map(({ report }) => report);
}

function readFile(root: string, file: string): { report: Report; savedAt: number } | undefined {
  const { size, mtimeMs } = fs.statSync(path.join(root, file));
  const report = size > LIMITS.documentBytes ? undefined : parseReport(fs.readFileSync(path.join(root, file)), file);
  return report && { report, savedAt: mtimeMs };
}

/** Throws on a file that is not JSON. */
export function parseReport(bytes: Buffer, file: string): Report | undefined {
  const json: unknown = JSON.parse(decodeText(bytes));
  if (!isRecord(json) || "waves_completed" in json) return undefined;
  const [type = ""] = stringsIn([json.receipt_type, json.module]).map((name) => name.trim().toLowerCase());
  const wave = Number(String(json.wave_number ?? json.wave));
  if (!/^(?:executor|wave|deviation)$/.test(type) || !Number.isInteger(wave) || wave < 1) return undefined;
  const files = [json.outputs, json.files_written, json.files_modified, json.files_created].flat();
  const isDeleted = (entry: unknown): boolean => isRecord(entry) && /^(?:delet|remov)/i.test(String(entry.action));
  const pathsOf = (entries: unknown[]): string[] =>
    unique(stringsIn(entries.map((entry) => (isRecord(entry) ? entry.path : entry))));
  const deviations = type === "deviation" ? [json.reason, json.description, json.summary] : json.deviations_found;
  return {
    kind: type === "deviation" ? type : "wave",
    path: file,
    id: sha256(bytes),
    wave,
    sessionId: stringsIn(json.session_id)[0] || undefined,
    taskId: stringsIn(json.task_id)[0] || undefined,
    time: timeOf(json.timestamp ?? json.executed_at),
    status: (stringsIn(json.status)[0] ?? "").toUpperCase(),
    isBreaking: stringsIn([json.delta_class, json.change_class]).some((name) => /^\s*breaking/i.test(name)),
    written: pathsOf(files.filter((entry) => !isDeleted(entry))),
    deleted: pathsOf([...files.filter(isDeleted), json.files_deleted].flat()),
    deviations: [...statements(deviations), ...(type === "deviation" ? statements(json.files) : [])],
    assumptions: statements(json.assumptions),
    words: textsUnder(json, PROSE),
    shown: textsUnder(json, OUTPUT).join("\n"),
  };
}

/** Each entry of a list as one line. An object gives its `key: value` pairs. */
function statements(list: unknown): string[] {
  const line = (entry: Json): string =>
    Object.entries(entry)
      .flatMap(([key, value]) => stringsIn(value).flatMap((text) => (text ? `${key}: ${text}` : [])))
      .join("; ");
  const lines = stringsIn([list].flat().map((entry) => (isRecord(entry) ? line(entry) : entry)));
  return lines.filter((text) => !/^\s*(?:none|n\/a|)\.?\s*$/i.test(text));
}

function textsUnder(json: Json, keys: RegExp): string[] {
  return Object.entries(json).flatMap(([key, value]) => [
    ...(keys.test(key) ? stringsIn(value) : []),
    ...[value].flat().flatMap((member) => (isRecord(member) ? textsUnder(member, keys) : [])),
  ]);
}
