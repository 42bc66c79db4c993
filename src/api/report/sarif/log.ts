import fs from "node:fs";
import path from "node:path";
import { version } from "../../../../package.json";
import { remember, unique } from "../../../base/collections.ts";
import { sha256 } from "../../../base/digest.ts";
import { decodeText, oneLine } from "../../../base/text.ts";
import { lineHash } from "./line-hash.ts";

const LARGEST_SOURCE_BYTES = 4 * 1024 * 1024;

export type Rule = readonly [title: string, help: string];

export interface Alert {
  rule: string;
  level: "error" | "warning" | "note";
  /** The same for the same problem in a later run. */
  identity: string;
  message: string;
  /** `file` or `file:line`. The first is where the alert is shown. */
  places: string[];
}

type ReadSource = (file: string) => string | undefined;

/** SARIF 2.1.0, with all that GitHub's code scanning asks for. The lines that alerts name are read under `root`. */
export function sarifLog(rules: Record<string, Rule>, alerts: readonly Alert[], root?: string): string {
  const sources = new Map<string, string | undefined>();
  const read: ReadSource = (file) => remember(sources, file, () => root && readSource(path.join(root, file)));
  const driver = {
    name: "verdict",
    version,
    rules: Object.entries(rules).map(([id, [title, help]]) => ({
      id,
      shortDescription: { text: title },
      fullDescription: { text: `${title}. ${help}` },
      help: { text: help },
    })),
  };
  const log = {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [{ tool: { driver }, results: alerts.map((alert) => toResult(alert, read)) }],
  };
  return `${JSON.stringify(log, null, 2)}\n`;
}

/** The places that lie in the repository, else `fallback`: code scanning drops a result that has none. */
export function usablePlaces(places: readonly (string | undefined)[], fallback: string): string[] {
  const usable = places
    .flatMap((place) => place ?? [])
    .filter((place) => !/^\/|^\w+:\/\/|(^|\/)\.\.\/|^:|^$/.test(place));
  return usable.length > 0 ? usable : [fallback];
}

function toResult({ rule, level, identity, message, places }: Alert, read: ReadSource): object {
  const [first, ...related] = unique(places).map((place) => locate(place, read));
  const digest = sha256(identity);
  return {
    ruleId: rule,
    level,
    // In a message, `{0}` is a placeholder and `[text](target)` is a link.
    message: { text: oneLine(message).replace(/[{}]/g, "$&$&").replaceAll("](", "] (") },
    locations: [{ physicalLocation: first?.physicalLocation }],
    ...(related.length > 0 && {
      relatedLocations: related.map(({ physicalLocation }, index) => ({ id: index + 1, physicalLocation })),
    }),
    partialFingerprints: { "verdict/v1": digest, primaryLocationLineHash: first?.hash ?? `${digest.slice(0, 16)}:1` },
  };
}

/** A region is a whole line. It has no hash when the file or the line is gone. */
function locate(place: string, read: ReadSource): { physicalLocation: object; hash?: string } {
  const [suffix = "", written = 1] = /:(\d{1,9})(?:[:-]\d+)?$/.exec(place) ?? [];
  const line = Math.max(1, Number(written));
  // Going through bytes replaces a lone surrogate, which cannot be encoded.
  const file = Buffer.from(place.slice(0, place.length - suffix.length)).toString();
  const source = read(file);
  const content = source?.split("\n", line)[line - 1];
  return {
    physicalLocation: {
      artifactLocation: { uri: file.split("/").map(encodeURIComponent).join("/"), uriBaseId: "%SRCROOT%" },
      region: { startLine: line, startColumn: 1, endLine: line, endColumn: (content?.length ?? 0) + 1 },
    },
    hash: source !== undefined && content !== undefined ? lineHash(source, line) : undefined,
  };
}

function readSource(file: string): string | undefined {
  if (!fs.existsSync(file)) return undefined;
  const stats = fs.lstatSync(file);
  return stats.isFile() && stats.size <= LARGEST_SOURCE_BYTES ? decodeText(fs.readFileSync(file)) : undefined;
}
