import type { ReportedFailure, ReportedTest, ReporterEvent } from "../injection/events.ts";
import { describeError, newKey, report } from "../injection/reporter.ts";
import { parseStack } from "../injection/stack.ts";
import type { TestOutcome } from "../result.ts";
import type { Block, CircusEvent, CircusState, CircusTest } from "./api.ts";

/** Reports the tests of one file from the events of jest-circus. */
export class FileObserver {
  private readonly file: string;
  private readonly run = newKey();
  private readonly declared = new Map<CircusTest, Pick<ReportedTest, "key" | "line" | "titles">>();
  /** The first failure of a test's latest attempt that failed, or of a group's hook. */
  private readonly failures = new Map<CircusTest | Block, ReportedFailure>();
  private readonly hookErrors = new Set<unknown>();
  private state?: CircusState;

  constructor(file: string) {
    this.file = file;
  }

  handle({ name, test, describeBlock, error }: CircusEvent, state: CircusState): void {
    if (name === "run_start") {
      this.state = state;
      const tests = listTests(state.rootDescribeBlock).map((each) => this.describe(each));
      report({ type: "start", run: this.run, files: [this.file] }, ...tests);
    }
    const owner = test ?? describeBlock;
    if (owner && (name === "hook_failure" || name === "test_fn_failure")) {
      if (name === "hook_failure") this.hookErrors.add(error);
      const isFirst = test ? test.errors.length === 1 : !this.failures.has(owner);
      if (isFirst) this.failures.set(owner, describeError(error, name === "hook_failure" ? "error" : undefined));
    }
    if (test && /^test_(done|skip|todo)$/.test(name)) report(this.describe(test));
  }

  finish(): void {
    const errors = this.state?.unhandledErrors.map(unwrap) ?? ["the project's testRunner is not jest-circus"];
    const otherErrors = errors.filter((error) => !this.hookErrors.has(error));
    report(
      ...[...this.declared.keys()].map((test) => this.describe(test)),
      ...otherErrors.map((error) => ({
        type: "error" as const,
        files: [this.file],
        failure: describeError(error, "error"),
      })),
      { type: "end", run: this.run },
    );
  }

  private describe(test: CircusTest): ReporterEvent {
    const declared = this.declared.get(test) ?? {
      key: newKey(),
      line: parseStack(test.asyncError.stack ?? "").find(({ file }) => file === this.file)?.line,
      titles: listTitles(test),
    };
    this.declared.set(test, declared);
    const measures = { attempts: test.invocations, assertions: test.numPassingAsserts, durationMs: test.duration ?? 0 };
    return {
      type: "test",
      file: this.file,
      ...declared,
      ...(test.status === "done" && measures),
      ...this.decideOutcome(test),
    };
  }

  private decideOutcome(test: CircusTest): TestOutcome {
    if (test.status === "todo") return { status: "not-run", reason: "is a placeholder" };
    if (test.status === "skip") return { status: "skipped" };
    if (test.status !== "done") return { status: "not-run" };
    const own = this.failures.get(test);
    const inherited = listGroups(test)
      .map((group) => this.failures.get(group))
      .find(Boolean);
    if (test.errors.length > 0) {
      return { status: "failed", failure: own ?? inherited ?? describeError(unwrap(test.errors[0])) };
    }
    if (inherited) return { status: "failed", failure: inherited };
    if (test.failing) return { status: "expected-failure" };
    return test.invocations > 1 ? { status: "flaky", failure: own } : { status: "passed" };
  }
}

export function listTitles(test: CircusTest): string[] {
  const [, ...groups] = listGroups(test).reverse();
  return [...groups, test].map(({ name }) => name);
}

/** Innermost first, ending with the file's root. */
function listGroups({ parent }: CircusTest | Block): Block[] {
  return parent ? [parent, ...listGroups(parent)] : [];
}

function listTests(block: Block): CircusTest[] {
  return block.children.flatMap((child) => (child.type === "test" ? child : listTests(child)));
}

/** Circus pairs an error with another that holds the stack of the declaration. */
function unwrap(error: unknown): unknown {
  return Array.isArray(error) ? error[0] : error;
}
