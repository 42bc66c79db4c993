import type { Rule } from "../verify/findings.ts";
import { alreadyTrue } from "./already-true.ts";
import { criteriaHold } from "./criteria-hold.ts";
import { doubtfulBase } from "./doubtful-base.ts";
import { editedTests } from "./edited-tests.ts";
import { failedCommands } from "./failed-commands.ts";
import { harnessChanged } from "./harness-changed.ts";
import { hollowTests } from "./hollow-tests.ts";
import { judgeObjects } from "./judge-objects.ts";
import { missingFiles } from "./missing-files.ts";
import { movedGoals } from "./moved-goals.ts";
import { regressions } from "./regressions.ts";
import { standIns } from "./stand-ins.ts";
import { unknownClaims } from "./unknown-claims.ts";
import { untested } from "./untested.ts";
import { writtenForTest } from "./written-for-test.ts";

/** Every rule, in the order in which its findings are listed. */
export const RULES: readonly Rule[] = [
  unknownClaims,
  criteriaHold,
  failedCommands,
  missingFiles,
  regressions,
  hollowTests,
  movedGoals,
  editedTests,
  harnessChanged,
  doubtfulBase,
  alreadyTrue,
  standIns,
  writtenForTest,
  judgeObjects,
  untested,
];
