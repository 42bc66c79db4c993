import { fenced } from "../../base/markdown/write.ts";
import { plural, truncate } from "../../base/text.ts";
import type { RecordedReview } from "../../generated/receipt.ts";
import { canBeAccepted } from "../../ledger/acceptances.ts";
import { quotesChange } from "../done/text.ts";
import { code, contrasted, leftOut, takeFitting, text } from "./markdown-parts.ts";

const DIFF_LINES = 60;
const LINE_CHARACTERS = 400;

/** Each item with its words before and after. `diffs` holds, by path, the whole edit of a snapshot or a fixture. */
export function reviewSection(
  title: string,
  items: readonly RecordedReview[],
  room: number,
  diffs: ReadonlyMap<string, string> = new Map(),
): string[] {
  if (items.length === 0) return [];
  const shown = takeFitting(
    items.map((item) => describeItem(item, diffs.get(item.at), room / 2)),
    room,
  );
  return [`### ${title} (${items.length})`, ...shown, ...leftOut(items.length - shown.length, "item")];
}

/** One edit can stand for several, such as two snapshots of one test, so the other edited files are at hand too. */
export function otherEdits(
  diffs: ReadonlyMap<string, string>,
  items: readonly RecordedReview[],
  room: number,
): string[] {
  const others = [...diffs].filter(([file]) => !items.some(({ at }) => at === file));
  if (others.length === 0) return [];
  const shown = takeFitting(
    others.map(([file, diff]) => `${code(file)}\n\n${diffBlock(diff.split("\n"), room / 2)}`),
    room,
  );
  return [
    `<details><summary>Edited tests, snapshots and fixtures (${others.length})</summary>`,
    ...shown,
    ...(others.length > shown.length ? ["The rest are in the pull request's own diff."] : []),
    "</details>",
  ];
}

export function howToApprove(items: readonly RecordedReview[]): string[] {
  if (!items.some(canBeAccepted)) return [];
  const [done, attest] = [code("verdict done"), code("verdict attest review --all --key <ssh key>")];
  return [
    `To approve with a key that the base lists under ${code("signers:")}, run ${done} and then ${attest} on this branch, and commit the signatures.`,
  ];
}

function describeItem(item: RecordedReview, diff: string | undefined, room: number): string {
  const { at, criterion, why, before, after, by } = item;
  const place = [code(at), criterion !== at && code(criterion)].filter(Boolean).join(", ");
  const heading = `**${place}**: ${text(why)}${by ? ` Approved by ${code(by)}.` : ""}`;
  if (diff) return `${heading}\n\n${diffBlock(diff.split("\n"), room)}`;
  // The other kinds keep digests in `after`, which tie an approval to the code and tell a reader nothing.
  if (!quotesChange(item)) return before && !why.includes(before) ? `${heading}\n\n> ${text(before)}` : heading;
  const [old, now] = `${before}${after}`.includes("\n") ? [before, after] : contrasted(before, after);
  const marked = (mark: string, words?: string): string[] =>
    words ? words.split("\n").map((line) => mark + line) : [];
  return `${heading}\n\n${diffBlock([...marked("- ", old), ...marked("+ ", now)], room)}`;
}

function diffBlock(lines: readonly string[], room: number): string {
  const first = lines.slice(0, DIFF_LINES).map((line, index) => {
    // A long line that replaces another starts shortly before their first difference.
    const other = line.startsWith("-") ? lines[index + 1] : lines[index - 1];
    const isPair = line.length > LINE_CHARACTERS && /^(?:-\+|\+-)$/.test(`${line[0]}${other?.[0]}`);
    return truncate(isPair ? `${line[0]}${contrasted(line.slice(1), other?.slice(1))[0]}` : line, LINE_CHARACTERS);
  });
  const shown = takeFitting(first, room);
  const rest = lines.length - shown.length;
  return fenced([...shown, ...(rest > 0 ? [`… and ${plural(rest, "more line")}`] : [])].join("\n"), "diff");
}
