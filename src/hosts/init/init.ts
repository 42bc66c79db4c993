import fs from "node:fs";
import path from "node:path";
import { claims, describeClaims } from "../../api/claims.ts";
import { type CallOptions, openProject, openRepository } from "../../api/open.ts";
import { unique } from "../../base/collections.ts";
import { Refusal, throwIfInterrupted, unlessRefused } from "../../base/errors.ts";
import { createFile, replaceUserFile, resolveInside } from "../../base/files.ts";
import { isOnPath } from "../../base/programs.ts";
import { didYouMean } from "../../base/text.ts";
import { explainMissingSandbox } from "../../execution/sandbox/find.ts";
import { SPEC_SOURCES } from "../../gates/list.ts";
import type { Settings, Suite } from "../../generated/settings.ts";
import { noteAdoption } from "../../repo/base.ts";
import type { Project } from "../../repo/project.ts";
import { describeUnreadSettings, listNestedSettings, SETTINGS_FILE } from "../../repo/settings.ts";
import { RUNNERS } from "../../toolchains/list.ts";
import { agentsAddition, attributesAddition, ignoreAddition } from "./additions.ts";
import { listHookNotes, offerHooks, planHooks, writeEdits } from "./hooks/install.ts";
import { describeOutlook, type Outlook } from "./next-steps.ts";
import { SCHEMA_COPY, schemaLink } from "./schema-link.ts";
import { listSuites, type Proposal, settingsText } from "./settings-text.ts";
import { findStacks } from "./stacks.ts";
import { type Trial, trySuites } from "./trial.ts";

export interface InitOptions extends CallOptions {
  /** Also tell coding agents how to work with verdicts, in `AGENTS.md` or `CLAUDE.md`. */
  agents?: boolean;
  /** The hosts to give a hook, the MCP server and the skill: claude, codex, gemini, copilot, cursor or git. */
  hooks?: readonly string[];
  /** The agent to turn on as the judge. Without it, none is. */
  judge?: string;
  /** False skips the trial run of the checkout and the suites. */
  trial?: boolean;
}

export interface Initialised extends Outlook {
  found: { workflows: string[]; package_managers: string[]; test_runners: string[]; agents: string[] };
  /** The files that were created or added to. */
  written: string[];
  /** What a new `verdict.yaml` would say, when the one that exists sets no suite. */
  proposed?: string;
  trial: Trial[];
  /** How much work is ticked or claimed already, and how much of it has no test. */
  claims: { total: number; open: number; summary: string };
}

const AGENTS = ["claude", "codex", "opencode"];

/** Sets a repository up for verifying. It overwrites nothing, and can be run again. */
export async function init(options: InitOptions = {}): Promise<Initialised> {
  assertAgent(options.judge);
  const before = await openProject({ cwd: options.cwd });
  const { repository } = before;
  const { workflows, sections } = await askGates(before);
  const proposal = {
    stacks: await findStacks(repository),
    sections,
    judge: options.judge,
    agents: AGENTS.filter(isOnPath),
  };
  const { hooks } = options;
  const hookEdits = hooks ? await planHooks(repository, hooks, "add") : [];
  const { written, proposed } = await writeFiles(before, proposal, options);
  writeEdits(repository.root, hookEdits);
  if (hooks || written.includes(SETTINGS_FILE)) await noteAdoption(repository);

  const project = await openProject({ cwd: options.cwd });
  const onlyAddsHooks = hooks !== undefined && !written.includes(SETTINGS_FILE);
  const trial =
    options.trial !== false && !onlyAddsHooks && project.settings.tests ? await trySuites(project, options) : [];
  throwIfInterrupted(options.signal);
  const { next, judge_calls } = await describeOutlook(project.settings, proposal.agents, options);
  const unread = await listNestedSettings(repository);
  const noSandbox = project.settings.proof?.sandbox === false ? undefined : await explainMissingSandbox();
  const { claims: claimed, unlisted } = await claims({ cwd: options.cwd });
  const found = {
    workflows,
    package_managers: unique(proposal.stacks.flatMap(({ manager }) => manager ?? [])),
    test_runners: listSuites(proposal.stacks).flatMap(describeRunner),
    agents: proposal.agents,
  };
  return {
    found,
    written: [...written, ...hookEdits.map(({ file }) => file)],
    proposed: project.settings.tests ? undefined : proposed,
    trial,
    claims: {
      total: claimed.length,
      open: claimed.filter(({ state }) => state === "open").length,
      summary: describeClaims(claimed),
    },
    judge_calls,
    next: [
      ...listRepairs(project.settings, proposal, trial),
      ...(noSandbox ? [`No test can be proven yet, since broken code runs only in a sandbox. ${noSandbox}`] : []),
      ...describeUnreadSettings(unread),
      ...unlisted,
      ...(hooks ? await listHookNotes(repository, hooks, hookEdits) : []),
      ...next,
      ...(hooks ? [] : offerHooks(repository.root)),
    ],
  };
}

