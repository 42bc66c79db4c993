import path from "node:path";
import { Refusal } from "../../base/errors.ts";
import { didYouMean, listSome, plural, truncate } from "../../base/text.ts";
import type { FeatureDetails } from "../../generated/feature.ts";
import type { Decision, Finding } from "../../generated/receipt.ts";
import type { Project } from "../../repo/project.ts";
import { outcomeOf } from "../../verify/deciding/criterion.ts";
import type { Review } from "../../verify/findings.ts";
import type { Inspected, Prepared, Request, Result, Run, SpecSource } from "../../verify/gate.ts";
import { SETTLE } from "../moved-goals.ts";
import { eligibleFeature, featureAt, listFeatures } from "./catalogue.ts";
import { type Claim, type CodeRepo, claimsInHistory, claimsOn, codeReposOf } from "./claims.ts";
import { indexOf, readIndex } from "./index-file.ts";
import { type FeatureReceipt, featurePath, reportPath, slugOfId, slugOfWord } from "./paths.ts";
import { newestViews, views } from "./report.ts";
import { featuresOfEvent } from "./triggers.ts";

interface PreparedFeature extends Prepared {
  details: FeatureDetails;
  findings: Finding[];
  codeRepos: CodeRepo[];
}

export const featureGate: SpecSource<FeatureDetails, PreparedFeature> = {
  kind: "spec",
  async subjects(_request, words) {
    if (words.length > 0) return words.map(slugOfWord);
    throw new Refusal("USAGE", 'Name a Feature by its slug, as in "verdict verify shop/cart", or give --all.');
  },
  list: listFeatures,
  inspect,
  prepare,
  verify,
  views,
  newestViews,
  staleReason,
  holdForReview,
  criteriaAt: async (snapshot, slug) => (await featureAt(snapshot, slug))?.criteria ?? [],
  restate: (receipt, criteria, project) => conclude(project, receipt.subject, criteria, receipt),

  async detect(project) {
    const listed = await listFeatures(project);
    const eligible = listed.filter(({ skip }) => skip === undefined).length;
    return listed.length > 0 ? `${plural(listed.length, "SpecScore Feature")}, ${eligible} eligible` : undefined;
  },
  async suggest(project) {
    const comment = "With `tests`, a bound test or a check stands in for a missing Verifies: claim.";
    return (await listFeatures(project)).length > 0
      ? { settings: { map_by: ["commits", "tests"] }, comment }
      : undefined;
  },

  triggered: featuresOfEvent,
  claimed: (id) => (/\.md#/i.test(id) ? undefined : slugOfId(id)),
  address: (slug) => ({
    artifact: { type: "feature", id: slug, path: featurePath(slug) },
    payload: { feature_slug: slug },
  }),
  announce: ({ subject, short_revision }) => ({ report_path: reportPath(subject, short_revision) }),
  publish: async (publishing) => (await import("./publication/publish.ts")).publishRun(publishing),
  closing: ({ subject, short_revision }, { settings }) =>
    settings.views === "off"
      ? 'Views are off; "verdict rebuild" writes the report.'
      : `Report: ${reportPath(subject, short_revision)}\nReview the verdicts in its YAML block, or hand it to specstudio:recap.`,
};

async function inspect({ project }: Request, slug: string): Promise<Inspected & { status: string }> {
  const { snapshot, feature } = await eligibleFeature(project, slug);
  const others = await Promise.all((await codeReposOf(project)).map((repo) => repo.snapshot.sourceDigest()));
  return {
    snapshot,
    criteria: feature.criteria,
    status: feature.status ?? "",
    alsoSource: others.length > 0 ? others : undefined,
  };
}

async function prepare(request: Request, slug: string): Promise<PreparedFeature> {
  const { project } = request;
  const { status, ...inspected } = await inspect(request, slug);
  const ids = inspected.criteria.map(({ id }) => id);
  const [claims, branch] = await Promise.all([claimsOn(project, slug, ids), project.repository.branch()]);
  const codeRepos = await codeReposOf(project);
  // A policy or an index that cannot be read is refused now, before anything has run.
  (await import("./publication/policy.ts")).resolvePolicy(project.root);
  if (project.settings.views !== "off") readIndex(project.root, slug);

  const criteria = inspected.criteria.map((criterion) => ({ ...criterion, claims: claims.get(criterion.id) ?? [] }));
  const distinct = new Map(criteria.flatMap((criterion) => criterion.claims).map((claim) => [claim.sha, claim]));
  return {
    ...inspected,
    criteria,
    codeRepos,
    rules: {
      uncitedPasses: true,
      mapBy: project.settings.feature?.map_by ?? ["commits"],
      carry: true,
      carryWhile: inspected.alsoSource,
      context: codeRepos.length > 0 ? describeCodeRepos(codeRepos) : undefined,
    },
    details: { status, claims: [...distinct.values()], branch: branch ?? null },
    findings: unknownClaims(claims, ids),
  };
}

async function verify(run: Run<FeatureDetails>, prepared: PreparedFeature): Promise<Result<FeatureDetails>> {
  const { codeRepos, details } = prepared;
  if (run.judge && details.claims.some(({ repo }) => repo)) {
    const workspace = await run.executor.workspace();
    await workspace.borrow(codeRepos.map(({ repository }) => path.join(repository.commonDir, "objects")));
  }
  const criteria = await run.decide(prepared.criteria);
  const { findings } = prepared;
  const unseen = unrunChecks(run.project, criteria);
  if (run.project.settings.views === "off") return { ...verdictOn(criteria), findings, unseen, details };
  return conclude(run.project, run.subject, criteria, { details, findings, unseen });
}

function unrunChecks({ settings }: Project, criteria: readonly Decision[]): string[] {
  const hint = 'Claim it with "Verifies:", or set feature.map_by to [commits, tests].';
  return criteria
    .filter(({ id, verdict }) => verdict === "unmapped" && settings.checks?.[id] !== undefined)
    .map(({ id }) => `The check for ${id} did not run, because no commit claims it. ${hint}`);
}

/** The index is read last, since another tool may have added to it while the run went on. */
function conclude(
  { root, ledger }: Project,
  slug: string,
  criteria: Decision[],
  { details, findings, unseen }: Pick<FeatureReceipt, "details" | "findings" | "unseen">,
): Result<FeatureDetails> {
  const index = readIndex(root, slug);
  const index_before = index === indexOf(slug, ledger.history<FeatureDetails>("feature", slug)) ? undefined : index;
  return { ...verdictOn(criteria), findings, unseen, details: { ...details, index_before } };
}

function verdictOn(criteria: Decision[]): Omit<Result, "details"> {
  const outcome = outcomeOf(criteria);
  // The workflow exits 0 where nothing is claimed, but that is nothing to call a pass.
  const isUnmapped = criteria.every(({ verdict }) => verdict === "unmapped");
  return { ...outcome, label: isUnmapped ? "unmapped" : outcome.outcome, criteria };
}

/** A commit can claim a criterion without changing any file. */
async function staleReason(project: Project, { subject, criteria }: FeatureReceipt): Promise<string | undefined> {
  const unmapped = criteria.filter(({ verdict, commits }) => verdict === "unmapped" && commits.length === 0);
  if (unmapped.length === 0) return undefined;
  const claims = await claimsInHistory(project, subject);
  const claimed = unmapped.map(({ id }) => id).filter((id) => claims.has(id));
  return claimed.length > 0 ? `claims: ${listSome(claimed)}` : undefined;
}

function unknownClaims(claims: Map<string, Claim[]>, ids: readonly string[]): Finding[] {
  return [...claims]
    .filter(([id]) => !ids.includes(id))
    .map(([id, commits]) => {
      const shas = listSome(commits.map(({ sha }) => sha.slice(0, 7)));
      const name = (full: string): string => full.slice(full.indexOf("#ac:") + 4);
      const summary = `${id} is claimed by ${shas}, but the Feature has no such criterion.${didYouMean(name(id), ids.map(name))}`;
      return { summary, severity: "warning", kind: "unknown-claim", criterion: id };
    });
}

function describeCodeRepos(repos: readonly CodeRepo[]): string {
  const lines = repos.map(
    ({ name, snapshot }) => `- ${name}: now at ${snapshot.commit}; read a file with git show ${snapshot.commit}:<path>`,
  );
  return `Some commits belong to other repositories, whose objects git can read here:\n${lines.join("\n")}`;
}

/** The report has no word for a wait, so what the moved goals bear on is an `error`. One that names no criterion bears on all. */
function holdForReview(result: Result<FeatureDetails>, items: readonly Review[]): Result<FeatureDetails> {
  const ids = new Set(result.criteria.map(({ id }) => id));
  const criteria = result.criteria.map((decision): Decision => {
    const item = items.find(({ criterion = "" }) => criterion === decision.id || !ids.has(criterion));
    if (!item || decision.verdict !== "pass") return decision;
    const justification = truncate(`The work moved its own goal at ${item.at}. ${item.why} ${SETTLE}`, 400);
    return { ...decision, verdict: "error", cause: "undecidable", justification };
  });
  return { ...result, criteria, label: result.outcome === "pass" ? "blocked" : result.label };
}
