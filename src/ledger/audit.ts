import { groupBy, remember, unique } from "../base/collections.ts";
import { attempt, messageOf } from "../base/errors.ts";
import { isTempFile, listFilesUnder } from "../base/files.ts";
import type { Redactor } from "../base/redact.ts";
import { listSome } from "../base/text.ts";
import { redactTokens } from "../base/token-shapes.ts";
import { matchesName } from "./evidence.ts";
import { workingTree } from "./file-source.ts";
import {
  EVIDENCE_FOLDER,
  EVIDENCE_NAME,
  evidencePath,
  LEDGER_FOLDER,
  PACK_FOLDER,
  PACK_NAME,
  packPath,
  RECEIPT_NAME,
  RESULTS_NAME,
  splitPath,
} from "./paths.ts";
import { type Damage, isDamage } from "./receipt.ts";
import { ReceiptFiles } from "./receipt-files.ts";
import { isSameContent, Store } from "./store.ts";

export interface Problem {
  path: string;
  code:
    | Damage["code"]
    | "MISSING_PARENT"
    | "MISSING_EVIDENCE"
    | "EDITED_EVIDENCE"
    | "MISPLACED_EVIDENCE"
    | "REMOVED"
    | "BAD_SIGNATURE"
    | "SECRET";
  message: string;
}

export interface LedgerAudit {
  receipts: number;
  evidence: number;
  problems: Problem[];
}

/** Reads every receipt, evidence file and pack, trusting no cache. `gates` name the folders that are wholly ours. */
export function auditLedger(root: string, gates: readonly string[], redactor: Redactor): LedgerAudit {
  const store = new Store(workingTree(root));
  const loose = listFilesUnder(root, LEDGER_FOLDER).filter((file) => !isTempFile(splitPath(file).name));
  const packed = store.packedFiles();
  const files = unique([...packed.map(({ file }) => file), ...loose]);
  const isOurs = (file: string): boolean => gates.includes(file.split("/")[1] ?? "");
  const hasName = (file: string, pattern: RegExp): boolean => pattern.test(splitPath(file).name);

  // A renamed receipt is found by its content; a file of the user's is not ours to judge.
  const receipts = files.filter(
    (file) =>
      hasName(file, RECEIPT_NAME) || (isOurs(file) && !hasName(file, RESULTS_NAME) && looksLikeReceipt(store, file)),
  );
  const evidence = files.filter(
    (file) => hasName(file, EVIDENCE_NAME) && (isOurs(file) || file.startsWith(EVIDENCE_FOLDER)),
  );
  const results = files.filter((file) => isOurs(file) && hasName(file, RESULTS_NAME));
  const wanted = new Map<string, string[]>();
  const folders = groupBy(receipts.sort(), (file) => splitPath(file).folder);
  const problems = [
    ...[...folders].flatMap(([folder, paths]) => auditReceipts(new ReceiptFiles(store, folder), paths, wanted)),
    ...evidence.flatMap((file) => auditEvidence(store, file)),
    ...findMissingEvidence(store, wanted, new Set(evidence)),
    ...findDifferingCopies(store, packed, new Set(loose)),
    ...auditPacks(store),
    ...[...receipts, ...results, ...evidence].flatMap((file) => findSecrets(store, file, redactor)),
  ];
  return { receipts: receipts.length, evidence: evidence.length, problems };
}

/** The receipts of one folder, which are each other's only possible parents. Their evidence is added to `wanted`. */
function auditReceipts(reader: ReceiptFiles, files: readonly string[], wanted: Map<string, string[]>): Problem[] {
  const problems: Problem[] = [];
  const digests = new Set<string>();
  const links: { file: string; parents: string[] }[] = [];
  for (const file of files) {
    const receipt = reader.read(splitPath(file).name);
    if (isDamage(receipt)) {
      problems.push(receipt);
      continue;
    }
    digests.add(receipt.digest);
    links.push({ file, parents: receipt.parents });
    for (const evidence of receipt.evidence) remember(wanted, evidence, () => []).push(file);
  }
  for (const { file, parents } of links) {
    for (const parent of parents.filter((digest) => !digests.has(digest))) {
      const message = `follows a receipt that is missing or damaged (${parent})`;
      problems.push({ path: file, code: "MISSING_PARENT", message });
    }
  }
  return problems;
}

