import { isRecord } from "../collections.ts";
import { Refusal } from "../errors.ts";
import { parseYaml } from "../yaml.ts";
import type { MarkdownDocument } from "./document.ts";

/** The front matter with lower-case keys and every scalar as a string; empty when there is none. */
export function frontMatterOf({ frontMatter, path }: MarkdownDocument): Record<string, unknown> {
  const name = `The front matter of ${path}`;
  const value = parseYaml(frontMatter ?? "", name, { strings: true }) || {};
  if (!isRecord(value)) throw new Refusal("BAD_YAML", `${name} is not a mapping. Write it as "key: value" lines.`);
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key.toLowerCase(), member]));
}
