import { expect, it } from "vitest";
import { openProject } from "../../../src/api/open.ts";
import { findMentions } from "../../../src/specs/bindings/mentions.ts";
import { tempRepo } from "../../support/repo.ts";

const MENTION = 'export const id = "spec.md#ac-1";\n';

it("finds after each edit, commit and revert what a first search would", async () => {
  const repo = tempRepo({ "src/a.js": MENTION, "src/[b].js": "", "data/c.json": "{}" });
  const files = async () => {
    const { snapshots } = await openProject({ cwd: repo.root });
    return (await findMentions(await snapshots.workingTree())).map(({ file }) => file).sort();
  };
  repo.write({ "src/a.js": "", "src/[b].js": MENTION });
  expect(await files()).toEqual(["src/[b].js"]);
  repo.git("checkout", ".");
  expect(await files()).toEqual(["src/a.js"]);
  repo.commit("Hide one", { "data/c.json": '["spec.md#ac-2"]', ".gitattributes": "*.json binary\n" });
  expect(await files()).toEqual(["data/c.json", "src/a.js"]);
  repo.git("reset", "--quiet", "--hard", "HEAD~");
  repo.git("reflog", "expire", "--expire=now", "--all");
  repo.git("gc", "--quiet", "--prune=now");
  expect(await files()).toEqual(["src/a.js"]);
});
