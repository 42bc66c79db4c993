import http from "node:http";
import { onTestFinished } from "vitest";

export const TOKEN = "made-up-token";
const IDS = ["author", "maintainer", "admin", "reader", "helper[bot]", "web-flow"];
const PERMISSIONS = { author: "write", maintainer: "write", admin: "admin", reader: "read", "helper[bot]": "write" };

export const user = (login) => ({ login, id: IDS.indexOf(login) + 1, type: login.endsWith("[bot]") ? "Bot" : "User" });

export const review = (login, state, commit_id) => ({
  user: user(login),
  state,
  commit_id,
  submitted_at: "2026-01-02T00:00:00Z",
});

export const commit = (author, committer = author, parents = 1) => ({
  author: user(author),
  committer: user(committer),
  parents: Array(parents).fill({}),
});

/**
 * Pull request 7 of shop/shop, on the loopback and under the path that GitHub Enterprise Server uses. A test edits the
 * state that it returns. `failing` is the end of a path that answers with `status`.
 */
export async function mockGitHub(head, given = {}) {
  const state = { reviews: [], commits: [commit("author")], events: [], failing: undefined, status: 500, ...given };
  const pull = { number: 7, user: user("author"), head: { sha: head }, base: { ref: "main" } };
  const server = http.createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://mock");
    const size = Math.min(Number(searchParams.get("per_page") ?? 30), 100);
    const page = (items) => items.slice((Number(searchParams.get("page") ?? 1) - 1) * size).slice(0, size);
    const body = {
      "pulls/7": { ...pull, commits: state.commits.length, ...state.pull },
      "pulls/7/reviews": page(state.reviews),
      "pulls/7/commits": page(state.commits.slice(0, 250)),
      "issues/7/events": page(state.events),
      ...Object.fromEntries(
        Object.entries(PERMISSIONS).map(([login, permission]) => [`collaborators/${login}/permission`, { permission }]),
      ),
    }[decodeURIComponent(pathname).replace("/api/v3/repos/shop/shop/", "")];
    if (request.headers.authorization !== `Bearer ${TOKEN}`) response.statusCode = 401;
    else if (state.failing && pathname.endsWith(state.failing)) response.statusCode = state.status;
    else if (!body) response.statusCode = 404;
    response.end(JSON.stringify(response.statusCode === 200 ? body : { message: "No." }));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close().closeAllConnections());
  const env = { GITHUB_API_URL: `http://127.0.0.1:${server.address().port}/api/v3`, GITHUB_REPOSITORY: "shop/shop" };
  return { state, env, event: { pull_request: pull } };
}
