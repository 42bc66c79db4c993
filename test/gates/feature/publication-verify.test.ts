import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { checksFor, featureRepo, passingRepo, verdictsOf } from "../../support/feature.ts";
import { TestRepo, tempFolder } from "../../support/repo.ts";

describe("verdict verify", () => {
  it("commits and pushes its own files, and says so in the event", async () => {
    const [repo, remote] = [passingRepo({ checkout: { setup: "mkdir node_modules" } }), new TestRepo(tempFolder())];
    remote.git("init", "--bare");
    repo.commit("Publish", {
      "specscore.yaml": { publication: { default: { actions: ["stage", "commit", "push"] } } },
    });
    repo.git("remote", "add", "origin", remote.root);
    repo.git("switch", "-c", "topic");
    repo.git("push", "-u", "origin", "topic");
    repo.write({ "notes.txt": "mine" });
    expect((await repo.verdict("verify", "shop/cart")).code).toBe(0);
    expect(repo.events("verify.completed")[0].payload.publication_result).toMatchObject({
      skipped_actions: [],
      commit_sha: remote.git("rev-parse", "topic"),
      push_target: "origin/topic",
    });
    expect(repo.git("status", "--porcelain")).toBe("?? notes.txt");
  });

  it("fails a commit whose fix is only in the working tree, behind a copied link", async () => {
    const settings = {
      ...checksFor({ adds: "grep -q fixed node_modules/own/cart.js" }),
      checkout: { copy: ["node_modules"] },
    };
    const repo = featureRepo({ criteria: ["adds"], settings, files: { ".gitignore": "node_modules\n" } });
    repo.write({ "src/cart.js": "fixed", "node_modules/dep.js": "" });
    fs.symlinkSync(repo.path("src"), repo.path("node_modules/own"));
    expect((await repo.verdict("verify", "shop/cart")).code).toBe(1);
    expect(verdictsOf(repo.receipts()[0])).toEqual({ adds: "fail/check" });
  });
});
