import fs from "node:fs";
import { parseJson } from "../../base/json.ts";

const POLL_MS = 200;

/** Runs `work`, and passes on each JSON line that is appended to `file` meanwhile. A line cut by a kill is dropped. */
export async function followJsonLines<Line, Result>(
  file: string,
  onLine: (line: Line) => void,
  work: () => Promise<Result>,
): Promise<Result> {
  const descriptor = fs.openSync(file, "w+");
  let pending = Buffer.alloc(0);
  const readMore = (): void => {
    const bytes = Buffer.concat([pending, fs.readFileSync(descriptor)]);
    const end = bytes.lastIndexOf("\n") + 1;
    pending = bytes.subarray(end);
    for (const text of bytes.toString("utf8", 0, end).split("\n")) {
      const line = parseJson(text);
      if (line) onLine(line as Line);
    }
  };
  const timer = setInterval(readMore, POLL_MS);
  try {
    const result = await work();
    readMore();
    return result;
  } finally {
    clearInterval(timer);
    fs.closeSync(descriptor);
  }
}
