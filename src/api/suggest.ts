import { flatMapInTurn } from "../base/collections.ts";
import { Refusal, unlessRefused } from "../base/errors.ts";
import type { Selection } from "../gates/select.ts";
import type { Project } from "../repo/project.ts";
import { declaredId } from "../specs/bindings/binding.ts";
import { TestSources } from "../specs/bindings/sources.ts";
import { asSpecSource } from "../verify/gate.ts";
import type { BoundSubject } from "./find-criterion.ts";
import { readSelection } from "./listings.ts";
import { type CallOptions, openProject } from "./open.ts";

export interface Suggestion {
  criterion: string;
  gate: string;
  text: string;
  /** `file:line`. */
  at?: string;
  /** Up to five, best first, and none when no test fits. A score only orders them. */
  tests: { id: string; score: number; at: string }[];
}

export interface Suggested {
  suggestions: Suggestion[];
  /** What looks like a criterion or a binding, and was not read as one. */
  unseen: string[];
}

const RECENT_COMMITS = 1_000;
const LARGEST_COMMIT = 100;

/** The likeliest tests for each unbound criterion, from the source alone. It runs nothing and binds nothing. */
export async function suggest(options: CallOptions & Selection = {}): Promise<Suggested> {
  const project = await openProject(options);
  const { named, subjects, unseen } = await readSelection(project, options);
  const wanted = [
    ...named.map((subject) => ({ subject, ids: new Set([subject.criterion.id]) })),
    ...subjects.map((subject) => ({ subject, ids: unboundIds(subject) })),
  ];
  if (wanted.length === 0) {
    const advice = 'Name one, as in "verdict bind --suggest docs/spec.md", or run "verdict init".';
    throw new Refusal("NO_SUBJECTS", [`No spec is known. ${advice}`, ...unseen].join("\n"));
  }
  const open = wanted.filter(({ ids }) => ids.size > 0);
  if (open.length === 0) return { suggestions: [], unseen };

  const { TestRanker } = await import("../specs/bindings/suggest/rank.ts");
  const snapshot = await project.snapshots.workingTree();
  const ranker = new TestRanker(await TestSources.open(snapshot).parseAll());
  const commits = await readRecentChanges(project);
  const suggestions = open.flatMap(({ subject: { target, found }, ids }) => {
    const ranked = ranker.rank(found.criteria, filesChangedWith(target.subject, commits));
    return found.criteria
      .filter(({ id }) => ids.has(id))
      .map(({ id, text, location }): Suggestion => {
        const tests = (ranked.get(id) ?? []).map(({ test, score }) => ({
          id: declaredId(test),
          score: Number(score.toFixed(2)),
          at: `${test.path}:${test.line}`,
        }));
        return { criterion: id, gate: target.name, text, at: location, tests };
      });
  });
  // What was never called done may not be built yet, so it comes last.
  const ticks = await flatMapInTurn(open, async ({ subject: { target, found } }) => {
    const documents = asSpecSource(target.gate)?.documents;
    return (await unlessRefused(async () => documents?.claimedByTasks(snapshot, target.subject, found.criteria))) ?? [];
  });
  const claimed = new Set(ticks.map(({ criterion }) => criterion));
  suggestions.sort((a, b) => Number(claimed.has(b.criterion)) - Number(claimed.has(a.criterion)));
  return { suggestions, unseen };
}

/** The files of each recent commit. One that changed very many says nothing about any of them. */
async function readRecentChanges({ repository }: Project): Promise<string[][]> {
  const log = await repository.git.attempt([
    "log",
    "-z",
    "--format=%x01",
    "--name-only",
    "--no-renames",
    `-${RECENT_COMMITS}`,
  ]);
  const commits = (log ?? "").split("\x01").map((record) => record.split("\0").map((file) => file.trim()));
  return commits.filter(({ length }) => length <= LARGEST_COMMIT);
}

/** A spec that has a folder of its own shares its history with the tasks beside it, and with its deltas. */
function filesChangedWith(spec: string, commits: readonly string[][]): Set<string> {
  const place = /[^/]+\/[^/]+\/(?=(?:spec|requirements|bugfix)\.md$)/.exec(spec)?.[0] ?? spec;
  return new Set(commits.filter((files) => files.some((file) => file.includes(place))).flat());
}

function unboundIds({ found }: BoundSubject): Set<string> {
  const bound = new Set(found.bindings.flatMap(({ criterion, displaced }) => (displaced ? [] : criterion)));
  return new Set(found.criteria.flatMap(({ id }) => (bound.has(id) ? [] : id)));
}
