import { isRecord, stringsIn } from "../base/collections.ts";
import { orRefusal, Refusal } from "../base/errors.ts";
import { LIMITS } from "../base/limits.ts";
import { findApprover, isApprovalFile, type ReviewItem } from "../ledger/signing/approvals.ts";
import { payloadDigest } from "../ledger/signing/envelope.ts";
import type { Pin } from "../repo/git/pin.ts";
import type { Project } from "../repo/project.ts";
import { SETTINGS_FILE } from "../repo/settings.ts";

/** Whose signatures count for a piece of work. */
export interface Approvals {
  /** Whether the base lists any key. */
  hasSigners: boolean;
  /** The fingerprint of a trusted key that approved this item during the work. */
  findApprover(item: ReviewItem): string | undefined;
}

/**
 * The `signers:` of the base branch as it is now. A branch could add its own key to its settings, or start from a commit
 * that still lists a key that has been withdrawn.
 */
export async function readSigners({ repository, pins }: Project, since: string, mergeBase: string): Promise<string[]> {
  const tip = pins.commit((await repository.git.resolveCommit(since)) ?? mergeBase);
  const text = await tip.read(SETTINGS_FILE, LIMITS.settingsBytes);
  const { parseYaml } = await import("../base/yaml.ts");
  const settings = parseYaml(text ?? "", `${SETTINGS_FILE} on ${since}`);
  return isRecord(settings) ? stringsIn(settings.signers) : [];
}

/** An approval that the merge base holds was for earlier work. The same change, made again, needs a new one. */
export async function readApprovals(project: Project, since: string, base: Pin): Promise<Approvals> {
  const listed = await orRefusal(() => readSigners(project, since, base.commit));
  const signers = listed instanceof Refusal ? [] : listed;
  if (signers.length === 0) return { hasSigners: false, findApprover: () => undefined };

  const files = [...(await base.files()).keys()].filter(isApprovalFile);
  await base.preload(files);
  const spent = new Set<string | undefined>();
  for (const file of files) spent.add(payloadDigest(await base.readBytes(file)));
  return { hasSigners: true, findApprover: (item) => findApprover(signers, project.ledger, item, spent) };
}
