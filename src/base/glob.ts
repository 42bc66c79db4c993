import picomatch from "picomatch";

/** Tests paths relative to the root. A glob that matches a folder matches all that is in it. */
export function globMatcher(globs: readonly string[]): (path: string) => boolean {
  const patterns = globs.map((glob) => glob.replace(/^\.?\//, "").replace(/\/+$/, "")).filter(Boolean);
  if (patterns.length === 0) return () => false;
  const matches = picomatch(
    patterns.flatMap((pattern) => [pattern, `${pattern}/**`]),
    // One negated pattern would otherwise match every other path.
    { dot: true, nonegate: true },
  );
  return (path) => matches(path);
}
