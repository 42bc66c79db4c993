import { sha256 } from "../../src/base/digest.ts";
import { changeRepo, SPEC } from "../support/change.ts";
import { DOC, docRepo } from "../support/doc.ts";
import { passingRepo } from "../support/feature.ts";
import { issueRepo } from "../support/issue.ts";
import { TestRepo, tempFolder } from "../support/repo.ts";
import { ID, judgedRepo, TICKET, ticketRepo } from "../support/ticket.ts";
import { executorReceipt, waveRepo } from "../support/wave.ts";
import { catchUp } from "./promises.ts";

/**
 * A small passing project for each gate, with its subject and a source file that may grow. `trigger` asks
 * the daemon for a run by other means than an event, and gives the id.
 */
export const SUBJECTS = {
  feature: { gate: "feature", subject: "shop/cart", source: "src/cart.js", build: passingRepo },
  publishing: { gate: "feature", subject: "shop/cart", source: "src/cart.js", build: publishingRepo },
  claiming: { gate: "feature", subject: "shop/cart", source: "src/cart.js", build: passingRepo, trigger: commitClaim },
  wave: { gate: "wave", subject: "1", source: "src/greet.js", build: waveRepo },
  landing: { gate: "wave", subject: "1", source: "src/greet.js", build: waveRepo, trigger: landReceipt },
  ticket: { gate: "ticket", subject: ID, source: "src/slug.js", build: ticketRepo },
  review: { gate: "review", subject: "main~1..main", source: "src/slug.js", build: () => judgedRepo().repo },
  challenge: { gate: "challenge", subject: TICKET, source: TICKET, build: () => judgedRepo().repo },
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

async function commitClaim(repo) {
  // A first start takes the commits that it finds as seen.
  if (repo.receiptFiles().length === 0) await catchUp(repo);
  return sha256(`commit ${repo.commit("Claim\n\nVerifies: shop/cart#ac:adds")}`);
}

function landReceipt(repo) {
  const receipt = executorReceipt(1, { commit: repo.git("rev-parse", "HEAD") });
  return sha256(repo.write(receipt).read(Object.keys(receipt)[0]));
}
