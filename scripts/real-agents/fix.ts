// Asks the configured judge for one fix, and prints what it changed. A gate would commit or discard the edits at once.
import { Redactor } from "../../src/base/redact.ts";
import { openWorkspace } from "../../src/execution/checkout/open.ts";
import { EvidenceBox } from "../../src/ledger/evidence.ts";
import { Repository } from "../../src/repo/git/repository.ts";
import { Snapshots } from "../../src/repo/git/snapshots.ts";
import { createJudge } from "../../src/verify/judges/create.ts";

const repository = await Repository.open(process.cwd());
const snapshot = await new Snapshots(repository, () => true).head();
const settings = JSON.parse((await snapshot.read("verdict.yaml")) ?? "");
const shared = { snapshot, redactor: new Redactor(), signal: undefined, progress: console.error };
const workspace = await openWorkspace({ ...shared, repository, settings });
const judge = createJudge({
  ...{ ...shared, settings: settings.judge, workspace: async () => workspace, scope: "fix", outages: new Map() },
  ...{ stateDir: repository.stateDir, commonDir: repository.commonDir, evidence: new EvidenceBox(shared.redactor) },
});
const answer = await judge.fix("Create fixed.txt.");
console.log(JSON.stringify({ answer, changes: await workspace.changes() }));
await workspace.close();
