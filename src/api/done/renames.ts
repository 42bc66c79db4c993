import { flatMapInTurn, unique } from "../../base/collections.ts";
import { Product } from "../../execution/proof/product.ts";
import { isProductCode } from "./signs/diff.ts";
import type { Work } from "./work.ts";

/** New names, by the old ones. */
export type Renames = ReadonlyMap<string, string>;

const STRING_OR_NAME = /(["'])(?:\\.|(?!\1)[^\\\n])*\1|[\w$]+/g;

/** The product's functions that kept their place in a file, and took another name. */
export async function findRenames({ base, head, changes }: Work): Promise<Renames> {
  const [earlier, later] = [new Product(base), new Product(head)];
  const files = changes.filter(({ path, change }) => change === "modified" && isProductCode(path));
  const pairs = await flatMapInTurn(files, async ({ path }) => {
    const [before, now] = [await listNames(earlier, path), await listNames(later, path)];
    const gone = before.filter((name) => !now.includes(name));
    const added = now.filter((name) => !before.includes(name));
    if (gone.length !== added.length) return [];
    return gone.map((name, index) => [name, added[index] ?? name] as const);
  });
  return new Map(pairs);
}

/** Strings stay as they are: they hold titles and expected values. */
export function applyRenames(code: string, renames: Renames): string {
  return code.replace(STRING_OR_NAME, (word) => renames.get(word) ?? word);
}

async function listNames(product: Product, file: string): Promise<string[]> {
  return unique((await product.functions(file)).map(({ name }) => name)).filter(Boolean);
}
