import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { isRecord } from "../../base/collections.ts";

const IN_PACKAGE = "verdict-ledger/schemas/settings.schema.json";
export const SCHEMA_COPY = ".verdict.schema.json";

/** The path from the root at which an editor finds the settings' schema. With no local install, `content` must be written there. */
export function schemaLink(root: string): { link: string; content?: string } {
  const installed = `node_modules/${IN_PACKAGE}`;
  if (fs.existsSync(path.join(root, installed))) return { link: `./${installed}` };
  const file = createRequire(import.meta.url).resolve(IN_PACKAGE);
  return { link: `./${SCHEMA_COPY}`, content: `${JSON.stringify(inlineRefs({ $ref: "#" }, file), null, 2)}\n` };
}

/** A schema with each `$ref` replaced by its target, so that one file is enough. */
function inlineRefs(node: unknown, file: string): unknown {
  if (Array.isArray(node)) return node.map((member) => inlineRefs(member, file));
  if (!isRecord(node)) return node;
  const { $ref: reference, definitions: _, ...rest } = node;
  const own = Object.fromEntries(Object.entries(rest).map(([key, member]) => [key, inlineRefs(member, file)]));
  if (typeof reference !== "string") return own;
  const [name, pointer = ""] = reference.split("#");
  const home = name ? path.resolve(path.dirname(file), name) : file;
  let target = JSON.parse(fs.readFileSync(home, "utf8"));
  for (const key of pointer.split("/").slice(1)) target = target[key];
  return { ...(inlineRefs(target, home) as object), ...own };
}
