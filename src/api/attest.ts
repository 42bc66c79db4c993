import { orRefusal, Refusal } from "../base/errors.ts";
import { didYouMean, shellQuote } from "../base/text.ts";
import { type Selection, singleTarget, splitSelection } from "../gates/select.ts";
import type { Attestation, Decision, Receipt } from "../generated/receipt.ts";
import type { Project } from "../repo/project.ts";
import { subjectBindings } from "../verify/bindings.ts";
import { type Criterion, textDigest, toDecision } from "../verify/deciding/criterion.ts";
import { withIdentity } from "../verify/deciding/decide.ts";
import { rulingOfPerson } from "../verify/deciding/earlier.ts";
import { draftReceipt } from "../verify/draft.ts";
import type { Result } from "../verify/gate.ts";
import { record } from "../verify/protocol.ts";
import { type SubjectState, subjectState } from "../verify/subject-state.ts";
import { keyOf, type Target } from "../verify/targets.ts";
import { findCriterion, findCriterionTarget, namesCriterion } from "./find-criterion.ts";
import { type CallOptions, openProject } from "./open.ts";
import { withSession } from "./session.ts";
import { openKey, signAttestation } from "./sign.ts";

const VERBS = { approve: "Approve", reject: "Reject", waive: "Waive", "not-testable": "Mark as not testable" };

export interface AttestOptions extends CallOptions, Selection {
  /** `waive` and `not-testable` set a criterion of a spec aside, and need a `note` that says why. */
  decision: "approve" | "reject" | "waive" | "not-testable";
  note?: string;
  /** The file of a private key to sign the decision with. */
  key?: string;
  /** Shown what is about to be recorded; false records nothing. No lock is held meanwhile. */
  confirm?: (summary: string) => Promise<boolean>;
}

interface Proposal {
  target: Target;
  now: NonNullable<SubjectState["now"]>;
  current: Receipt | undefined;
  options: Receipt["options"];
  result: Result;
  attestation: Attestation;
  /** What is being decided, in words. It changes if the criterion or the verdict does. */
  summary: string;
}

/** Records a person's decision on one criterion (name its id), or on a whole subject where its gate waits for one. */
export async function attest(options: AttestOptions): Promise<Receipt> {
  const project = await openProject(options);
  const signer = options.key === undefined ? undefined : openKey(project, { ...options, key: options.key });
  const shown = await propose(project, options);
  if (options.confirm && !(await options.confirm(shown.summary)))
    throw new Refusal("DECLINED", "Nothing was recorded.");
  return withSession(project, options, async (session) => {
    const proposal = await propose(session.project, options);
    const { target, now, current, result, attestation, summary } = proposal;
    if (summary !== shown.summary)
      throw new Refusal("CHANGED", `${keyOf(target)} changed meanwhile. Look at it, then attest again.`);
    const started_at = new Date().toISOString();
    const facts = { snapshot: now.snapshot, inputs: now.inputs, options: proposal.options, attestation, started_at };
    const draft = await draftReceipt(target, result, facts, session.redactor);
    const kept = attestation.standalone ? {} : { terms: current?.terms, approved: current?.approved };
    const receipt = await record(session, target.gate, { ...draft, ...kept });
    if (signer) signAttestation(session.project, receipt, attestation.decision, signer);
    return receipt;
  });
}

async function propose(project: Project, options: AttestOptions): Promise<Proposal> {
  const { target, id } = await findTarget(project, options);
  const state = await subjectState(project, target);
  const { now } = state;
  if (!now) throw state.refusal;
  const [damage] = state.damaged;
  // A new receipt on top would hide that the one below it may have been overruled.
  if (damage) {
    throw new Refusal("DAMAGED_RECEIPT", `${damage.path} ${damage.message}. Restore it from git, or verify again.`);
  }
  const current = state.freshness === "current" ? state.receipt : undefined;
  const signed: Attestation = {
    ...recordedDecision(options),
    by: await identity(project),
    note: options.note || undefined,
  };
  const common = { target, now, current, options: state.receipt?.options };
  const verb = VERBS[options.decision];
  assertWaivable(options, target, id);
  if (id === undefined && current?.review) {
    const hint = 'Look at them with "verdict attest review --all", then verify again.';
    throw new Refusal(
      "NOTHING_TO_ATTEST",
      `${keyOf(target)} has open review items, which this would not settle. ${hint}`,
    );
  }
  if (id === undefined) {
    const result = onSubject(project, target, now.criteria, current, signed);
    return {
      ...common,
      result,
      attestation: signed,
      summary: `${verb} ${keyOf(target)} (${current?.label}, receipt ${current?.id}) as ${signed.by}`,
    };
  }
  const decisions =
    current && worstDecisions(current, project.ledger.history(target.name, target.subject).latestFor(now.inputs));
  const criterion = await attestable(project, target, now, id, decisions);
  const { proof, bindings } = decisions?.find((earlier) => earlier.id === id) ?? {};
  const accepted = proof && { proof, bindings };
  const decision = { ...withIdentity(toDecision(criterion, rulingOfPerson(signed)), criterion, []), ...accepted };
  const attestation = { ...signed, criterion: { id, text_digest: textDigest(criterion.text) } };
  const summary = `${criterion.text}\n\n${verb} ${id} as ${signed.by}`;
  // A restated verdict would lose its open review items, so the next run applies the decision.
  if (current && decisions && !current.review && target.gate.restate) {
    const criteria = decisions.map((earlier) =>
      earlier.id === id ? { ...decision, commits: earlier.commits } : earlier,
    );
    return { ...common, attestation, summary, result: target.gate.restate(current, criteria, project) };
  }
  const result: Result = {
    outcome: "blocked",
    waiting_for: "person",
    label: "attested",
    criteria: [decision],
    details: {},
  };
  return { ...common, summary, result, attestation: { ...attestation, standalone: true } };
}

