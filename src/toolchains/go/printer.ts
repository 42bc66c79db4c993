import type { GoEvent } from "./events.ts";

/** Turns events back into the text of `go test`. Without `-v`, that shows only what failed tests printed. */
export function textPrinter(isVerbose: boolean): (event: GoEvent) => string {
  const held = new Map<string, string>();
  const release = (key: string): string => {
    const text = held.get(key) ?? "";
    held.delete(key);
    return text;
  };
  return ({ Action: action, Package: importPath, Test: name, Output: output = "" }) => {
    if (isVerbose || name?.startsWith("Benchmark")) return output;
    const key = `${importPath} ${name}`;
    if (name === undefined) {
      // What is still held belongs to tests that never finished.
      const unfinished = output.startsWith("FAIL\t")
        ? [...held.keys()].filter((each) => each.startsWith(`${importPath} `))
        : [];
      return unfinished.map(release).join("") + (output === "PASS\n" ? "" : output);
    }
    if (action === "fail") return release(key);
    if (action === "pass" || action === "skip") release(key);
    else if (/^\s*--- FAIL/.test(output)) held.set(key, output + release(key));
    else if (!output.startsWith("=== ")) held.set(key, release(key) + output);
    return "";
  };
}
