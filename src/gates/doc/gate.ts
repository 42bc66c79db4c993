import { mapInTurn, memoize } from "../../base/collections.ts";
import { Refusal } from "../../base/errors.ts";
import { plural, shellQuote } from "../../base/text.ts";
import type { DocDetails } from "../../generated/doc.ts";
import type { Decision } from "../../generated/receipt.ts";
import type { ReceiptOf } from "../../ledger/receipt.ts";
import { claimsAtHead } from "../../repo/git/claims.ts";
import type { Project } from "../../repo/project.ts";
import { fileOfId } from "../../specs/ids.ts";
import type { Form, Spec } from "../../specs/read.ts";
import { outcomeOf } from "../../verify/deciding/criterion.ts";
import type { Inspected, Prepared, Request, Result, Run, SpecSource } from "../../verify/gate.ts";
import { documentsNamed, everySpec, listDocuments, specAt, wouldList } from "./catalogue.ts";
import { criteriaOf } from "./criteria.ts";
import { nameOf } from "./names.ts";
import { claimedByTasks, findUnlistedClaims } from "./tasks.ts";
import { archivedCriteria, criteriaAt, criteriaInFiles, isArchived, specOfOwner } from "./versions.ts";
import { detect, findUnlisted, suggest } from "./workflows.ts";

/** What reading a document found, besides its criteria. */
type Read = Pick<Result<DocDetails>, "details" | "findings" | "unseen">;

const FORM_NAMES: Record<Form, string> = {
  openspec: "OpenSpec",
  "spec-kit": "spec-kit",
  scenarios: "titled scenarios",
  "acceptance-criteria": "an Acceptance Criteria list",
  checklist: "a checklist",
  gherkin: "Gherkin",
};

const readClaims = memoize(claimsAtHead);

export const docGate: SpecSource<DocDetails, Prepared & Read> = {
  kind: "spec",
  async subjects(request, words) {
    if (words.length > 0) return (await mapInTurn(words, (word) => documentsNamed(request, word))).flat();
    throw new Refusal("USAGE", 'Name a Markdown spec or a folder, as in "verdict verify docs/spec.md", or give --all.');
  },
  list: listDocuments,
  inspect,
  prepare,
  verify,
  restate: conclude,
  holdForReview: (result) => ({ ...result, label: result.outcome === "pass" ? "blocked" : result.label }),
  criteriaAt,
  documents: {
    wouldList,
    isArchived,
    archivedCriteria,
    specOfOwner,
    everyCriterion: async (project, snapshot) => criteriaInFiles(snapshot, await everySpec(project, snapshot)),
    claimedByTasks,
    findUnlisted,
    findUnlistedClaims,
    nameOf,
  },
  subjectOfCriterion: fileOfId,
  claimed: (id) => (id.startsWith("spec/features/") ? undefined : fileOfId(id)),
  closing,
  detect,
  suggest,
};

async function inspect({ project }: Request, file: string): Promise<Inspected & { spec: Spec }> {
  const spec = await specAt(project, file);
  // Documents share one snapshot, and so one run of the suite, unless git ignores them.
  const shared = await project.snapshots.workingTree();
  const isHeld = (await shared.projectFiles()).has(file) || (await shared.files()).has(file);
  const snapshot = isHeld ? shared : await project.snapshots.workingTree([file]);
  const criteria = criteriaOf(file, spec.items, lastReceipt(project, file)?.criteria);
  return { snapshot, spec, criteria, unseen: spec.notes };
}

async function prepare(request: Request, file: string): Promise<Prepared & Read> {
  const { project, progress } = request;
  const { snapshot, spec, criteria } = await inspect(request, file);
  const claims = await readClaims(project.repository, project.cache);
  progress(`Read ${file} as ${describe(spec.forms)}: ${plural(criteria.length, "criterion", "criteria")}.`);
  const bare = spec.items.filter(({ text }) => text.startsWith("Requirement: ")).length;
  if (bare > 0) progress(`That counts ${plural(bare, "requirement")} with no scenario.`);
  return {
    snapshot,
    criteria: criteria.map((criterion) => ({ ...criterion, claims: claims.get(criterion.id) ?? [] })),
    rules: { carry: true },
    details: { forms: spec.forms },
    unseen: spec.notes,
  };
}

async function verify(run: Run<DocDetails>, prepared: Prepared & Read): Promise<Result<DocDetails>> {
  return conclude(prepared, await run.decide(prepared.criteria));
}

function lastReceipt({ ledger }: Project, file: string): ReceiptOf<DocDetails> | undefined {
  return ledger.history<DocDetails>("doc", file).latest().at(-1);
}

function conclude({ details, findings, unseen }: Read, criteria: Decision[]): Result<DocDetails> {
  const outcome = outcomeOf(criteria);
  return { ...outcome, label: outcome.outcome, criteria, details, findings, unseen };
}

function closing({ subject, details, outcome, criteria }: ReceiptOf<DocDetails>): string {
  const form = `Read as ${describe(details.forms)}.`;
  if (outcome === "pass") return `${form} "verdict check" tells whether the verdict still holds.`;
  if (!criteria.some(({ cause }) => cause === "unbound")) return form;
  return `${form} To pick tests for the rest, run: verdict bind --suggest ${shellQuote(subject)}`;
}

function describe(forms: readonly Form[]): string {
  return forms.map((form) => FORM_NAMES[form]).join(" and ");
}