function recordedDecision({ decision }: AttestOptions): Pick<Attestation, "decision" | "waiver"> {
  return decision === "approve" || decision === "reject" ? { decision } : { decision: "approve", waiver: decision };
}

function assertWaivable({ decision, note }: AttestOptions, { gate }: Target, id: string | undefined): void {
  if (decision === "approve" || decision === "reject") return;
  if (id === undefined || gate.kind === "workflow") {
    throw new Refusal(
      "USAGE",
      `--${decision} is for one criterion of a spec or a Feature. Name its id, or use --approve.`,
    );
  }
  if (!note?.trim()) throw new Refusal("USAGE", `--${decision} needs a reason. Give it with --note.`);
}

/** The new receipt succeeds all that a merge left, so it keeps what any of them did not pass. */
function worstDecisions(current: Receipt, merged: readonly Receipt[]): Decision[] {
  const unmet = [current, ...merged]
    .flatMap(({ criteria }) => criteria)
    .filter(({ verdict }) => verdict === "fail" || verdict === "error");
  return current.criteria.map((decision) => {
    const others = unmet.filter(({ id }) => id === decision.id);
    return others.find(({ by }) => by === "check") ?? others[0] ?? decision;
  });
}

async function findTarget(project: Project, selection: Selection): Promise<{ target: Target; id?: string }> {
  const { entry, words } = splitSelection(selection);
  const [id, ...others] = words;
  if (id === undefined || others.length > 0 || !(id.includes("#") || (!entry && namesCriterion(project, id))))
    return { target: await singleTarget(project, selection) };
  const found = await orRefusal(() => findCriterion(project, id, entry));
  if (!(found instanceof Refusal)) return { id: found.criterion.id, target: found.target };
  // A workflow may hold criteria that only its last receipt knows.
  if (!id.includes("#") || found.code === "AMBIGUOUS_CRITERION") throw found;
  return { id, target: await findCriterionTarget(project, id, entry) };
}

function onSubject(
  project: Project,
  target: Target,
  criteria: readonly Criterion[],
  current: Receipt | undefined,
  attestation: Attestation,
): Result {
  const { name, gate, subject } = target;
  if (gate.kind === "spec" || !gate.attest) {
    const example = `verdict attest ${shellQuote(criteria[0]?.id ?? "<criterion id>")} --${attestation.decision}`;
    throw new Refusal("USAGE", `A whole ${name} cannot be attested. Name one criterion, as in: ${example}`);
  }
  if (current) return gate.attest(current, attestation, project.ledger.history(name, subject));
  throw new Refusal(
    "NOT_CURRENT",
    `${keyOf(target)} has no current verdict to decide on. Run "verdict verify ${name} ${shellQuote(subject)}" first.`,
  );
}

async function attestable(
  project: Project,
  target: Target,
  now: Proposal["now"],
  id: string,
  decisions: readonly Decision[] | undefined,
): Promise<Criterion> {
  const { criteria, bindings } = await subjectBindings(project, target, now);
  const criterion = criteria.find((candidate) => candidate.id === id);
  if (!criterion) {
    const ids = criteria.map((candidate) => candidate.id);
    throw new Refusal(
      "UNKNOWN_CRITERION",
      `There is no criterion ${id}.${didYouMean(id, ids)} "verdict criteria ${target.name} ${shellQuote(target.subject)}" lists the ids.`,
    );
  }
  if (criterion.problem) throw new Refusal("UNDECIDABLE", `${id} cannot be attested as written: ${criterion.problem}`);
  const decided = decisions?.find((decision) => decision.id === id);
  if (decided?.proof?.grade === "hollow") return criterion;
  const wasChecked = decided?.by === "check" || decided?.evidence.some(({ kind }) => kind === "test");
  // If no run has looked for its tests yet, the test source shows whether any is bound.
  const isUntried = project.settings.tests !== undefined && (!decided || decided.verdict === "unmapped");
  const isBound = bindings.some((binding) => binding.criterion === id && (isUntried || !binding.test));
  if (!wasChecked && !isBound) return criterion;
  const hint =
    decided?.verdict === "unmapped" ? `Claim it in a commit with "Verifies: ${id}"` : "Fix the code or the check";
  throw new Refusal(
    "CHECK_DECIDES",
    `A check decides ${id}, and no attestation changes that. ${hint}, then verify again.`,
  );
}

export async function identity({ repository }: Project): Promise<string> {
  const ident = await repository.git.attempt(["-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT"]);
  if (ident) return ident.replace(/>[^>]*$/, ">");
  throw new Refusal(
    "NO_IDENTITY",
    'An attestation records who made it. Set "git config user.name" and "user.email" first.',
  );
}
