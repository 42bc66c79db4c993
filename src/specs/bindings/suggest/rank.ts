import { unique } from "../../../base/collections.ts";
import { ownerOf } from "../../../repo/git/claims.ts";
import { NESTING } from "../../../toolchains/result.ts";
import type { Declaration, TestFile } from "../../../toolchains/source/test-file.ts";
import { withoutLabel } from "../../forms/label.ts";
import { SearchIndex } from "./search-index.ts";
import { toPairs, toStems } from "./terms.ts";

export interface Candidate {
  test: Declaration;
  /** Comparable only among the candidates of one criterion. */
  score: number;
}

interface Worded {
  id: string;
  text: string;
  words?: string;
}

const SHOWN = 5;
// bench/suggest.mjs measures a change to these.
const TEST_WEIGHTS = { name: 1, groups: 0.5, file: 0.5, body: 0.5 };
const CRITERION_WEIGHTS = { title: 1.5, words: 1, setting: 0.3, specPath: 1 };
const PAIR_WEIGHT = 0.5;
/** What a test gains for standing in the file that matches its spec most often. */
const FILE_BONUS = 0.5;
/** What a test gains when a commit changed its file together with the spec. */
const HISTORY_BONUS = 0.1;
const RESCORED = 50;
/** A test may fit if its score, or the words that its code holds, reach this share of the criterion's weight. */
const LEAST_SHARE = { score: 0.6, words: 0.5 };
/** A smaller suite lacks most words anyway, so less is asked of its tests. */
const SMALL_SUITE = 20;

/** Ranks the tests of a repository by how much of a criterion's wording they share. */
export class TestRanker {
  readonly #tests: Declaration[] = [];
  readonly #bodies = new Map<Declaration, string[]>();
  readonly #bodyIndex: SearchIndex;
  readonly #fields: { index: SearchIndex; weight: number }[];

  constructor(files: readonly TestFile[]) {
    for (const { text, declarations } of files) {
      for (const test of declarations.filter(({ isGroup, expects }) => !isGroup && expects !== "placeholder")) {
        this.#tests.push(test);
        this.#bodies.set(test, unique(withPairs(text.slice(test.start, test.end))));
      }
    }
    this.#bodyIndex = new SearchIndex([...this.#bodies.values()]);
    const field = (read: (test: Declaration) => string): SearchIndex =>
      new SearchIndex(this.#tests.map((test) => withPairs(read(test))));
    this.#fields = [
      { index: field(({ written }) => written), weight: TEST_WEIGHTS.name },
      { index: field(({ title }) => title.split(NESTING).slice(0, -1).join(" ")), weight: TEST_WEIGHTS.groups },
      { index: field(({ path }) => path.replace(/\.\w+$/, "")), weight: TEST_WEIGHTS.file },
      { index: this.#bodyIndex, weight: TEST_WEIGHTS.body },
    ];
  }

  /**
   * The best tests for each criterion of one spec, and none where no test fits. Give it all of the criteria: they show
   * which test files are that spec's. `changedWithSpec` has the files that its commits changed.
   */
  rank(criteria: readonly Worded[], changedWithSpec: ReadonlySet<string>): Map<string, Candidate[]> {
    const scored = criteria.map((criterion) => ({ criterion, candidates: this.#search(criterion) }));
    const shares = fileShares(scored.map(({ candidates }) => candidates.slice(0, SHOWN)));
    const boosted = ({ test, score }: Candidate): Candidate => ({
      test,
      score: score * (1 + FILE_BONUS * (shares.get(test.path) ?? 0)),
    });
    const withHistory = ({ test, score }: Candidate): Candidate => ({
      test,
      score: score * (changedWithSpec.has(test.path) ? 1 + HISTORY_BONUS : 1),
    });
    return new Map(
      scored.map(({ criterion, candidates }) => {
        const best = candidates.map(boosted).sort(bestFirst).slice(0, SHOWN);
        return [criterion.id, this.#hasFit(criterion, best) ? best.map(withHistory).sort(bestFirst) : []];
      }),
    );
  }

  /** A word weighs most when no test has it, which is the sign of a criterion that nothing tests. */
  #hasFit({ text, words = text }: Worded, candidates: readonly Candidate[]): boolean {
    const title = withoutLabel(text.slice(0, Math.max(0, text.indexOf(words))));
    const terms = unique(toStems(`${title} ${words}`));
    const weigh = (some: readonly string[]): number =>
      some.reduce((sum, term) => sum + this.#bodyIndex.rarity(term), 0);
    const weight = weigh(terms) * Math.min(1, Math.sqrt(this.#tests.length / SMALL_SUITE));
    return candidates.some(({ test, score }) => {
      const held = terms.filter((term) => this.#bodies.get(test)?.includes(term));
      return score >= LEAST_SHARE.score * weight || weigh(held) >= LEAST_SHARE.words * weight;
    });
  }

  #search(criterion: Worded): Candidate[] {
    const query = toQuery(criterion);
    const totals = new Float64Array(this.#tests.length);
    for (const { index, weight } of this.#fields) index.addScores(query, weight, totals);
    // Sorting every test for every criterion would take longer than the search.
    let best: Candidate[] = [];
    let least = 0;
    this.#tests.forEach((test, at) => {
      const score = totals[at] ?? 0;
      if (score <= least || best.push({ test, score }) < 2 * RESCORED) return;
      best = best.sort(bestFirst).slice(0, RESCORED);
      least = best.at(-1)?.score ?? 0;
    });
    return best.sort(bestFirst).slice(0, RESCORED);
  }
}

/** A term counts by the most telling part that has it: the title, the criterion's own words, or its setting. */
function toQuery({ id, text, words = text }: Worded): Map<string, number> {
  const start = Math.max(0, text.indexOf(words));
  const parts: [string, number][] = [
    [withoutLabel(text.slice(0, start)), CRITERION_WEIGHTS.title],
    [words, CRITERION_WEIGHTS.words],
    [text.slice(start + words.length), CRITERION_WEIGHTS.setting],
    [ownerOf(id).replace(/(?:^|\/)(?:openspec|changes|specs?|requirements)\b|\.\w+$/g, ""), CRITERION_WEIGHTS.specPath],
  ];
  const query = new Map<string, number>();
  for (const [part, weight] of parts) {
    for (const term of withPairs(part)) {
      const own = term.includes(" ") ? weight * PAIR_WEIGHT : weight;
      query.set(term, Math.max(own, query.get(term) ?? 0));
    }
  }
  return query;
}

/** How often each test file is among the best for a spec's criteria, from 0 to 1 for the most frequent. */
function fileShares(best: readonly (readonly Candidate[])[]): Map<string, number> {
  const votes = new Map<string, number>();
  for (const candidates of best) {
    for (const file of unique(candidates.map(({ test }) => test.path))) votes.set(file, (votes.get(file) ?? 0) + 1);
  }
  const most = Math.max(...votes.values());
  return new Map([...votes].map(([file, count]) => [file, count / most]));
}

function withPairs(text: string): string[] {
  const stems = toStems(text);
  return [...stems, ...toPairs(stems)];
}

function bestFirst(a: Candidate, b: Candidate): number {
  return b.score - a.score;
}
