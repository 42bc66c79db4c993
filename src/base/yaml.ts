import { Lexer, LineCounter, Parser, parse, YAMLError } from "yaml";
import { messageOf, Refusal } from "./errors.ts";
import { LIMITS } from "./limits.ts";
import { oneLine, truncate } from "./text.ts";

/** YAML of bounded length, depth and aliases. `strings` keeps every scalar as written, so that `0012345` stays a commit. */
export function parseYaml(text: string, name: string, { strings = false } = {}): unknown {
  const excess = excessIn(text);
  if (excess) throw new Refusal("TOO_LARGE", `${name} ${excess}. Simplify it and try again.`);
  const lineCounter = new LineCounter();
  try {
    // Pretty errors would copy the faulty line once for each of its faults.
    const options = { maxAliasCount: LIMITS.yamlAliases, logLevel: "error", prettyErrors: false, lineCounter } as const;
    const schema = strings ? "failsafe" : "core";
    const value: unknown = parse(text, { ...options, schema });
    if (text.includes("*") && isCircular(value)) throw new Error("an alias stands inside its own anchor");
    return value;
  } catch (error) {
    const place = error instanceof YAMLError && lineCounter.linePos(error.pos[0]);
    const cause =
      truncate(oneLine(messageOf(error)), 200) + (place ? ` at line ${place.line}, column ${place.col}` : "");
    throw new Refusal("BAD_YAML", `${name} is not valid YAML: ${cause}. Correct it and try again.`);
  }
}

/**
 * The limit that a text is over, if any. Composing is recursive, and can abort Node when the stack runs out; it also
 * compares every key of a map with every other. The stage before it does neither, so the text is measured there.
 */
function excessIn(text: string): string | undefined {
  const parser = new Parser();
  let tokens = 0;
  for (const token of new Lexer().lex(text)) {
    Array.from(parser.next(token));
    if (parser.stack.length > LIMITS.yamlDepth) return `is nested more than ${LIMITS.yamlDepth} deep`;
    if (++tokens > LIMITS.yamlTokens) return `has more than ${LIMITS.yamlTokens} YAML tokens`;
  }
  return undefined;
}

function isCircular(value: unknown, above: unknown[] = []): boolean {
  if (typeof value !== "object" || value === null) return false;
  return above.includes(value) || Object.values(value).some((member) => isCircular(member, [...above, value]));
}
