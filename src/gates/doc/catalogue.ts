import fs from "node:fs";
import path from "node:path";
import { compareText, unique } from "../../base/collections.ts";
import { orRefusal, Refusal } from "../../base/errors.ts";
import { readText } from "../../base/files.ts";
import { didYouMean, listSome } from "../../base/text.ts";
import type { Settings } from "../../generated/settings.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";
import type { Project } from "../../repo/project.ts";
import { SPEC_FILE } from "../../specs/ids.ts";
import { readSpecCached, type Spec } from "../../specs/read.ts";
import type { Listed, Request } from "../../verify/gate.ts";
import { folderNamed } from "./names.ts";

// Which documents there are. They are read from the working tree, so they need not be committed, or even tracked.

const SPEC = /(?:^|\/)spec\.md$/i;
/** What OpenSpec, spec-kit and Kiro keep beside a spec. Their boxes track work, not behaviour. */
const COMPANION =
  /^(.*?)(?:(?<=^|\/)(?:tasks|proposal|design|plan|research|data-model|quickstart|project|AGENTS)\.md|(?<=^|\/)(?:checklists|contracts)\/.*)$/;
const ARCHIVED = /(?:^|\/)changes\/archive\//;
const NEVER_SPECS = ["**/node_modules/**", "receipts/**", "spec/features/**/*.md"];
const GONE = "it is gone. If it has moved, verify it there; doc.include in verdict.yaml says what is covered";
const FORMS = `The forms that are read:
  OpenSpec    "#### Scenario:" headings under "### Requirement:"
  spec-kit    acceptance scenarios under user stories, and FR-001 and SC-001 items
  a list      under "Acceptance Criteria", "Success Criteria" or "Done when", as in Kiro, BMAD and GSD
  checkboxes  "- [ ] …"
  Gherkin     scenarios in a .feature file or a fence`;

/** A document that has criteria, or a refusal. */
export async function specAt(project: Project, file: string): Promise<Spec> {
  const text = readText(project.root, file);
  if (text === undefined) {
    const hint = didYouMean(file, await specFiles(project.root, ["**"]));
    throw new Refusal("UNKNOWN_SUBJECT", `There is no file ${file}.${hint || " Check the path."}`);
  }
  const spec = readSpecCached(project.cache, file, text);
  if (spec.items.length > 0) return spec;
  const why = spec.onlyRemoves ? ": it only removes or renames requirements" : "";
  throw new Refusal("NO_CRITERIA", [`${file} has no criteria${why}.`, ...spec.notes, FORMS].join("\n"));
}

/** The documents that a typed path names: itself, or the specs in a folder. */
export async function documentsNamed({ project, progress }: Request, word: string): Promise<string[]> {
  const { repository, root, cwd } = project;
  const exists = (file: string): boolean => fs.existsSync(path.join(root, file));
  // Printed commands give paths from the root, and should work in any folder.
  const isFromRoot = !fs.existsSync(path.resolve(cwd, word)) && exists(word);
  const typed = repository.relative(word, isFromRoot ? root : cwd);
  const file = exists(typed) ? typed : (folderNamed(project, word) ?? typed);
  if (!exists(`${file}/`)) {
    if (SPEC_FILE.test(file)) return [file];
    throw new Refusal("UNKNOWN_SUBJECT", `${word} is no .md file, .feature file or folder. Name a spec.`);
  }
  const { escapePath } = await import("tinyglobby");
  const listed = await sift(project, await specFiles(root, [`${escapePath(file)}/**`]), file);
  const skipped = listed.flatMap(({ subject, skip }) => (skip ? `${subject} (${skip})` : []));
  const specs = listed.flatMap(({ subject, skip }) => (skip ? [] : subject));
  const passedOver = skipped.length > 0 ? `Passed over: ${listSome(skipped, 6)}.` : "";
  if (specs.length === 0)
    throw new Refusal("NO_CRITERIA", `${`${word} holds no spec. ${passedOver}`.trim()}\n${FORMS}`);
  if (passedOver) progress(passedOver);
  return specs;
}

