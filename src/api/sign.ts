import path from "node:path";
import { Refusal } from "../base/errors.ts";
import { type Selection, selectedTargets, splitSelection } from "../gates/select.ts";
import type { Receipt } from "../generated/receipt.ts";
import { doneSubject } from "../ledger/done.ts";
import { receiptPath } from "../ledger/paths.ts";
import { attestationItem, type SignedDecision, signDecision } from "../ledger/signing/approvals.ts";
import { openSigner, parseSigners, type Signer, signersEntry } from "../ledger/signing/keys.ts";
import { signReceipt } from "../ledger/signing/receipts.ts";
import type { Project } from "../repo/project.ts";
import { assertKnown } from "../verify/subject-state.ts";
import { latestAnswer } from "./done/receipt.ts";
import { type CallOptions, openProject, progressOf } from "./open.ts";
import { doneWords } from "./recorded-subjects.ts";
import { withSession } from "./session.ts";
import { safeSubjectState } from "./status.ts";

export interface KeyOptions extends CallOptions {
  /** The file of a PEM private key or of an OpenSSH key. */
  key: string;
}

export interface SignOptions extends KeyOptions, Selection {}

export interface Signed {
  signatures: { gate: string; subject: string; outcome: Receipt["outcome"]; receipt_path: string; path: string }[];
  /** The subjects whose receipts are stale or damaged. */
  skipped: { gate: string; subject: string; reason: string }[];
}

/**
 * Signs the current receipts of the subjects that `check` looks at and of `done`, whatever their outcome. Other gates are
 * signed only by name, since reading their subjects may start a program that the repository chooses.
 */
export async function sign(options: SignOptions): Promise<Signed> {
  const opened = await openProject(options);
  const signer = openKey(opened, options);
  return withSession(opened, options, async ({ project }) => {
    const signed: Signed = { signatures: [], skipped: [] };
    const add = (receipt: Receipt): void => {
      const { gate, subject, outcome } = receipt;
      const { path: file } = signReceipt(project.ledger, receipt, signer);
      signed.signatures.push({ gate, subject, outcome, receipt_path: receiptPath(receipt), path: file });
    };
    const branches = doneWords(options);
    const { entry, words } = splitSelection(branches ? {} : options);
    const targets = branches ? [] : (await selectedTargets(project, options)).targets;
    for (const target of targets) {
      const names = { gate: target.name, subject: target.subject };
      const state = await safeSubjectState(project, target);
      if (words.length > 0) assertKnown(state);
      const { receipt, freshness, damaged } = state;
      if (receipt && freshness === "current" && damaged.length === 0) {
        add(receipt);
      } else if (receipt || damaged.length > 0) {
        const reason = damaged[0] ? `${damaged[0].path} ${damaged[0].message}` : "it has no current receipt";
        signed.skipped.push({ ...names, reason });
      }
    }
    if (!entry && words.length === 0) {
      const answer = await latestAnswer(project, branches?.[0] ?? doneSubject(await project.repository.branch()));
      if (answer?.isCurrent) add(answer.receipt);
    }
    if (signed.signatures.length > 0) return signed;
    throw new Refusal(
      "NOT_CURRENT",
      `There is no intact, current receipt to sign. Run "verdict ${branches ? "done" : "verify --stale"}" first.`,
    );
  });
}

/** Signs the decision in a receipt that `attest` has just recorded. It does not vouch for the receipt's other results. */
export function signAttestation(
  { ledger }: Project,
  receipt: Receipt,
  decision: SignedDecision["decision"],
  signer: Signer,
): void {
  try {
    signDecision(ledger, attestationItem(receipt), { decision }, signer);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw new Refusal(
      error.code,
      `${error.message}\nThe decision is recorded, but not signed. Attest again to sign it.`,
    );
  }
}

/** A signer that warns, once, when nobody would trust what it signs. */
export function openKey({ cwd, settings }: Project, options: KeyOptions): Signer {
  const signer = openSigner(path.resolve(cwd, options.key));
  const known = new Set(parseSigners(settings.signers ?? []));
  return (data) => {
    const signed = signer(data);
    if (!known.has(signed.publicKey)) {
      const entry = `signers:\n  - "${signersEntry(signed.publicKey)}"`;
      progressOf(options)(`Warning: this key counts only once verdict.yaml on the base branch lists it:\n${entry}`);
      known.add(signed.publicKey);
    }
    return signed;
  };
}
