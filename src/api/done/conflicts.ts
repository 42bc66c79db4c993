import { listSome } from "../../base/text.ts";
import type { Repository } from "../../repo/git/repository.ts";
import type { Done } from "./answer.ts";

/**
 * The answer while a merge or a rebase is stopped on a conflict. It comes before all else, since the settings and
 * the specs may hold conflict markers too. Nothing is run, so there is no receipt.
 */
export async function answerConflicts(repository: Repository): Promise<Done | undefined> {
  const files = await repository.conflictedPaths();
  if (files.length === 0) return undefined;
  const operation = repository.operationUnderWay() ?? "merge";
  const why = `The ${operation} stopped on a conflict in ${listSome(files)}. Resolve it and finish the ${operation}, or abort it.`;
  return {
    done: false,
    since: "HEAD",
    base: (await repository.head()) ?? "",
    changed: files.length,
    totals: { proven: 0, unproven: 0, failing: 0, open: 0 },
    claims: [],
    next: [{ do: "fix_setup", text: `an unfinished ${operation}`, at: files[0], why, run: "git status" }],
    review: [],
    approved: [],
    doubts: [],
    receipts: [],
  };
}
