import fs from "node:fs";
import path from "node:path";
import { mapInTurn, unique } from "../../base/collections.ts";
import { attempt, orRefusal, Refusal } from "../../base/errors.ts";
import { escapeInId } from "../../repo/git/claims.ts";
import type { Request } from "../../verify/gate.ts";
import { noScope, unresolved } from "./aborts.ts";
import { ISSUE_ID, type Issue, showIssue } from "./docket.ts";

export type Scope =
  | { kind: "issue"; issue: Issue }
  | { kind: "branch"; name: string; commit: string }
  | { kind: "uncommitted" | "staged" }
  | { kind: "paths"; paths: string[] };

/** `fix-12` and `7` may be issues, but they are also ordinary names, which must work where there is no Docket. */
const PLAINLY_AN_ID = /^(?:[A-Z]{1,8}|dkt)-\d+$/;

/** The subjects that a user's words name. A batch gives one for each id, and a bad id is refused when its turn comes. */
export async function subjectsOf(request: Request, words: readonly string[]): Promise<string[]> {
  const { cwd } = request.project;
  const tokens = words.flatMap((word) => (exists(cwd, word) ? [word] : word.split(/\s+/))).filter(Boolean);
  if (tokens.length === 0) throw noScope();
  const listed = tokens.join(" ").replace(/ ?, ?/g, ",").split(" ", 1)[0] ?? "";
  const batch = listed.split(",").filter(Boolean);
  if (!listed.includes(",") || !batch.some((id) => ISSUE_ID.test(id)) || exists(cwd, listed))
    return [nameOf(await resolve(request, tokens, cwd))];
  return mapInTurn(batch, async (id) => {
    const issue = ISSUE_ID.test(id) ? await orRefusal(() => showIssue(request.project, id)) : undefined;
    return issue && "id" in issue ? issue.id : id;
  });
}

/** The scope that a subject of the ledger stands for. */
export function scopeOf(request: Request, subject: string): Promise<Scope> {
  return resolve(request, [subject], request.project.root);
}

/** The first form that matches: issue, branch, `uncommitted`, `staged`, paths. Words after a scope are ignored. */
async function resolve(request: Request, tokens: readonly string[], cwd: string): Promise<Scope> {
  const [first = ""] = tokens;
  const found = ISSUE_ID.test(first) ? await orRefusal(() => showIssue(request.project, first)) : undefined;
  if (found && "id" in found) return { kind: "issue", issue: found };
  if (found instanceof Refusal && (found.code !== "NO_DOCKET" || PLAINLY_AN_ID.test(first))) throw found;
  const scope = await localScope(request, tokens, cwd);
  if (scope) return scope;
  if (found instanceof Refusal) throw found;
  if (found?.reason.includes("database")) request.progress(`docket: ${found.reason}`);
  throw unresolved(tokens.join(" "));
}

async function localScope({ project }: Request, tokens: readonly string[], cwd: string): Promise<Scope | undefined> {
  const { repository } = project;
  const [first = ""] = tokens;
  const typed = tokens.flatMap((token) => (exists(cwd, token) ? [token] : pathsIn(token)));
  const arePaths = typed.every((file) => exists(cwd, file));
  if (!arePaths || tokens.length === 1) {
    const commit = /^[-.:^]/.test(first) ? undefined : await repository.git.resolveCommit(first);
    if (commit) return { kind: "branch", name: first, commit };
    if (first === "uncommitted" || first === "staged") return { kind: first };
  }
  if (!arePaths) return undefined;
  return { kind: "paths", paths: unique(typed.map((file) => repository.relative(file, cwd))).sort() };
}

/** Paths become one word, such as `./a.js,./b%20c.js`, which no branch can be and which can own criterion ids. */
function nameOf(scope: Scope): string {
  if (scope.kind === "issue") return scope.issue.id;
  if (scope.kind === "branch") return scope.name;
  if (scope.kind !== "paths") return scope.kind;
  return scope.paths.map((file) => `./${escapeInId(file, "%,")}`).join(",");
}

function pathsIn(name: string): string[] {
  if (!name.startsWith("./")) return [name];
  return attempt(() => name.split(/,(?=\.\/)/).map(decodeURIComponent)) ?? [name];
}

function exists(folder: string, file: string): boolean {
  return file !== "" && fs.existsSync(path.resolve(folder, file));
}
