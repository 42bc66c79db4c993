import { expect, it } from "vitest";
import { changeRepo } from "../../support/change.ts";
import { DOC, docRepo } from "../../support/doc.ts";
import { issueRepo } from "../../support/issue.ts";
import { ID, ticketRepo } from "../../support/ticket.ts";
import { waveRepo } from "../../support/wave.ts";

it.each([
  ["wave", waveRepo, ["1"], "src/greet.js"],
  ["ticket", ticketRepo, [ID], "src/slug.js"],
  ["issue", issueRepo, ["DKT-7"], "src/slug.js"],
  ["change", changeRepo, [], "src/slug.js"],
  ["doc", docRepo, [DOC], "src/cart.js"],
])("reports a pass of the %s gate, and none once its source has changed", async (gate, build, words, source) => {
  const repo = build();
  expect((await repo.verdict("verify", gate, ...words)).code).toBe(0);
  const { json } = await repo.verdict("report", "--format", "html", "--json");
  expect(json.subjects.map((subject) => [subject.gate, subject.state])).toEqual([[gate, "pass"]]);

  const base = repo.commit("Keep the receipts");
  repo.commit("Change the source", { [source]: "// gone\n" });
  const { ok, subjects, branch } = (await repo.verdict("report", "--since", base, "--json")).json;
  expect([ok, subjects[0].state, branch.criteria]).toEqual([false, "stale", []]);
});
