import { generateKeyPairSync } from "node:crypto";
import { describe, expect, it } from "vitest";
import { CART, checksFor, featureRepo, featureText, strictEvent } from "../support/feature.ts";
import { tempRepo, until } from "../support/repo.ts";

// What `verify` and the daemon must let through, each beside the look-alike that moves a goal.

const CLAIM = "Build the cart\n\nVerifies: shop/cart#ac:adds";
const GREP = checksFor({ adds: "grep -q cart src/cart.js" });
const EASIER = checksFor({ adds: "true" });
const SUITE = { tests: { runner: "node", run: "node --test" } };
const work = (count) => ({
  "src/cart.mjs": `export function add(items) {\n  return items.length + ${count};\n}\n`,
  "cart.test.mjs": `import assert from "node:assert";
import test from "node:test";
import { add } from "./src/cart.mjs";

// specscore:verifies feature/shop/cart#ac:adds
test("adds", () => assert.equal(add([]), ${count}));
`,
});

/** The outcome, and the kinds of the items that wait for a person. */
async function verify(repo, ...flags) {
  const [{ outcome, review = [] }] = (await repo.verdict("verify", "shop/cart", "--json", ...flags)).json.receipts;
  return [outcome, ...review.map(({ what }) => what)].join(" ");
}

describe("a first day", () => {
  it("may correct a broken check, but not replace one that has passed", async () => {
    const repo = featureRepo({ criteria: ["adds"], settings: checksFor({ adds: "gerp -q cart src/cart.js" }) });
    expect(await verify(repo)).toBe("fail");
    expect(await verify(repo.write({ "verdict.yaml": EASIER }))).toMatch(/^blocked.* settings_changed/);
    expect(await verify(repo.write({ "verdict.yaml": GREP }))).toBe("pass");
    expect(await verify(repo)).toBe("pass");
    repo.commit("Correct the check");
    repo.commit("More work", { "src/cart.js": "export const cart = [1];\n" });
    expect(await verify(repo)).toBe("pass");
    expect(await verify(repo.write({ "verdict.yaml": EASIER }))).toMatch(/^blocked.* settings_changed/);
  });

  it("may bind a check to older work, while new work may not choose its own", async () => {
    const repo = featureRepo({ criteria: ["adds", "totals"], claimed: ["adds"] });
    repo.commit("Adopt verdict", { "verdict.yaml": { version: 1 } });
    repo.commit("Bind a check", { "verdict.yaml": GREP });
    expect(await verify(repo)).toBe("pass");
    repo.commit("Totals\n\nVerifies: shop/cart#ac:totals", {
      "verdict.yaml": { checks: { ...GREP.checks, "shop/cart#ac:totals": "true" } },
    });
    expect(await verify(repo)).toBe("blocked settings_changed");
  });
});

describe("after a pass", () => {
  async function passedRepo() {
    const repo = tempRepo({
      [CART]: featureText(["adds"]),
      "verdict.yaml": SUITE,
      ".gitignore": "receipts\n_verify\n",
    });
    repo.commit(CLAIM, work(1));
    expect(await verify(repo)).toBe("pass");
    return repo;
  }

  it("a spec may gain a criterion and reword it, and proven tests may be run another way", async () => {
    const repo = await passedRepo();
    const spec = featureText(["adds"]);
    const withDraft = (text) => ({ [CART]: spec.replace("## Open", `### AC: totals\n\n${text}\n\n## Open`) });
    repo.commit("Specify totals", withDraft("It sums"));
    expect(await verify(repo)).toBe("pass");
    const tests = { runner: "node", run: "node --test --test-concurrency=1" };
    repo.commit("Refine", { ...withDraft("It sums the prices"), "verdict.yaml": { tests } });
    expect(await verify(repo)).toBe("pass");
    repo.commit("Reword what was built", { [CART]: repo.read(CART).replace("adds holds", "anything goes") });
    expect(await verify(repo)).toBe("blocked criterion_reworded");
  });

  it("other people's commits are not the work, except in CI", async () => {
    const upstream = await passedRepo();
    const repo = upstream.clone().write(upstream.contents("receipts"));
    upstream.git("config", "user.email", "colleague@example.com");
    upstream.commit("Count from two", work(2));
    repo.git("pull", "--quiet");
    expect(await verify(repo.clone().write(repo.contents("receipts")), "--fresh")).toBe("blocked test_changed");
    expect(await verify(repo)).toBe("pass");
    repo.commit("Count from three", work(3));
    expect(await verify(repo)).toBe("blocked test_changed");
  });

  it("a rewritten commit takes the place of the one that passed", async () => {
    const repo = await passedRepo();
    repo.git("commit", "--quiet", "--amend", "-m", `Reworded. ${CLAIM}`);
    repo.commit("Count from two", work(2));
    expect(await verify(repo)).toBe("blocked test_changed");
    repo.git("reset", "--quiet", "--hard", "HEAD^");
    repo.commit("Notes", { "notes.md": "More.\n" });
    expect(await verify(repo)).toBe("pass");
  });
});

it("a signed acceptance restarts the running daemon", async () => {
  const { publicKey, privateKey } = generateKeyPairSync("ed25519");
  const key = tempRepo().write({ "key.pem": privateKey.export({ type: "pkcs8", format: "pem" }) });
  const signers = [publicKey.export({ type: "spki", format: "pem" })];
  const repo = featureRepo({ criteria: ["adds"], settings: { ...GREP, signers } });
  repo.commit("Reword", { [CART]: featureText({ adds: "Anything goes" }) });
  repo.append(strictEvent("implement.completed"));
  await repo.watch();
  expect(repo.receipts().map(({ outcome }) => outcome)).toEqual(["blocked"]);
  expect((await repo.verdict("attest", "review", "--all", "--yes", "--key", key.path("key.pem"))).code).toBe(0);
  await until(() => repo.receipts().length === 2, "the second run");
  expect(repo.receipts()[1]).toMatchObject({ outcome: "pass", approved: [{ by: expect.stringMatching(/^SHA256:/) }] });
});
