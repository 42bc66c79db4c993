import { memoize } from "../../base/collections.ts";
import type { SuiteRun } from "../../execution/checks/suites.ts";
import type { Change } from "../change/change.ts";
import type { Subject } from "../change/subjects.ts";
import type { Decided } from "../deciding/decide.ts";
import type { Session } from "../session.ts";
import type { Claims } from "./facts.ts";

/** What gathering facts starts from. */
export interface FactContext {
  session: Session;
  change: Change;
  claims: Claims;
  decided: readonly DecidedSubject[];
  /** The runs of the work's tests on the work's source. */
  runs: readonly SuiteRun[];
  fresh: boolean;
  prove: boolean;
  /** A failure is known already, so no proof and no judge is started. */
  mustFail?: boolean;
}

export interface DecidedSubject extends Pick<Decided, "decisions" | "tests" | "gaps"> {
  subject: Subject;
}

/** For facts that rest only on the changed files and the test runs. Each subject's review asks for them again. */
export function oncePerChange<R>(read: (context: FactContext) => R): (context: FactContext) => R {
  return memoize(read, ({ change, runs }) => [change.files, ...runs]);
}
