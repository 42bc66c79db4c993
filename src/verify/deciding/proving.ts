import fs from "node:fs";
import path from "node:path";
import { Cache } from "../../base/cache.ts";
import { once, unique } from "../../base/collections.ts";
import type { CheckContext } from "../../execution/checks/check.ts";
import { runSuite, type SuiteRun } from "../../execution/checks/suites.ts";
import type { ProofContext } from "../../execution/proof/context.ts";
import { findSandbox } from "../../execution/sandbox/find.ts";
import type { Settings } from "../../generated/settings.ts";
import type { Pin } from "../../repo/git/pin.ts";
import type { Repository } from "../../repo/git/repository.ts";
import { SetupFailure } from "../../repo/git/workspace.ts";
import { type ConfiguredSuite, loadRunner } from "../../toolchains/choose.ts";
import { INSTALL_FOLDERS } from "../../toolchains/known.ts";

export interface ProofOptions {
  /** What the work started from. New and edited tests are tried on its source first. */
  base?: Pin;
  /** Take no proof from the cache. */
  fresh?: boolean;
}

/** The check runner's side of a proof. */
export interface ProofHost {
  pin: Pin;
  repository: Repository;
  settings: Settings;
  suites: readonly ConfiguredSuite[];
  progress(line: string): void;
  /** The isolated checkout as it stands. */
  open(): Promise<CheckContext>;
  /** The runs that were made in it. */
  runs(): SuiteRun[];
  /** Ends the use of a checkout that was opened only for proving. */
  release(): Promise<void>;
}

export function createProofContext(host: ProofHost, { base, fresh = false }: ProofOptions): ProofContext {
  const { pin, repository, settings, suites, progress } = host;
  const own: SuiteRun[] = [];
  const findSuite = (name: string): ConfiguredSuite => suites.find((each) => each.name === name) as ConfiguredSuite;
  const open = async (): Promise<CheckContext> => ({ ...(await host.open()), progress: () => {} });
  return {
    pin,
    settings,
    fresh,
    progress,
    release: host.release,
    base: base?.commit === pin.commit ? undefined : base,
    cache: new Cache(path.join(repository.commonDir, "verdict/proofs"), true),
    workspace: async () => (await open()).workspace,
    earlierRuns: (name) => [...host.runs(), ...own].filter((run) => run.name === name),
    canTrace: async (name) => (await loadRunner(findSuite(name)))?.capabilities.trace === true,
    async runUnbroken(name, only) {
      progress(`Proving: finding out which code the tests of ${name} run`);
      try {
        const context = await open();
        await context.workspace.reset();
        own.push(await runSuite(context, findSuite(name), { only, trace: true, functions: true }));
      } catch (error) {
        if (!(error instanceof SetupFailure)) throw error;
      }
    },
    sandbox: once(() => findSandbox(base ?? pin)),
    async runInSandbox(sandbox, name, request, timeoutMs) {
      const configured = findSuite(name);
      const timeout = timeoutMs === undefined ? configured.suite.timeout : `${Math.ceil(timeoutMs / 1000)}s`;
      // `ready` would fail without the suite's servers, and so hold back the tests that do not need them.
      const suite = { ...configured.suite, timeout, ready: sandbox.isOff ? configured.suite.ready : undefined };
      return runSuite({ ...(await open()), sandbox }, { ...configured, suite }, request);
    },
  };
}

/** Settings for an isolated checkout in place of the working tree. With no `setup`, it gets the tree's packages. */
export function isolateSettings(settings: Settings, root: string, suites: readonly ConfiguredSuite[]): Settings {
  const { setup, copy } = settings.checkout ?? {};
  const packages = unique([".", ...suites.map(({ cwd }) => cwd)])
    .flatMap((folder) => INSTALL_FOLDERS.map((name) => path.posix.join(folder, name)))
    .filter((folder) => fs.existsSync(path.join(root, folder)));
  return {
    ...settings,
    checkout: { ...settings.checkout, in_place: false, copy: copy ?? (setup ? undefined : packages) },
  };
}
