import fs from "node:fs";
import { SourceMap, type SourceMapping } from "node:module";
import path from "node:path";
import { toPath } from "../injection/stack.ts";
import { bisect } from "../source/tokens.ts";

const MAP_COMMENT = /^(?:\/\/|\/\*)[#@] sourceMappingURL=([^\s*]+)/gm;

/** Zero-based. */
export interface Position {
  file: string;
  line: number;
  column: number;
}

/** The text of a script, and the way from its positions to those of its sources. */
export class Script {
  readonly file: string;
  readonly text: string;
  private readonly map: { payload: SourceMap["payload"]; folder: string } | undefined;
  private decoded?: SourceMap;
  private lineStarts?: number[];

  constructor(file: string, text: string) {
    this.file = file;
    this.text = text;
    this.map = readMap(file, text);
  }

  /** Empty without a source map. */
  get sources(): string[] {
    return this.map?.payload.sources.map((source) => this.resolve(source)) ?? [];
  }

  positionAt(offset: number): Position {
    this.lineStarts ??= [
      0,
      ...[...this.text.matchAll(/\r\n|[\n\r\u2028\u2029]/g)].map((end) => end.index + end[0].length),
    ];
    const line = bisect(this.lineStarts, (start) => start > offset) - 1;
    return { file: this.file, line, column: offset - (this.lineStarts[line] ?? 0) };
  }

  /** Undefined for code that the compiler added. */
  findOrigin(position: Position): Position | undefined {
    if (!this.map) return position;
    this.decoded ??= new SourceMap(this.map.payload);
    // The first mapping of a line may come after a keyword that the compiler put there.
    for (const column of [position.column, position.column + 16]) {
      const entry: Partial<SourceMapping> = this.decoded.findEntry(position.line, column);
      if (entry.generatedLine !== position.line || entry.originalSource === undefined) continue;
      const file = this.resolve(entry.originalSource);
      return { file, line: entry.originalLine ?? 0, column: entry.originalColumn ?? 0 };
    }
    return undefined;
  }

  private resolve(source: string): string {
    const { folder = "", payload } = this.map ?? {};
    if (source?.startsWith("file://")) return toPath(source);
    return path.resolve(folder, payload?.sourceRoot ?? "", source ?? "");
  }
}

/** Undefined for what is no readable file. */
export function readFile(file: string): string | undefined {
  try {
    return fs.readFileSync(file, "utf8");
  } catch {
    return undefined;
  }
}

function readMap(file: string, text: string): { payload: SourceMap["payload"]; folder: string } | undefined {
  const url = [...text.matchAll(MAP_COMMENT)].at(-1)?.[1];
  if (!url) return undefined;
  const isInline = url.startsWith("data:");
  const mapFile = isInline ? file : path.resolve(path.dirname(file), url);
  const json = isInline ? Buffer.from(url.slice(url.indexOf(",") + 1), "base64").toString() : readFile(mapFile);
  try {
    const payload = JSON.parse(json ?? "");
    const isUsable = Array.isArray(payload.sources) && typeof payload.mappings === "string";
    return isUsable ? { payload, folder: path.dirname(mapFile) } : undefined;
  } catch {
    return undefined;
  }
}
