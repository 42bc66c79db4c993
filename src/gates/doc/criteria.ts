import { truncate } from "../../base/text.ts";
import { readLiteral } from "../../execution/checks/literal.ts";
import { formerNames } from "../../specs/format-1-ids.ts";
import { type Item, withoutEmphasis } from "../../specs/forms/item.ts";
import { withoutLabel } from "../../specs/forms/label.ts";
import { fullText, nameItems, ownerOfFile } from "../../specs/ids.ts";
import { isFeatureFile } from "../../specs/read.ts";
import type { Criterion } from "../../verify/deciding/criterion.ts";

type Worded = { id: string; text: string };

const GAP = String.raw`(?:\[[^[\]\n]*[a-z][^\n]{0,200}?\]|<[a-z][\w ,-]*>|TBD|TODO|\.{3}|…)`;
const PLACEHOLDERS = [
  /\[?NEEDS[ _]CLARIFICATION[^\]\n]{0,200}\]?/,
  /\[needs clarification[^\]\n]{0,200}\]|\[(?:TBD|TODO|placeholder)\b[^\]\n]{0,200}\]|\[[^[\]\n]{0,80}\be\.g\.[^\]\n]{0,200}\](?!\()/i,
  /(?<=\b(?:MUST|SHALL) )\[[a-z]+ [a-z ,]+\](?![([])|(?<=\b(?:under|within|least|most|than|by|to) )\[[XN]\](?![([])/,
  // Brackets elsewhere are usually meant, as in "shows [name] in bold".
  new RegExp(
    String.raw`(?<=^(?:Scenario: )?|\b(?:Given|GIVEN|When|WHEN|Then|THEN|MUST|SHALL|able to):? )${GAP}(?= *(?:[,.]|$| THEN))`,
    "m",
  ),
];

/** A document's items as criteria. `earlier` is what its last receipt decided. */
export function criteriaOf(file: string, items: readonly Item[], earlier: readonly Worded[] = []): Criterion[] {
  const texts = new Map(earlier.map(({ id, text }) => [id.slice(id.lastIndexOf("#") + 1), text]));
  const names = nameItems(items, texts);
  const taken = new Set(names.values());
  const former = formerNames(items, texts);
  const owner = ownerOfFile(file);
  const isFeature = isFeatureFile(file);
  return items.map((item, index) => {
    const location = `${file}:${item.line}`;
    const gap = isFeature ? (item.words ? undefined : "has no steps") : gapIn(item);
    const alias = former[index];
    return {
      id: `${owner}#${names.get(item)}`,
      text: fullText(item),
      words: item.words || withoutLabel(item.text),
      premise: isFeature ? item.setting : item.premise,
      aliases: alias && !taken.has(alias) ? [`${owner}#${alias}`] : undefined,
      shownIds: item.label ? [item.label] : undefined,
      ownTest: isFeature ? { file, line: item.line } : undefined,
      location,
      problem: gap && `${location} ${gap}. Say what must hold, then verify again.`,
      literal: item.isScenario || !item.text.includes("`") ? undefined : readLiteral(withoutLabel(item.text)),
      context: `It is written at ${location}${item.under.map((title) => `, under "${title}"`).join("")}. A ticked box or a status there is no evidence.`,
    };
  });
}

/** Why an item cannot be decided as written. */
function gapIn({ text, setting = "" }: Item): string | undefined {
  const plain = (words: string): string => withoutEmphasis(words.replace(/```.*?```|`[^`\n]*`/gs, "code"));
  const body = plain(withoutLabel(text)).replace(/^(?:Scenario|Requirement):.*/, "");
  const isBlank = !/[\p{L}\p{N}]/u.test(body.replace(/\b(?:given|when|then|and)\b/gi, ""));
  // A one-line scenario has its steps in its title.
  if (isBlank && !/\bthen\b/i.test(text.split("\n", 1)[0] ?? "")) return "has no text to verify";
  const isOutline = /^Scenario (?:Outline|Template)|^Examples:/im.test(text);
  const own = plain(withoutLabel(text)).replace(isOutline ? /<[^<>\n]*>/g : /$^/, "value");
  const found =
    PLACEHOLDERS.map((pattern) => pattern.exec(own)?.[0]).find(Boolean) ?? PLACEHOLDERS[0]?.exec(plain(setting))?.[0];
  if (found === undefined) return undefined;
  const shown = truncate(found, 100);
  if (/needs.clarification/i.test(found)) return `still needs clarification: ${shown}`;
  return `has an unfilled placeholder: ${shown} (put it in backticks if you mean it)`;
}
