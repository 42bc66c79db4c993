import { sha256 } from "../../base/digest.ts";
import { orRefusal } from "../../base/errors.ts";
import { listSome } from "../../base/text.ts";
import { filesUnder, inOtherCase } from "./files.ts";
import type { Output } from "./read/outputs.ts";
import { checkScope } from "./scope.ts";
import type { Context, Fault } from "./sheet.ts";

const SYMLINK = "120000";

/** The parts of spec compliance that need no command: outputs, scope, breaking changes and hashes. */
export async function checkCompliance(context: Context): Promise<void> {
  const { sheet, report, reported, task, wave } = context;
  await checkOutputs(context);
  const breaking = { id: "breaking", description: "No BREAKING change lacks a deviation", tier: 2 } as const;
  if (!report) sheet.skip(breaking, "there is no executor receipt to declare one");
  else {
    const seen = `${report.path} declares ${report.isBreaking ? "a BREAKING change, which is on record" : "none"}`;
    const faults = reported.filter(({ kind }) => kind === "breaking");
    sheet.record(breaking, seen, faults);
  }
  await checkHashes(context);
  await checkScope(context);
  sheet.findings.push(...reported.filter(({ kind }) => kind === "executor-status"));
  const unknown = wave.cites.filter((cited) => !task.card.clauses.some(({ number }) => number === cited));
  if (unknown.length === 0) return;
  const names = listSome(unknown.map((number) => `AC${number}`));
  sheet.advise("plan", `The plan cites ${names}, which the card does not have.`, wave.location);
}

async function checkOutputs(context: Context): Promise<void> {
  const { sheet, wave, snapshot, reported, uncommitted } = context;
  const subject = { id: "outputs", description: "Declared outputs exist", tier: 1 } as const;
  const files = await snapshot.files();
  const faults = [
    ...(await Promise.all(wave.outputs.map((output) => faultOf(context, output)))).flatMap((fault) => fault ?? []),
    ...reported.filter(({ kind }) => kind === "outputs"),
  ];
  for (const file of uncommitted ?? []) {
    const summary = `The wave promises a commit, but HEAD does not hold ${file} as it is now.`;
    faults.push({ severity: "P0", location: file, summary, fix: "HEAD should hold the file. Commit it." });
  }
  const seen = wave.outputs.map(({ path }) => {
    const blob = files.get(path)?.id.slice(0, 12);
    return `${path} (${blob ? `blob ${blob}` : `${filesUnder(files, path).length} files`})`;
  });
  if (uncommitted) seen.push(`commit ${await snapshot.shortRevision()} holds the named files`);
  if (seen.length + faults.length > 0) sheet.record(subject, seen.join(", "), faults);
  else sheet.skip(subject, "the wave's entry declares no file");
  for (const other of wave.others.filter((text) => !uncommitted || !/\bcommit\b/i.test(text))) {
    sheet.unseen.push(`The output "${other}" is no file, so it was not looked for.`);
  }
}

async function faultOf({ snapshot, report }: Context, { path, action }: Output): Promise<Fault | undefined> {
  const files = await snapshot.files();
  const isDangling =
    files.get(path)?.mode === SYMLINK && (await orRefusal(() => snapshot.readBytes(path))) === undefined;
  const exists = filesUnder(files, path).length > 0 && !isDangling;
  const at = { severity: "P0", location: path } as const;
  if (action === "delete") {
    return exists ? { ...at, summary: `${path} still exists.`, fix: "The plan has it deleted. Delete it." } : undefined;
  }
  if (exists) return undefined;
  const twin = isDangling ? undefined : inOtherCase(files, path);
  const claim = report?.written.includes(path) ? " The disk (tier 1) outranks the executor's receipt (tier 2)." : "";
  return {
    ...at,
    summary: `The output ${path} does not exist${twin ? `; ${twin} differs in letter case` : ""}.${claim}`,
    fix: `It should exist at exactly that path. ${twin ? `Rename ${twin}` : "Create it"}.`,
  };
}

async function checkHashes({ sheet, snapshot, hashes }: Context): Promise<void> {
  if (hashes.length === 0) return;
  const faults: Fault[] = [];
  for (const { path, sha256: declared } of hashes) {
    const bytes = await snapshot.readBytes(path, Number.POSITIVE_INFINITY);
    if (bytes && sha256(bytes) === declared) continue;
    const summary = `${path} has the hash ${bytes ? `sha256:${sha256(bytes)}` : "of no file"}.`;
    const fix = `It should have the declared artifact_hash, sha256:${declared}. Restore that content.`;
    faults.push({ severity: "P0", location: path, summary, fix });
  }
  const seen = hashes.map((hash) => `${hash.path} sha256:${hash.sha256}`).join(", ");
  sheet.record({ id: "hashes", description: "Declared hashes match", tier: 1 }, seen, faults);
}