/** Takes out what `init` added for these hosts, and gives the files that it edited or deleted. */
export async function removeHooks(options: CallOptions & { hooks: readonly string[] }): Promise<{ changed: string[] }> {
  const repository = await openRepository(options);
  const edits = await planHooks(repository, options.hooks, "remove");
  writeEdits(repository.root, edits);
  return { changed: edits.map(({ file }) => file) };
}

function describeRunner({ runner, cwd }: Suite): string[] {
  if (!runner) return [];
  return [`${RUNNERS[runner].title}${cwd ? ` in ${cwd}` : ""}`];
}

function assertAgent(judge: string | undefined): void {
  if (judge === undefined || AGENTS.includes(judge)) return;
  const hint = /^(?:openai|command)$/.test(judge)
    ? ` That kind needs more settings: run "verdict init" without --judge, then fill in judge: in ${SETTINGS_FILE}.`
    : didYouMean(judge, AGENTS);
  throw new Refusal("USAGE", `--judge takes one of ${AGENTS.join(", ")}, not "${judge}".${hint}`);
}

async function askGates(project: Project): Promise<{ workflows: string[]; sections: Proposal["sections"] }> {
  const workflows: string[] = [];
  const sections: Proposal["sections"][number][] = [];
  for (const entry of SPEC_SOURCES) {
    const gate = await entry.load();
    // A workflow's files that cannot be read are for `verify` to report.
    const found = await unlessRefused(() => gate.detect(project));
    if (found !== undefined) workflows.push(found);
    const section = await unlessRefused(() => gate.suggest(project));
    if (section) sections.push({ gate: entry.name, ...section });
  }
  return { workflows, sections };
}

async function writeFiles(
  project: Project,
  proposal: Proposal,
  options: InitOptions,
): Promise<Pick<Initialised, "written" | "proposed">> {
  const { root } = project;
  // Whatever can be refused is settled before the first write.
  const additions = [
    attributesAddition(root),
    await ignoreAddition(project),
    options.agents ? agentsAddition(root) : undefined,
  ].filter((addition) => addition !== undefined);
  const { link, content } = schemaLink(root);
  const text = settingsText(proposal, link);
  const exists = (file: string): boolean => fs.existsSync(resolveInside(root, file));
  const isNew = !exists(SETTINGS_FILE);
  const created = isNew ? [{ file: SETTINGS_FILE, text }] : [];
  if (isNew && content !== undefined && !exists(SCHEMA_COPY)) created.push({ file: SCHEMA_COPY, text: content });

  for (const { file, text: whole } of created) createFile(path.join(root, file), whole);
  for (const { file, bytes } of additions) replaceUserFile(path.join(root, file), bytes);
  return { written: [...created, ...additions].map(({ file }) => file), proposed: isNew ? undefined : text };
}

/** What stands in the way of a first verdict. */
function listRepairs(settings: Settings, { stacks, judge, agents }: Proposal, trial: readonly Trial[]): string[] {
  const steps = unique(
    stacks.flatMap(({ folder, needs = [] }) => needs.map((need) => (folder === "." ? need : `In ${folder}: ${need}`))),
  );
  if (!settings.tests) {
    const what = listSuites(stacks).length > 0 ? "the tests: section shown above" : "your test command, under tests:";
    steps.push(`No test command is set, so verdict can run no tests. Give ${SETTINGS_FILE} ${what}.`);
  }
  const unread = [settings.tests ?? []].flat().filter(({ runner, junit }) => !runner && !junit);
  for (const { run, cwd } of unread) {
    const where = cwd ? ` in ${cwd}` : "";
    steps.push(`To bind the tests of "${run}"${where}, give its suite a runner:, or junit: with the report it writes.`);
  }
  const failed = trial.filter(({ passed, stopped }) => !passed && !stopped);
  if (failed.some(({ tests }) => tests === 0)) {
    steps.unshift(
      `Run the trial's command yourself. If it fails for you too, fix that first. If not, correct checkout: or tests: in ${SETTINGS_FILE}. Then "verdict init" tries again.`,
    );
  } else if (failed.length > 0) {
    steps.push(
      "Fix the failing tests. They ran in a clean copy of the repository, so if they pass in yours, add what the copy lacks under checkout: in verdict.yaml.",
    );
  }
  if (judge && settings.judge?.kind !== judge) steps.push(`Set judge.kind to ${judge} in ${SETTINGS_FILE} yourself.`);
  if (judge && !agents.includes(judge)) steps.push(`Install ${judge}: it is not on your PATH.`);
  return steps;
}
