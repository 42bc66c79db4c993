import { NESTING } from "../result.ts";
import type { Declaration, Mark } from "./declarations.ts";

/** Python runs a test again in each class that inherits it, and not at all in a mixin. Only one file is looked at. */
export function withHeirs(
  marks: readonly Mark[],
  declarations: readonly Declaration[],
  bases: ReadonlyMap<string, string[]>,
): Mark[] {
  const ancestors = new Map<string, string[]>();
  for (const [name, direct] of bases) {
    ancestors.set(name, [...new Set(direct.flatMap((base) => [base, ...(ancestors.get(base) ?? [])]))]);
  }
  const isCollected = (name: string): boolean =>
    name.startsWith("Test") || (ancestors.get(name) ?? []).some((base) => base.endsWith("TestCase"));
  const declared = new Set(declarations.map(({ title }) => title));

  return marks.flatMap((mark) => {
    const { test } = mark;
    const [owner = "", ...inner] = test?.title.split(NESTING) ?? [];
    const inherited = [...ancestors]
      .filter(([name, above]) => above.includes(owner) && isCollected(name))
      .map(([name]) => [name, ...inner].join(NESTING))
      .filter((title) => test?.isGroup || !declared.has(title));
    if (!test || inherited.length === 0) return [mark];
    const heirs = inherited.map((title) => ({ ...mark, test: { ...test, title } }));
    return isCollected(owner) ? [mark, ...heirs] : heirs;
  });
}
