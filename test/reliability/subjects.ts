import { changeRepo } from "../support/change.ts";
import { DOC, docRepo } from "../support/doc.ts";
import { passingRepo } from "../support/feature.ts";
import { issueRepo } from "../support/issue.ts";
import { TestRepo, tempFolder } from "../support/repo.ts";
import { ID, ticketRepo } from "../support/ticket.ts";

/** A small passing project for each gate, with the words that name its subject. */
export const SUBJECTS = {
  feature: { gate: "feature", subject: "shop/cart", build: passingRepo },
  publishing: { gate: "feature", subject: "shop/cart", build: publishingRepo },
  ticket: { gate: "ticket", subject: ID, build: ticketRepo },
  issue: { gate: "issue", subject: "DKT-7", build: issueRepo },
  change: { gate: "change", subject: "docs/specs/2026-03-01-slugs-design.md", build: changeRepo },
  doc: { gate: "doc", subject: DOC, build: docRepo },
};

/** A Feature with a setup step, whose runs are staged, committed and pushed to `repo.remote`. */
function publishingRepo() {
  const repo = passingRepo({ checkout: { setup: "mkdir node_modules && echo made >node_modules/dep.js" } });
  repo.remote = new TestRepo(tempFolder());
  repo.remote.git("init", "--bare");
  repo.commit("Publish", { "specscore.yaml": { publication: { default: { actions: ["stage", "commit", "push"] } } } });
  repo.git("remote", "add", "origin", repo.remote.root);
  repo.git("switch", "-c", "topic");
  repo.git("push", "-u", "origin", "topic");
  return repo;
}
