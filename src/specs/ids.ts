import { groupBy, unique } from "../base/collections.ts";
import { sha256 } from "../base/digest.ts";
import { oneLine } from "../base/text.ts";
import { ownerOf } from "../repo/git/claims.ts";
import { type Item, withoutEmphasis } from "./forms/item.ts";

// An id comes from a criterion's own words and from what it stands under, never from its position.

export const SPEC_FILE = /\.(?:md|feature)$/i;

const LONGEST_SLUG = 32;
const SMALL_WORDS = /^(?:an?|the)$/;

/** A path as the owner of ids. Whatever would end an id in a commit message or a test is written as in a URL. */
export function ownerOfFile(file: string): string {
  return file.replace(/[^\p{L}\p{M}\p{N}_./@+-]/gu, (mark) =>
    Buffer.from(mark).toString("hex").toUpperCase().replace(/../g, "%$&"),
  );
}

/** The document that an id belongs to, if it is a document's. */
export function fileOfId(id: string): string | undefined {
  const owner = ownerOf(id);
  if (!SPEC_FILE.test(owner)) return undefined;
  return owner.replace(/(?:%[0-9A-F]{2})+/gi, (bytes) => Buffer.from(bytes.replaceAll("%", ""), "hex").toString());
}

/** What is verified: an item's text, then its setting. */
export function fullText({ text, setting }: Item): string {
  return setting ? `${text}\n\n${setting}` : text;
}

/**
 * A name for each item. Twins, which share a title and a place, are told apart by their whole text.
 * `earlier` has the last receipt's texts by name. With it, the first twin keeps the plain name when a second arrives,
 * and the second does not inherit that name, and its tests, when the first leaves.
 */
export function nameItems(items: readonly Item[], earlier: ReadonlyMap<string, string> = new Map()): Map<Item, string> {
  const names = new Map<Item, string>();
  for (const [plain, twins] of groupBy(items, plainName)) {
    if (twins[0] && twins.length === 1 && earlier.size === 0) {
      names.set(twins[0], plain);
      continue;
    }
    const exactName = ({ under, nearby = "", text }: Item): string => `${plain}-${digest([...under, nearby, text], 4)}`;
    const open = twins.filter((item) => !earlier.has(exactName(item)));
    const isAlone = unique(twins.map(exactName)).length === 1;
    const heirs = isAlone ? open : open.filter((item) => oneLine(fullText(item)) === oneLine(earlier.get(plain) ?? ""));
    const [heir, rival] = unique(heirs.map(exactName));
    for (const [exact, copies] of groupBy(twins, exactName)) {
      const name = exact === heir && rival === undefined ? plain : exact;
      // Copies say the same thing in the same place, so their order cannot matter.
      for (const [index, item] of copies.entries()) names.set(item, index === 0 ? name : `${name}:${index + 1}`);
    }
  }
  return names;
}

function plainName({ label, title, under }: Item): string {
  if (label) return label.toLowerCase();
  const words = withoutEmphasis(title).replace(/^(?:(?:criterion|scenario) )?\d+[.):]\s+/i, "");
  // An untitled scenario is best known by its outcome.
  const slug = slugOf(/^(?:given|when)\b/i.test(words) ? words.replace(/^.*?\b(?:then|shall)\b/is, "") : words);
  const identity = [...under.map(withoutNumbering), words];
  return slug.length < 6 ? `${slug || "c"}-${digest(identity, 8)}` : `${slug}-${digest(identity, 4)}`;
}

/** Stories and sections are renumbered, reprioritised and ticked off while their criteria stay the same. */
function withoutNumbering(heading: string): string {
  const plain = withoutEmphasis(heading)
    .replace(/\((?:priority:[^()]*|mandatory)\)|\p{Extended_Pictographic}(?: MVP)?|\ufe0f|\[[ xX]\]/giu, "")
    .trim();
  // "Phase 2" has only its number to tell it from "Phase 1".
  return plain.replace(
    /^(?:(?:user story|story|requirement|phase|step|task|feature) )?\d[\d.]*[\s:.)—–-]+(?=\S)|^requirement \d+$/i,
    "",
  );
}

function slugOf(text: string): string {
  const words = text
    .normalize("NFKD")
    .replace(/\p{M}|['’]|\]\([^()]*\)/gu, "")
    .toLowerCase()
    .split(/[^a-z0-9]+/)
    .filter((word) => word && !SMALL_WORDS.test(word));
  const slug = `${words.join("-").replace(/^(?=\d)/, "c-")}-`.slice(0, LONGEST_SLUG + 1);
  return slug.slice(0, slug.includes("-") ? slug.lastIndexOf("-") : LONGEST_SLUG);
}

function digest(parts: readonly string[], length: number): string {
  const plain = parts.map((part) => oneLine(withoutEmphasis(part)).normalize("NFC").toLowerCase());
  return sha256(plain.join("\n")).slice(0, length);
}