/** The files of `doc.include`; without that key, those that have been verified. */
export async function listDocuments(project: Project): Promise<Listed[]> {
  const { root, settings, ledger } = project;
  const include = settings.doc?.include?.map((glob) => glob.replace(/^\.?\//, ""));
  if (include === undefined) {
    return ledger
      .subjects("doc")
      .map((subject) => ({ subject, skip: fs.existsSync(path.join(root, subject)) ? undefined : GONE }));
  }
  // A file that is named outright stays in the list whatever it holds, so that `check` fails when it is gone.
  const named = include.filter((glob) => SPEC_FILE.test(glob) && !/[*?{[]|^!/.test(glob));
  const matched = (await specFiles(root, include)).filter((file) => !named.includes(file));
  const spelledOut = (file: string): boolean => include.some((glob) => glob.endsWith(`/${path.basename(file)}`));
  const listed = await sift(project, matched, include.join("/"), spelledOut);
  return [...unique(named).map((subject) => ({ subject })), ...listed].sort((a, b) =>
    compareText(a.subject, b.subject),
  );
}

export async function wouldList({ doc }: Settings, file: string): Promise<boolean> {
  if (!doc?.include || !SPEC_FILE.test(file) || ARCHIVED.test(file)) return false;
  const isSpelledOut = doc.include.some((glob) => path.basename(glob) === path.basename(file));
  const { globMatcher } = await import("../../base/glob.ts");
  return globMatcher(doc.include)(file) && (isSpelledOut || !COMPANION.test(file));
}

/** Every spec of a snapshot, whether or not `doc.include` lists it. */
export async function everySpec(project: Project, snapshot: Snapshot): Promise<string[]> {
  const files = [...(await snapshot.projectFiles()).keys()].filter(
    (file) => SPEC_FILE.test(file) && !file.startsWith("spec/features/"),
  );
  return (await sift(project, files, "")).flatMap(({ subject, skip }) => (skip ? [] : subject));
}

/** Marks the files that are no specs. One that cannot be read, or has lost its criteria, stays: it must not pass unseen. */
async function sift(
  project: Project,
  files: readonly string[],
  asked: string,
  isWanted: (file: string) => boolean = () => false,
): Promise<Listed[]> {
  const { root, ledger } = project;
  const specs = files.filter((file) => SPEC.test(file) || /(?:^|\/)requirements\.md$/.test(file));
  const reasonToSkip = async (file: string): Promise<string | undefined> => {
    if (ARCHIVED.test(file) && !/\barchive\b/.test(asked)) return "an archived change";
    const beside = isWanted(file) ? undefined : COMPANION.exec(file)?.[1];
    const isOwnSpec = (spec: string): boolean =>
      spec.toLowerCase() === `${beside}spec.md`.toLowerCase() ||
      spec === `${beside}requirements.md` ||
      (/openspec\//.test(file) && spec.startsWith(`${beside}specs/`));
    if (beside !== undefined && specs.some(isOwnSpec)) return "it accompanies a spec";
    const spec = await orRefusal(async () => readSpecCached(project.cache, file, readText(root, file) ?? ""));
    if (spec instanceof Refusal || spec.items.length > 0) return undefined;
    if (spec.onlyRemoves) return "it only removes or renames requirements";
    return SPEC.test(file) || ledger.history("doc", file).latest().length > 0 ? undefined : "it has no criteria";
  };
  return Promise.all(files.map(async (subject) => ({ subject, skip: await reasonToSkip(subject) })));
}

export async function specFiles(root: string, globs: readonly string[]): Promise<string[]> {
  const { glob } = await import("tinyglobby");
  const files = await glob([...globs], { cwd: root, ignore: NEVER_SPECS, followSymbolicLinks: false });
  return files.filter((file) => SPEC_FILE.test(file) && !file.startsWith("../")).sort(compareText);
}
