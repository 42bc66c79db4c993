// Finds the person whose review of a pull request clears its review items. The action runs this before any of the
// branch's code, and with Node alone, so that nothing that the branch installs runs beside the token.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { pathToFileURL } from "node:url";

const PAGE_SIZE = 100;
const TIMEOUT_MS = 30_000;
/** A comment leaves its writer's earlier decision as it was. A dismissed review takes the state DISMISSED in place. */
const DECISIONS = ["APPROVED", "CHANGES_REQUESTED", "DISMISSED"];
/** GitHub reports the role "maintain" as write, and a custom role as the one that it extends. */
const WRITE_ACCESS = ["admin", "write"];
const HOW_TO_APPROVE =
  "To approve, someone with write access who is not the author and wrote none of the commits submits an approving " +
  "review of the latest commit. Then this job runs again.";

/**
 * Gives `{ by }` for an approval, and otherwise `{ why }`. `checkedOut` holds the commit that will be verified, and
 * then its parents.
 */
export async function findApproval(github, event, checkedOut) {
  const queued = event.merge_group?.head_ref.match(/\/pr-(\d+)-[0-9a-f]+$/)?.[1];
  const number = event.pull_request?.number ?? queued;
  if (number === undefined) return { why: "This run is not for a pull request, so no review counts." };

  const pull = await github.get(`pulls/${number}`);
  const { head, base } = event.pull_request ?? pull;
  if (head.sha !== pull.head.sha || base.ref !== pull.base.ref)
    return { why: "The pull request has a newer commit or another base than this run." };
  // A pull request is checked out as its head, or as a merge of it. A merge queue may have squashed it.
  if (!(queued ? checkedOut[0] === event.merge_group.head_sha : isHeadOrMergeOf(head.sha, checkedOut)))
    return { why: "The commit that is checked out is not the pull request's." };

  const decisions = [];
  for (const review of lastDecisions(await github.list(`pulls/${number}/reviews`))) {
    if (await hasWriteAccess(github, review.user.login)) decisions.push(review);
  }
  const objection = decisions.find(({ state }) => state === "CHANGES_REQUESTED");
  if (objection) return { why: `\`${objection.user.login}\` has requested changes.` };
  if (decisions.length === 0) return { why: "Nobody with write access has approved." };

  const commits = await github.list(`pulls/${number}/commits`);
  if (commits.length !== pull.commits)
    return { why: `GitHub lists ${commits.length} of the ${pull.commits} commits, so their authors are not known.` };
  const authors = new Set([pull.user.id, ...commits.flatMap(writersOf)]);
  const events = await github.list(`issues/${number}/events`);
  const findFault = ({ user, commit_id, submitted_at }) => {
    if (authors.has(user.id)) return `\`${user.login}\` approved, but wrote part of this pull request.`;
    const precedes = (name) => events.some(({ event, created_at }) => event === name && submitted_at <= created_at);
    // After a force push, GitHub may rewrite an approval's commit_id to the new head.
    if (commit_id !== head.sha || precedes("head_ref_force_pushed"))
      return `\`${user.login}\` approved an earlier commit.`;
    if (precedes("base_ref_changed")) return `\`${user.login}\` approved for another base.`;
    return undefined;
  };
  const approval = decisions.find((review) => findFault(review) === undefined);
  return approval ? { by: approval.user.login } : { why: decisions.map(findFault).join(" ") };
}

function isHeadOrMergeOf(head, [commit, , merged]) {
  return commit === head || merged === head;
}

/** Each person's last approval or request for changes, unless it was dismissed. GitHub lists reviews oldest first. */
function lastDecisions(reviews) {
  const decisions = reviews.filter(({ user, state }) => user?.type === "User" && DECISIONS.includes(state));
  const last = new Map(decisions.map((review) => [review.user.id, review]));
  return [...last.values()].filter(({ state }) => state !== "DISMISSED");
}

async function hasWriteAccess(github, login) {
  const { permission } = await github.get(`collaborators/${encodeURIComponent(login)}/permission`);
  return WRITE_ACCESS.includes(permission);
}

/** Pressing "Update branch" makes a merge that GitHub commits, and that is nobody's work. */
function writersOf({ author, committer, parents }) {
  return parents.length > 1 && committer?.login === "web-flow" ? [] : [author?.id, committer?.id];
}

/** The REST API of one repository. Any answer but a success is an error. */
export function openRepository({ GITHUB_API_URL, GITHUB_REPOSITORY, GITHUB_TOKEN }) {
  async function get(path) {
    const response = await fetch(`${GITHUB_API_URL}/repos/${GITHUB_REPOSITORY}/${path}`, {
      headers: { accept: "application/vnd.github+json", authorization: `Bearer ${GITHUB_TOKEN}` },
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (response.ok) return response.json();
    const hint = response.status < 500 ? "; the job needs the permission `pull-requests: read`" : "";
    throw new Error(`HTTP ${response.status} for \`${path}\`${hint}`);
  }
  async function list(path, page = 1) {
    const items = await get(`${path}?per_page=${PAGE_SIZE}&page=${page}`);
    return items.length === PAGE_SIZE ? [...items, ...(await list(path, page + 1))] : items;
  }
  return { get, list };
}

/** A failure here is no approval. It does not fail the job either, since most branches need none. */
async function main(env) {
  let found;
  try {
    const event = JSON.parse(fs.readFileSync(env.GITHUB_EVENT_PATH, "utf8"));
    const commits = execFileSync("git", ["rev-parse", "HEAD", "HEAD^@"], { encoding: "utf8" });
    found = await findApproval(openRepository(env), event, commits.trim().split("\n"));
  } catch (error) {
    found = { why: `The reviews could not be read (${error.cause?.code ?? error.message.replace(/\s+/g, " ")}).` };
  }
  console.log(found.by ? `Approved by ${found.by}.` : `Not approved. ${found.why}`);
  fs.appendFileSync(env.GITHUB_OUTPUT, found.by ? `by=${found.by}\n` : `note=${found.why} ${HOW_TO_APPROVE}\n`);
}

if (import.meta.url === pathToFileURL(fs.realpathSync(process.argv[1])).href) await main(process.env);
