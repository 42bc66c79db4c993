import fs from "node:fs";
import path from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { parseFeature } from "../../../src/gates/feature/parse.ts";
import { claimedIds } from "../../../src/repo/git/claims.ts";
import { featureText, strictEvent } from "../../support/feature.ts";
import { scriptedJudge } from "../../support/judge.ts";
import { hasSamples, SAMPLES, tempRepo, until } from "../../support/repo.ts";

const sample = (file) => path.join(SAMPLES, "specscore", file);
const read = (file) => fs.readFileSync(sample(file), "utf8");

describe.skipIf(!hasSamples)("real SpecScore files", () => {
  let origin;
  let shas;
  let expected;
  let messages;
  beforeAll(() => {
    expected = JSON.parse(read("expected.json"));
    messages = JSON.parse(read("commits.json")).map(({ message }) => message);
    origin = tempRepo();
    const files = fs.readdirSync(sample("repo"), { recursive: true }).filter((file) => /\.(md|yaml)$/.test(file));
    origin.commit("Start", Object.fromEntries(files.map((file) => [file, read(`repo/${file}`)])));
    shas = messages.map((message) => origin.commit(message));
    origin.commit("Settings", { "verdict.yaml": { judge: scriptedJudge().settings }, ".gitignore": ".specscore/\n" });
  });

  it("give every Feature's status, criteria and claims", () => {
    const claims = messages.map(claimedIds);
    const found = Object.keys(expected).map((slug) => {
      const { status, criteria } = parseFeature(slug, read(`repo/spec/features/${slug}/README.md`));
      const commitsOf = (id) => claims.flatMap((ids, index) => (ids.includes(id) ? [index] : []));
      return [slug, { status, acs: criteria.map(({ id }) => ({ slug: id.split("#ac:")[1], commits: commitsOf(id) })) }];
    });
    expect(Object.fromEntries(found)).toEqual(expected);
    const acs = found.flatMap(([, { acs }]) => acs);
    const claimed = acs.filter(({ commits }) => commits.length > 0);
    expect([found.length, acs.length, claimed.length, claimed.flatMap(({ commits }) => commits).length]).toEqual([
      25, 200, 83, 87,
    ]);
  });

  it("give the same through git and the command, for each eligible Feature", async () => {
    const { json } = await origin.verdict("verify", "--all", "--dry-run", "--json");
    const eligible = Object.entries(expected).filter(
      ([, { status, acs }]) => /^(Approved|Implementing|Stable)$/.test(status) && acs.length,
    );
    expect(json.refusals).toEqual([]);
    expect(json.plans.length + json.skipped.length).toBe(25);
    expect(
      Object.fromEntries(
        json.plans.map(({ subject, criteria }) => [subject, criteria.map(({ id, commits }) => [id, commits])]),
      ),
    ).toEqual(
      Object.fromEntries(
        eligible.map(([slug, { acs }]) => [
          slug,
          acs.map((ac) => [`${slug}#ac:${ac.slug}`, ac.commits.map((index) => shas[index])]),
        ]),
      ),
    );
  });

  it("are verified by the daemon on both implement events, amid real log lines, once", async () => {
    const repo = origin.clone();
    repo.write({ "verdict.yaml": { judge: scriptedJudge().settings, feature: { statuses: ["Implemented"] } } });
    for (const log of fs.readdirSync(sample("events"))) repo.append(read(`events/${log}`));
    const daemon = await repo.watch();
    const plan = { id: "cli-event-emit", path: "spec/plans/cli-event-emit.md", revision: shas[45] };
    repo.append(strictEvent("implement.completed", { feature_slug: "cli/idea/relocate" }));
    repo.append(
      strictEvent("implement.batch-completed", { batch: 1, tasks: [1], commit: shas[45], verifies: ["idea:x"] }, plan),
    );
    await until(() => repo.events("verify.completed").length === 2);
    daemon.child.kill("SIGTERM");
    expect((await daemon.done).code).toBe(0);
    expect(daemon.stderr).not.toContain("Warning");

    const before = repo.contents();
    expect(repo.receipts().map(({ subject }) => subject)).toEqual(["cli/idea/relocate", "cli/event/emit"]);
    expect(repo.files("spec").filter((file) => file.includes("_verify"))).toHaveLength(4);
    expect((await repo.verdict("watch", "--once")).code).toBe(0);
    expect(repo.contents()).toEqual(before);
  });

  it.each(["skills/verify", "cli-template-runtime-fetch", "new-artefact-template-gallery"])(
    "keep the rows of the index of %s, through a run and a rebuild in a fresh clone",
    async (slug) => {
      const index = `spec/features/${slug}/_verify/README.md`;
      const original = read(`reports/${slug}/_verify/README.md`);
      const repo = tempRepo({ [`spec/features/${slug}/README.md`]: featureText(["a"]), [index]: original });
      const [{ short_revision: sha }] = (await repo.verdict("verify", slug, "--json")).json.receipts;
      expect(repo.read(index)).toBe(
        original.replace(
          "|\n\n## Open",
          `|\n| [${sha}.md](${sha}.md) | ${sha} | 0 passed, 0 failed, 1 unmapped, 0 errored |\n\n## Open`,
        ),
      );
      repo.commit("Keep it");
      const clone = repo.clone().write({ [path.dirname(index)]: null });
      expect((await clone.verdict("rebuild")).code).toBe(0);
      expect(clone.contents("spec")).toEqual(repo.contents("spec"));
    },
  );
});
