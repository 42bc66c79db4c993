export { type AttestOptions, attest } from "./api/attest.ts";
export {
  type Approved,
  type ApproveOptions,
  type AttestedReview,
  type AttestReviewOptions,
  approve,
  attestReview,
} from "./api/attest-review.ts";
export { type Audited, audit } from "./api/audit.ts";
export { type BindOptions, type Bound, bind, type FixedBindings, fixBindings } from "./api/bind.ts";
export { type Logged, log, type Shown, show } from "./api/browse.ts";
export type { CheckedSubject } from "./api/check.ts";
export { type Checked, type CheckOptions, check } from "./api/check.ts";
export type { Refused } from "./api/choose-targets.ts";
export { claims, type ListedClaim, type StartedCriterion } from "./api/claims.ts";
export { type Cleaned, clean } from "./api/clean.ts";
export type { Claimed, Done, Doubt, Review, Step } from "./api/done/answer.ts";
export { type DoneOptions, done } from "./api/done/done.ts";
export { emit } from "./api/emit.ts";
export { type IntegrateOptions, type Integration, integrate } from "./api/integrate.ts";
export { criteria, type ListedCriteria, type ListedCriterion, type ListedTest, tests } from "./api/listings.ts";
export type { CallOptions, ProjectInfo } from "./api/open.ts";
export { type Packed, pack } from "./api/pack.ts";
export type { Drift } from "./api/rebuild.ts";
export { type RebuildOptions, type Rebuilt, rebuild } from "./api/rebuild.ts";
export type { BranchChanges, ChangedVerdict } from "./api/report/branch/changes.ts";
export type { ChangedTest } from "./api/report/branch/tests.ts";
export type { DoneHistory, Moment, ReportedAnswer, ReportedFinding } from "./api/report/done-history.ts";
export type { ReportedCriterion, ReportedSubject } from "./api/report/overview.ts";
export type { ReportFormat } from "./api/report/report.ts";
export { type Reported, type ReportOptions, report } from "./api/report/report.ts";
export type { Shard } from "./api/shards/divide.ts";
export type { KeyOptions } from "./api/sign.ts";
export { type Signed, type SignOptions, sign } from "./api/sign.ts";
export { type SubjectStatus, status } from "./api/status.ts";
export { type Suggested, type Suggestion, suggest } from "./api/suggest.ts";
export type { Category, Totals } from "./api/totals.ts";
export { type UnboundCriterion, unbound } from "./api/unbound.ts";
export { type Planned, plan, type Verified, type VerifyOptions, verify } from "./api/verify.ts";
export { wait } from "./api/wait.ts";
export { Interrupted } from "./base/errors.ts";
export { Refusal } from "./base/public-refusal.ts";
export type { SuiteForecast } from "./execution/reuse/result-cache.ts";
export type { Selection, Skipped } from "./gates/select.ts";
export type { StrictEvent } from "./generated/event.ts";
export type {
  BindingRecord,
  Decision,
  Evidence,
  Finding,
  Outcome,
  Proof,
  Receipt,
  RecordedReview,
  Verdict,
} from "./generated/receipt.ts";
export type { Settings } from "./generated/settings.ts";
export { daemonLogs, daemonStatus, type StartDaemonOptions, startDaemon, stopDaemon } from "./hosts/daemon/control.ts";
export type { DaemonStatus } from "./hosts/daemon/presence.ts";
export { type WatchOptions, watch } from "./hosts/daemon/watch.ts";
export { type HookOptions, hookStart, hookStop } from "./hosts/hooks/hook.ts";
export { hookPush } from "./hosts/hooks/push.ts";
export type { HookOutput } from "./hosts/hooks/reply.ts";
export { type Initialised, type InitOptions, init, removeHooks } from "./hosts/init/init.ts";
export type { Trial } from "./hosts/init/trial.ts";
export { type McpOptions, mcp } from "./hosts/mcp/mcp.ts";
export type { Problem } from "./ledger/audit.ts";
export type { ViewState } from "./ledger/projector.ts";
export type { Damage } from "./ledger/receipt.ts";
export type { ReviewItem, SignedDecision } from "./ledger/signing/approvals.ts";
export type { ChangedFile } from "./repo/git/snapshot.ts";
export type { DeadBinding } from "./specs/bindings/binding.ts";
export type { Failure, TestResult, TestStatus } from "./toolchains/result.ts";
export type { Edit } from "./verify/change/edits.ts";
// The parts of those options and results.
export type { PlannedCriterion } from "./verify/deciding/plan.ts";
export type { Freshness } from "./verify/subject-state.ts";
