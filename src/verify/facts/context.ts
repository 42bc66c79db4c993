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
}

export interface DecidedSubject extends Pick<Decided, "decisions" | "tests" | "gaps"> {
  subject: Subject;
}
