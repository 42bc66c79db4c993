import { expect, it } from "vitest";
import { findApproval, openRepository } from "../../action/approval.mjs";
import { commit, mockGitHub, review, TOKEN } from "./github.ts";

const HEAD = "a1";
const approves = (login, sha = HEAD) => review(login, "APPROVED", sha);
const objects = (login, sha = HEAD) => review(login, "CHANGES_REQUESTED", sha);
const comments = (login) => review(login, "COMMENTED", HEAD);
const approved = { reviews: [approves("maintainer")] };
const queue = { merge_group: { head_ref: "refs/heads/gh-readonly-queue/main/pr-7-b0", head_sha: "c3" } };
const happened = (event) => (created_at) => ({ ...approved, events: [{ event, created_at }] });
const [retargeted, forcePushed] = ["base_ref_changed", "head_ref_force_pushed"].map(happened);

async function ask({ event, checkedOut = ["merge", "base", HEAD], ...state }) {
  const github = await mockGitHub(HEAD, state);
  return findApproval(openRepository({ ...github.env, GITHUB_TOKEN: TOKEN }), event ?? github.event, checkedOut);
}

it.each([
  ["of the head commit", approved],
  ["when the head itself is checked out", { ...approved, checkedOut: [HEAD, "parent"] }],
  ["followed by a comment", { reviews: [approves("maintainer"), comments("maintainer")] }],
  ["after the same person's objection", { reviews: [objects("maintainer", "a0"), approves("maintainer")] }],
  [
    "beside a reader's or a bot's objection",
    { reviews: [approves("maintainer"), objects("reader"), objects("helper[bot]")] },
  ],
  ["beside a dismissed objection", { reviews: [review("admin", "DISMISSED", HEAD), approves("maintainer")] }],
  ["beside a deleted account's review", { reviews: [{ ...objects("admin"), user: null }, approves("maintainer")] }],
  ["on the third page", { reviews: [...Array(200).fill(comments("reader")), approves("maintainer")] }],
  [
    "by one who only updated the branch",
    { ...approved, commits: [commit("author"), commit("maintainer", "web-flow", 2)] },
  ],
  ["of commits by no known account", { ...approved, commits: [{ author: null, committer: {}, parents: [{}] }] }],
  ["given after a change of base", retargeted("2026-01-01T00:00:00Z")],
  ["given after a force push", forcePushed("2026-01-01T00:00:00Z")],
  ["in a merge queue", { ...approved, event: queue, checkedOut: ["c3", "b0"] }],
])("counts an approval %s", async (_, state) => {
  expect(await ask(state)).toEqual({ by: "maintainer" });
});

it.each([
  ["a comment", { reviews: [comments("maintainer"), review("admin", "PENDING", HEAD)] }, /Nobody/],
  ["the author", { reviews: [approves("author")], commits: [commit("reader")] }, /wrote part/],
  ["a reader", { reviews: [approves("reader")] }, /Nobody/],
  ["a bot", { reviews: [approves("helper[bot]")] }, /Nobody/],
  ["an earlier commit", { reviews: [approves("maintainer", "a0")] }, /earlier commit/],
  ["a dismissed review", { reviews: [approves("maintainer"), review("maintainer", "DISMISSED", HEAD)] }, /Nobody/],
  ["a change of mind", { reviews: [approves("maintainer"), objects("maintainer")] }, /requested changes/],
  ["another's objection", { reviews: [objects("admin", "a0"), approves("maintainer")] }, /`admin` has requested/],
  [
    "an objection on the next page",
    { reviews: [...Array(100).fill(approves("maintainer")), objects("admin")] },
    /requested/,
  ],
  ["a commit's author", { ...approved, commits: [commit("maintainer", "web-flow"), commit("author")] }, /wrote part/],
  ["a commit's committer", { ...approved, commits: [commit("author", "maintainer")] }, /wrote part/],
  ["one who pushed a merge", { ...approved, commits: [commit("maintainer", "maintainer", 2)] }, /wrote part/],
  ["more commits than GitHub lists", { ...approved, commits: Array(251).fill(commit("author")) }, /250 of the 251/],
  ["another base", retargeted("2026-01-03T00:00:00Z"), /another base/],
  ["a commit that GitHub moved it to", forcePushed("2026-01-03T00:00:00Z"), /earlier commit/],
  ["an outdated run", { reviews: [approves("maintainer", "a2")], pull: { head: { sha: "a2" } } }, /newer commit/],
  ["another checkout", { ...approved, checkedOut: ["a2", HEAD] }, /checked out/],
  ["another merge group", { ...approved, event: queue, checkedOut: ["c4", "c3"] }, /checked out/],
  ["a push", { ...approved, event: { before: "a0" } }, /not for a pull request/],
])("counts no approval for %s", async (_, state, why) => {
  expect(await ask(state)).toEqual({ why: expect.stringMatching(why) });
});

it.each(["pulls/7", "reviews", "admin/permission", "commits", "events"])(
  "has no answer when %s fails",
  async (failing) => {
    const reviews = [approves("maintainer"), approves("admin")];
    await expect(ask({ reviews, failing, status: 403 })).rejects.toThrow(/HTTP 403.*pull-requests: read/);
  },
);
