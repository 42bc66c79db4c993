import { Refusal } from "../../base/errors.ts";

/** The `index`-th of `count` parts, from 1. */
export interface Shard {
  index: number;
  count: number;
}

const MOST_SHARDS = 1000;

export function checkShard(shard: Shard, written = `${shard.index}/${shard.count}`): Shard {
  const { index, count } = shard;
  if ([index, count].every(Number.isInteger) && index >= 1 && index <= count && count <= MOST_SHARDS)
    return { index, count };
  throw new Refusal(
    "USAGE",
    `--shard ${written} is not valid. Write it as i/n with i from 1 to n, such as 2/4. n is at most ${MOST_SHARDS}.`,
  );
}

export function parseShard(text: string | undefined): Shard | undefined {
  const [index = 0, count = 0] = /^\d+\/\d+$/.test(text ?? "") ? (text ?? "").split("/").map(Number) : [];
  return text === undefined ? undefined : checkShard({ index, count }, text);
}

/** What a subject's run takes: its test files, or other names for work that subjects may share. */
export type Work = readonly string[];

/** Starting a test file, which no test's duration includes. */
export const FILE_MS = 300;
/** A test file in two shards runs twice, so it is duplicated only where that saves as much waiting time. */
const NEW_WORK_WEIGHT = 2;

/**
 * The shard of each subject, from 0. The longest goes first, to where it ends soonest. Pure, so that every job that
 * has the same subjects and durations finds the same division.
 */
export function divideWork(subjects: readonly Work[], durations: ReadonlyMap<string, number>, count: number): number[] {
  const known = [...durations.values()].sort((a, b) => a - b);
  const typical = known[Math.floor(known.length / 2)] ?? 0;
  const cost = (files: Work): number =>
    files.reduce((sum, file) => sum + FILE_MS + (durations.get(file) ?? typical), 0);
  const shards = Array.from({ length: Math.min(count, subjects.length) }, () => ({ files: new Set<string>(), ms: 0 }));
  const longestFirst = [...subjects.entries()].sort(([, a], [, b]) => cost(b) - cost(a));

  const division: number[] = [];
  for (const [position, files] of longestFirst) {
    const offers = shards.map((shard, index) => {
      // A subject with nothing to run still takes a moment, which spreads such subjects evenly.
      const added = 1 + cost(files.filter((file) => !shard.files.has(file)));
      return { shard, index, added, price: shard.ms + NEW_WORK_WEIGHT * added };
    });
    const { shard, index, added } = offers.reduce((best, offer) => (offer.price < best.price ? offer : best));
    shard.ms += added;
    for (const file of files) shard.files.add(file);
    division[position] = index;
  }
  return division;
}
