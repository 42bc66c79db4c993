import { once } from "../../base/collections.ts";
import type { CheckContext, CheckResult } from "../../execution/checks/check.ts";
import { type CommandOptions, type Observation, observe, reasonIn } from "../../execution/checks/command.ts";
import type { SuiteRun } from "../../execution/checks/suites.ts";
import type { Prover } from "../../execution/proof/prover.ts";
import type { Pin } from "../../repo/git/pin.ts";
import type { Repository } from "../../repo/git/repository.ts";
import { SetupFailure, type Workspace } from "../../repo/git/workspace.ts";
import { configuredSuites } from "../../toolchains/choose.ts";
import type { ProofOptions } from "./proving.ts";
import { TestRuns } from "./test-runs.ts";

export interface CheckRunnerContext extends Omit<CheckContext, "workspace"> {
  repository: Repository;
  /** Reuse no test result. */
  fresh?: boolean;
}

/** Where one pin's commands run. The checkout opens on first use, and the suites run once however many subjects ask. */
export class CheckRunner {
  readonly pin: Pin;
  /** Whether `checkout.setup` or `checkout.build` kept a check from running. */
  hasFailedSetup = false;
  readonly #context: CheckRunnerContext;
  readonly #created = Date.now();
  #workspace: Promise<Workspace> | undefined;

  constructor(context: CheckRunnerContext, pin: Pin) {
    this.#context = context;
    this.pin = pin;
  }

  /** The checkout as it stands. Rejects with `SetupFailure` when `checkout.setup` fails. */
  workspace(): Promise<Workspace> {
    this.#workspace ??= import("../../execution/checkout/open.ts").then(({ openWorkspace }) =>
      openWorkspace({ ...this.#context, pin: this.pin }),
    );
    return this.#workspace;
  }

  /** Runs `work` in a pristine checkout, so that no check sees what another left behind. */
  async pristine<T>(work: (context: CheckContext) => Promise<T>): Promise<T> {
    await (await this.workspace()).reset();
    return work(await this.#checkContext());
  }

  /** Runs a command in the checkout as the last one left it. If setup failed, it "could not start". */
  async exec(command: string, options?: CommandOptions): Promise<Observation> {
    try {
      return await observe(await this.#checkContext(), command, options);
    } catch (error) {
      const { summary, evidence } = this.afterSetupFailure(error);
      const silent = {
        exitCode: undefined,
        stdout: "",
        stderr: summary,
        output: summary,
        truncated: false,
        durationMs: 0,
      };
      return { ...silent, command, ending: "missing", ended: "could not start", evidence: evidence[0] };
    }
  }

  /** Undoes what commands did to the checkout. */
  async reset(): Promise<void> {
    await (await this.#opened())?.reset();
  }

  readonly testRuns: () => Promise<TestRuns> = once(async () => {
    const suites = await configuredSuites(this.pin, this.#context.settings);
    const { SuiteResults } = await import("../../execution/reuse/suite-results.ts");
    const { runWithoutTests } = await import("../../execution/checks/suites.ts");
    const results = new SuiteResults({
      ...this.#context,
      pin: this.pin,
      since: this.#created,
      inCheckout: (suite, work) =>
        this.pristine(work).catch((error) => runWithoutTests(suite, this.afterSetupFailure(error))),
    });
    return new TestRuns(suites, results, this.#context.fresh === true);
  });

  /** The suites under `tests:`, each run whole; none when there are none. */
  async suites(): Promise<SuiteRun[]> {
    return (await this.testRuns()).all();
  }

  /** Shows that tests can fail. It edits code, so under `in_place` it takes an isolated checkout of its own. */
  async prover(options: ProofOptions = {}): Promise<Prover> {
    const [{ CheckoutProver }, { createProofContext, isolateSettings }] = await Promise.all([
      import("../../execution/proof/checkout-prover.ts"),
      import("./proving.ts"),
    ]);
    const { settings, root } = this.#context;
    const { suites } = await this.testRuns();
    const runner = settings.checkout?.in_place
      ? new CheckRunner({ ...this.#context, settings: isolateSettings(settings, root, suites) }, this.pin)
      : this;
    const testRuns = await runner.testRuns();
    const host = {
      ...{ ...this.#context, pin: this.pin, suites },
      open: () => runner.#checkContext(),
      runs: () => testRuns.made,
      release: async () => (runner === this ? undefined : runner.close()),
    };
    return new CheckoutProver(createProofContext(host, options));
  }

  /** What the checkout lacks, if one was opened. */
  async warnings(): Promise<readonly string[]> {
    return (await this.#opened())?.warnings ?? [];
  }

  /** A failed setup as an unobserved check. Any other error is thrown on. */
  afterSetupFailure(error: unknown): CheckResult & { evidence: [CheckResult["evidence"][number]] } {
    if (!(error instanceof SetupFailure)) throw error;
    this.hasFailedSetup = true;
    const evidence = this.#context.evidence.add("output", error.command, `$ ${error.command}\n${error.output}`);
    const summary = `${error.message} ${reasonIn(error.output)}`.trim();
    return { status: "unobserved", summary, evidence: [evidence], rerun: error.command };
  }

  async assertStillPinned(): Promise<void> {
    await (await this.#opened())?.assertStillPinned();
  }

  /** Gives the checkout back. What the suites showed is kept. */
  async close(): Promise<void> {
    const workspace = await this.#opened();
    this.#workspace = undefined;
    await workspace?.close();
  }

  async #checkContext(): Promise<CheckContext> {
    const workspace = await this.workspace();
    const { Repointer } = await import("../../execution/checkout/repoint.ts");
    const repointer = workspace.inPlace ? undefined : new Repointer(this.#context.repository, workspace.folder);
    return { ...this.#context, workspace, repoint: repointer && ((env) => repointer.environment(env)) };
  }

  async #opened(): Promise<Workspace | undefined> {
    return this.#workspace?.catch(() => undefined);
  }
}
