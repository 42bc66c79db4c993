import path from "node:path";
import { Redactor } from "../../src/base/redact.ts";
import { Git } from "../../src/git/git.ts";
import { Pin } from "../../src/git/pin.ts";
import { createJudge } from "../../src/judges/create.ts";
import { EvidenceBox } from "../../src/ledger/evidence.ts";
import { tempRepo } from "../support/repo.ts";

export const QUESTION = { id: "calc#ac:adds", text: "Given 1 and 2\nWhen added\nThen 3", claims: [] };

/** A real repository with a real checkout of it, on which each `judge()` stands for one run. */
export function judgeBench(files = {}) {
  const repo = tempRepo({ "add.js": "export const add = (a, b) => a + b;\n", ".gitignore": ".env\n", ...files });
  const checkout = repo.clone();
  const judge = (settings, { inPlace = false, ...overrides } = {}) => {
    const commit = repo.git("rev-parse", "HEAD");
    const pin = new Pin({ git: new Git(repo.root), commit, revision: commit, isSource: () => true });
    const workspace = workspaceIn(checkout, pin, inPlace);
    const redactor = new Redactor();
    const evidence = new EvidenceBox(redactor);
    const commonDir = repo.path(".git");
    const context = {
      ...{ settings, pin, redactor, evidence, commonDir, stateDir: path.join(commonDir, "verdict") },
      ...{ workspace: async () => workspace, scope: "feature calc", signal: undefined, say: () => {} },
    };
    /** The stored text of an answer's evidence. */
    const texts = (answer) => {
      evidence.store(evidence.mentionedIn(answer, repo.root), repo.root);
      return answer.evidence.map(({ ref }) => repo.read(ref));
    };
    return { ...createJudge({ ...context, ...overrides }), texts };
  };
  return { repo, checkout, judge };
}

function workspaceIn(checkout, pin, inPlace) {
  const git = new Git(checkout.root);
  let touched = false;
  return {
    ...{ folder: checkout.root, pin, inPlace, git },
    touch() {
      touched = true;
    },
    async reset() {
      if (!touched || inPlace) return;
      await git.text(["reset", "--hard"]);
      await git.text(["clean", "-ffdx"]);
      touched = false;
    },
    changes: async () => (await git.records(["status", "--porcelain", "-z"])).map((record) => record.slice(3)),
    async assertStillPinned() {
      if (await git.text(["diff", "--name-only"])) throw new Error("The source differs from the pin");
    },
  };
}