function auditEvidence(store: Store, file: string): Problem[] {
  const problem = (code: Problem["code"], message: string): Problem[] => [{ path: file, code, message }];
  const place = evidencePath(splitPath(file).name);
  if (file !== place) return problem("MISPLACED_EVIDENCE", `is misplaced: it belongs at ${place}`);
  try {
    const bytes = store.read(file);
    if (bytes && matchesName(file, bytes)) return [];
    return problem("EDITED_EVIDENCE", "was edited or truncated: its content does not match its name");
  } catch (error) {
    return problem("UNREADABLE", `cannot be read: ${messageOf(error)}`);
  }
}

function findMissingEvidence(store: Store, wanted: Map<string, string[]>, listed: Set<string>): Problem[] {
  return [...wanted].flatMap(([file, receipts]): Problem[] => {
    if (listed.has(file)) return [];
    // An audit takes no lock, so a concurrent run may have stored the file after its folder was listed.
    if (store.locate(file)) return auditEvidence(store, file);
    return [{ path: file, code: "MISSING_EVIDENCE", message: `is missing; it belongs to ${listSome(receipts, 1)}` }];
  });
}

/** Only one copy of a file is read, so another with different content could hide what the first one said. */
function findDifferingCopies(store: Store, packed: { file: string; pack: string }[], loose: Set<string>): Problem[] {
  const copies = groupBy(packed, ({ file }) => file);
  return packed.flatMap(({ file, pack }): Problem[] => {
    if (!loose.has(file) && copies.get(file)?.length === 1) return [];
    const [copy, used] = [store.readPacked(file, pack), attempt(() => store.read(file))];
    if (!copy || !used || isSameContent(copy, used)) return [];
    return [{ path: file, code: "EDITED", message: `differs from its copy in ${pack}` }];
  });
}

function auditPacks(store: Store): Problem[] {
  const unreadable = store.damagedPacks();
  const names = store.source.list(PACK_FOLDER).filter((name) => PACK_NAME.test(name));
  const edited = names.flatMap((name): Problem[] => {
    const file = `${PACK_FOLDER}/${name}`;
    const bytes = attempt(() => store.read(file));
    if (unreadable.some((damage) => damage.path === file) || (bytes && packPath(name, bytes) === file)) return [];
    return [{ path: file, code: "EDITED", message: "was edited: its content does not match its name" }];
  });
  return [...unreadable, ...edited];
}

/** Earlier releases stored secrets that this one takes out. The message says which, and never quotes it. */
function findSecrets(store: Store, file: string, redactor: Redactor): Problem[] {
  const stored = attempt(() => store.read(file))?.toString() ?? "";
  if (stored.includes("\0")) return [];
  const strings: string[] = [];
  const collect = (_key: string, value: unknown): unknown => {
    if (typeof value === "string") strings.push(value);
    return value;
  };
  try {
    JSON.parse(stored, collect);
  } catch {
    strings.push(stored);
  }
  const sources = redactor.findSources(strings.join("\n"), "likely");
  const hasToken =
    sources.length === 0 && strings.some((text) => !/^[\da-f]+$/.test(text) && redactTokens(text) !== text);
  if (sources.length === 0 && !hasToken) return [];
  const what = hasToken ? "what looks like a token or a password" : `a secret: ${listSome(sources)}`;
  return [{ path: file, code: "SECRET", message: `holds ${what}` }];
}

function looksLikeReceipt(store: Store, file: string): boolean {
  const text = attempt(() => store.read(file))?.toString("utf8", 0, 1 << 20) ?? "";
  return text.startsWith("{") && ['"parents"', '"event_uuid"', '"digest"'].every((key) => text.includes(key));
}
