import { changeRepo, SPEC } from "../support/change.ts";
import { DOC, docRepo } from "../support/doc.ts";
import { passingRepo } from "../support/feature.ts";
import { issueRepo } from "../support/issue.ts";
import { TestRepo, tempFolder } from "../support/repo.ts";
import { ID, ticketRepo } from "../support/ticket.ts";
import { waveRepo } from "../support/wave.ts";

/** A small passing project for each gate, with its subject and a source file that may grow. */
export const SUBJECTS = {
  feature: { gate: "feature", subject: "shop/cart", source: "src/cart.js", build: passingRepo },
  publishing: { gate: "feature", subject: "shop/cart", source: "src/cart.js", build: publishingRepo },
  wave: { gate: "wave", subject: "1", source: "src/greet.js", build: waveRepo },
  ticket: { gate: "ticket", subject: ID, source: "src/slug.js", build: ticketRepo },
  issue: { gate: "issue", subject: "DKT-7", source: "src/slug.js", build: issueRepo },
  change: { gate: "change", subject: SPEC, source: "src/slug.js", build: changeRepo },
  doc: { gate: "doc", subject: DOC, source: "src/cart.js", build: docRepo },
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
