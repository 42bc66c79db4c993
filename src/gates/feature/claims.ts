import path from "node:path";
import { remember } from "../../base/collections.ts";
import { orRefusal, Refusal } from "../../base/errors.ts";
import type { FeatureDetails } from "../../generated/feature.ts";
import { isLedgerFile, subjectFolder } from "../../ledger/paths.ts";
import { claimsAt } from "../../repo/git/claims.ts";
import { Repository } from "../../repo/git/repository.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import { Snapshots } from "../../repo/git/snapshots.ts";
import type { Project } from "../../repo/project.ts";
import { slugOfId } from "./paths.ts";

export type Claim = FeatureDetails["claims"][number];

/** Another local repository whose commits claim our criteria. */
export interface CodeRepo {
  name: string;
  repository: Repository;
  snapshot: Snapshot;
}

const codeRepos = new WeakMap<Project, Promise<CodeRepo[]>>();
const histories = new WeakMap<Project, Promise<Map<string, Claim[]>>>();

export function codeReposOf(project: Project): Promise<CodeRepo[]> {
  const listed = project.settings.feature?.code_repos ?? [];
  return remember(codeRepos, project, () => Promise.all(listed.map((folder) => openCodeRepo(project, folder))));
}

async function openCodeRepo({ root, isSource }: Project, folder: string): Promise<CodeRepo> {
  const opened = await orRefusal(async () => {
    const repository = await Repository.open(path.resolve(root, folder));
    // git would otherwise answer for the repository above a folder that is none.
    if (repository.root === root) throw new Refusal("NO_REPOSITORY", "");
    const snapshot = await new Snapshots(repository, (file) => !isLedgerFile(file) && isSource(file)).head();
    return { name: path.basename(repository.root), repository, snapshot };
  });
  if (!(opened instanceof Refusal)) return opened;
  const message = `feature.code_repos in verdict.yaml names ${folder}, which is not another git repository with commits. Clone it there, or correct the path.`;
  throw new Refusal("BAD_CODE_REPO", message);
}

/** The claims on one Feature that history holds, by criterion id, oldest first. It is read once for all Features. */
export async function claimsInHistory(project: Project, slug: string): Promise<Map<string, Claim[]>> {
  const all = await remember(histories, project, () => readHistories(project));
  return new Map([...all].filter(([id]) => id.startsWith(slug) && slugOfId(id) === slug));
}

/** The same, with what committed receipts recorded for any of `ids` that history no longer claims. */
export async function claimsOn(project: Project, slug: string, ids: readonly string[]): Promise<Map<string, Claim[]>> {
  const claims = await claimsInHistory(project, slug);
  const unclaimed = ids.filter((id) => !claims.has(id));
  if (unclaimed.length === 0) return claims;
  for (const [id, recorded] of await recordedClaims(project, slug))
    if (unclaimed.includes(id)) claims.set(id, recorded);
  return claims;
}

async function readHistories(project: Project): Promise<Map<string, Claim[]>> {
  const { repository, snapshots, cache } = project;
  repository.assertFullHistory("claims");
  const claims: Map<string, Claim[]> = await claimsAt(repository.git, (await snapshots.head()).commit, cache);
  for (const { name, repository: other, snapshot } of await codeReposOf(project)) {
    other.assertFullHistory("claims");
    for (const [id, commits] of await claimsAt(other.git, snapshot.commit, cache)) {
      remember(claims, id, () => []).push(...commits.map((commit) => ({ ...commit, repo: name })));
    }
  }
  return claims;
}

/** What the receipts committed at HEAD have recorded, which still counts after a squash has dropped the commits. */
async function recordedClaims({ ledger, snapshots }: Project, slug: string): Promise<[string, Claim[]][]> {
  const history = ledger.history<FeatureDetails>("feature", slug);
  if (history.latest().length === 0) return [];
  const files = await (await snapshots.head()).filesIn(subjectFolder("feature", slug));
  const receipts = history.latest((file) => files.has(file));
  return receipts.flatMap(({ criteria, details }) =>
    criteria
      .filter(({ commits }) => commits.length > 0)
      .map(({ id, commits }): [string, Claim[]] => [id, details.claims.filter(({ sha }) => commits.includes(sha))]),
  );
}
