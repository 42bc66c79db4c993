import type { Decided } from "./deciding/decide.ts";
import type { Prepared } from "./gate.ts";
import type { Session } from "./session.ts";
import type { Target } from "./targets.ts";

/** One subject after its checks. */
export interface SubjectRun {
  session: Session;
  target: Target;
  prepared: Prepared;
  decided: Pick<Decided, "decisions" | "tests" | "gaps">;
  fresh: boolean;
  prove: boolean;
}
