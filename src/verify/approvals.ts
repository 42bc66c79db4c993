import { isRecord, stringsIn } from "../base/collections.ts";
import { unlessRefused } from "../base/errors.ts";
import { LIMITS } from "../base/limits.ts";
import type { Receipt } from "../generated/receipt.ts";
import { canBeAccepted, findAcceptance } from "../ledger/acceptances.ts";
import { committedReceipts } from "../ledger/committed.ts";
import { findSignedDecision, isApprovalFile, type ReviewItem, reviewId } from "../ledger/signing/approvals.ts";
import { payloadDigest } from "../ledger/signing/envelope.ts";
import { disambiguateBranch, findSinceBase } from "../repo/git/base.ts";
import type { Snapshot } from "../repo/git/snapshot.ts";
import type { Project } from "../repo/project.ts";
import { SETTINGS_FILE } from "../repo/settings.ts";

export interface AcceptanceRules {
  /** For CI, where anyone who can push could have written an unsigned acceptance. */
  signedOnly?: boolean;
  /** The ref whose `signers:` are trusted. Default: the default branch, or the base when we are on that branch. */
  since?: string;
  /** A person who has approved the whole change elsewhere, such as in a pull request. A signed rejection outweighs them. */
  approvedBy?: string;
}

/**
 * Divides review items into those that still need a person and those that one has accepted during this work. Pass them
 * redacted, as a receipt will hold them, since that is the text which the person accepts.
 */
export async function splitAccepted<Item extends ReviewItem>(
  project: Project,
  base: Snapshot,
  items: readonly Item[],
  { signedOnly = false, since, approvedBy }: AcceptanceRules = {},
): Promise<{ open: (Item & { id?: string })[]; accepted: (Item & { by: string })[] }> {
  const open: (Item & { id?: string })[] = [];
  const accepted: (Item & { by: string })[] = [];
  if (items.length === 0) return { open, accepted };

  const readTrusted = async () => readSigners(project, since ?? (await trustedRef(project, base)), base.commit);
  const trusted = (await unlessRefused(readTrusted)) ?? [];
  const spent = trusted.length > 0 ? await readSpentApprovals(base) : undefined;
  for (const item of items) {
    if (!canBeAccepted(item)) {
      open.push(item);
      continue;
    }
    const signed = findSignedDecision(trusted, project.ledger, item, spent);
    const unsigned = signed || signedOnly ? undefined : findAcceptance(project.ledger, item);
    if (signed?.isApproval) accepted.push({ ...item, by: signed.by });
    else if (approvedBy && !signed) accepted.push({ ...item, by: approvedBy });
    else if (unsigned?.attestation && !(await isForEarlierWork(unsigned, base)))
      accepted.push({ ...item, by: unsigned.attestation.by });
    else open.push({ ...item, id: reviewId(item) });
  }
  return { open, accepted };
}

/**
 * The `signers:` of the base branch as it is now. A branch could add its own key to its settings, or start from a commit
 * that still lists a key that has been withdrawn.
 */
export async function readSigners(
  { repository, snapshots }: Project,
  since: string,
  mergeBase: string,
): Promise<string[]> {
  const { git } = repository;
  const tip = snapshots.commit((await git.resolveCommit(await disambiguateBranch(git, since))) ?? mergeBase);
  const text = await tip.read(SETTINGS_FILE, LIMITS.settingsBytes);
  const { parseYaml } = await import("../base/yaml.ts");
  const settings = parseYaml(text ?? "", `${SETTINGS_FILE} on ${since}`);
  return isRecord(settings) ? stringsIn(settings.signers) : [];
}

async function trustedRef({ repository }: Project, base: Snapshot): Promise<string> {
  const found = await unlessRefused(() => findSinceBase(repository));
  return !found || found.name === "HEAD" ? base.commit : found.name;
}

/** An approval that the base holds was for earlier work. The same change, made again, needs a new one. */
async function readSpentApprovals(base: Snapshot): Promise<Set<string | undefined>> {
  const files = [...(await base.files()).keys()].filter(isApprovalFile);
  await base.preload(files);
  const spent = new Set<string | undefined>();
  for (const file of files) spent.add(payloadDigest(await base.readBytes(file)));
  return spent;
}

/** The same for an unsigned acceptance. Where git ignores the ledger, the base holds only the commit that was accepted. */
async function isForEarlierWork(
  { gate, subject, digest, revision, snapshot }: Receipt,
  base: Snapshot,
): Promise<boolean> {
  if (!snapshot && revision !== base.commit && (await base.git.isAncestor(revision, base.commit))) return true;
  return (await committedReceipts(base, gate, subject)).some((held) => held.digest === digest);
}
