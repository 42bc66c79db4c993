import { onTestFinished } from "vitest";
import { Redactor } from "../../../src/base/redact.ts";
import { openWorkspace } from "../../../src/execution/checkout/open.ts";
import { EvidenceBox } from "../../../src/ledger/evidence.ts";
import { Repository } from "../../../src/repo/git/repository.ts";
import { Snapshots } from "../../../src/repo/git/snapshots.ts";
import { createJudge } from "../../../src/verify/judges/create.ts";
import { TestRepo, tempFolder, tempRepo } from "../../support/repo.ts";

export const QUESTION = { id: "calc#ac:adds", text: "Given 1 and 2\nWhen added\nThen 3", claims: [] };

/** A real repository, with a checkout of its first commit. Each `judge()` stands for one run on it. */
export async function judgeBench({ checkout, prepare } = {}) {
  const repo = tempRepo({ "add.js": "export const add = (a, b) => a + b;\n", ".gitignore": ".env\n" });
  prepare?.(repo);
  const repository = await Repository.open(repo.root);
  const head = () => new Snapshots(repository, () => true).commit(repo.git("rev-parse", "HEAD"));
  const shared = { signal: undefined, progress: () => {} };
  const workspace = await openWorkspace({
    ...shared,
    repository,
    snapshot: head(),
    settings: { checkout },
    redactor: new Redactor(),
  });
  onTestFinished(() => workspace.close());

  const judge = (settings, overrides = {}) => {
    const redactor = new Redactor();
    const evidence = new EvidenceBox(redactor);
    const { stateDir, commonDir } = repository;
    const context = {
      ...shared,
      settings,
      snapshot: head(),
      redactor,
      evidence,
      stateDir,
      commonDir,
      scope: "feature calc",
      outages: new Map(),
    };
    /** The stored text of an answer's evidence. */
    const texts = (answer) => {
      const store = new TestRepo(tempFolder());
      evidence.store(evidence.mentionedIn(answer, store.root), store.root);
      return answer.evidence.map(({ ref }) => store.read(ref));
    };
    return { ...createJudge({ ...context, workspace: async () => workspace, ...overrides }), texts };
  };
  return { repo, checkout: new TestRepo(workspace.folder), judge };
}
