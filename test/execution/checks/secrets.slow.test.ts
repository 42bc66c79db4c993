import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { checksFor, featureRepo } from "../../support/feature.ts";
import { TestRepo, tempFolder, tempRepo } from "../../support/repo.ts";

// Every secret here is made up, and none looks random, so that only knowing its file can hide it.
const [PASSWORD, TOKEN, ROTATED] = ["plum orchard at dusk", "quiet-harbour-lantern", "amber-meadow-whistle"];
const HEADER = `import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { password, token } from "./vault.mjs";
`;

function vaultRepo(tests, files = {}) {
  const outside = new TestRepo(tempFolder()).write({ "verdict-canary/login": `user = ada\nphrase = ${PASSWORD}\n` });
  const repo = tempRepo({
    ".gitignore": ".env\nlocal\n",
    "verdict.yaml": { reuse: true, tests: { runner: "node", run: "node --test" } },
    "spec.md": `# Vault\n\n## Acceptance criteria\n\n${tests.map((_, at) => `- [x] AC-${at + 1}: It opens.\n`).join("")}`,
    "vault.mjs": `import fs from "node:fs";
export function password() {
  return fs.readFileSync(${JSON.stringify(outside.root)} + "/verdict-" + "canary/login", "utf8").match(/phrase = (.*)/)[1];
}
export function token() {
  process.loadEnvFile();
  return process.env.SERVICE;
}`,
    "vault.test.mjs": HEADER + tests.map((body, at) => `test("spec.md#ac-${at + 1}", (t) => { ${body} });\n`).join(""),
    ...files,
  });
  repo.write({ ".env": `SERVICE=${TOKEN}\n` });
  return { repo, outside };
}

/** All that verdict wrote in the repository and in its git folder. */
function storedText(repo) {
  const names = fs
    .readdirSync(repo.root, { recursive: true })
    .filter((name) => name !== ".env" && !/^local\b/.test(name));
  const files = names.map((name) => path.join(repo.root, name)).filter((file) => fs.lstatSync(file).isFile());
  return files.map((file) => fs.readFileSync(file, "latin1")).join("\n");
}

const ANY_PART = /orchard|at dusk|harbour|lantern|meadow|whistle/;

describe("a secret from an ignored file, or from outside the repository", () => {
  it("is in no proof, neither a new one nor one that is kept while the value changes", async () => {
    const { repo, outside } = vaultRepo([
      `assert.equal(password(), fs.readFileSync(process.env.CANARY_FILE, "utf8").match(/phrase = (.*)/)[1])`,
      `assert.equal(token(), fs.readFileSync(".env", "utf8").trim().slice(8))`,
    ]);
    repo.env = { ...repo.env, CANARY_FILE: outside.path("verdict-canary/login") };
    const first = await repo.verdict("verify", "spec.md", "--prove");
    expect(first.stdout).toContain("2 proven");
    repo.commit("Explain", { "README.md": "# Vault\n" });
    repo.write({ ".env": `SERVICE=${ROTATED}\n` });
    const second = await repo.verdict("verify", "spec.md", "--prove");
    expect(second.stdout).toMatch(/assertion: .*assert\.equal\(token\(\)/);
    expect(first.stdout + second.stdout + storedText(repo)).not.toMatch(ANY_PART);
  });

  it("is taken out of what a failing test prints, whole or in part, and out of the results of one that passes", async () => {
    const { repo } = vaultRepo(
      [
        `assert.equal(password(), "other")`,
        `console.log(token().slice(3)); assert.deepEqual({ at: token() }, { at: token().slice(0, -1) + "x" })`,
        `assert.equal(fs.readFileSync("local/rates", "utf8"), "{}")`,
      ],
      { "named.test.mjs": `${HEADER}test(\`signs in as \${token()}\`, () => {});\n` },
    );
    repo.write({ "local/rates": "{}" });
    const { code, stdout } = await repo.verdict("verify", "spec.md");
    expect([code, stdout]).toEqual([1, expect.stringContaining("[redacted]")]);
    expect(stdout).toContain("It looked for local/rates, which git ignores");
    expect(stdout + storedText(repo)).not.toMatch(ANY_PART);
  });

  it("is taken out of the output of a command, which is not traced", async () => {
    const outside = new TestRepo(tempFolder()).write({ "verdict-canary": PASSWORD });
    const repo = featureRepo({
      settings: checksFor({ adds: "sh show.sh", totals: "echo 'zq-7kf2-m9x4-bb81' | rev; cat .env; false" }),
      files: { ".gitignore": ".env\n", "show.sh": `cat ${outside.path("verdict-canary")}; exit 1` },
    });
    repo.write({ ".env": `SERVICE=${TOKEN}\n` });
    expect((await repo.verdict("verify", "shop/cart")).code).toBe(1);
    expect(storedText(repo)).toContain("SERVICE=[redacted]");
    expect(storedText(repo)).not.toMatch(new RegExp(`${ANY_PART.source}|18bb-4x9m`));
  });
});

it("audit names a stored secret without quoting it, in a pack too", async () => {
  const repo = featureRepo({
    settings: checksFor({ adds: "true", totals: "echo nretnal-ruobrah-teiuq | rev; false" }),
    files: { ".gitignore": ".env\n" },
  });
  await repo.verdict("verify", "shop/cart");
  repo.write({ ".env": "DB_PASSWORD=postgres\nSUBJECT=shop/cart\n" });
  expect((await repo.verdict("audit")).code).toBe(0);
  repo.write({ ".env": `API_TOKEN=${TOKEN}\n` });
  const { code, stdout } = await repo.verdict("audit");
  expect([code, stdout]).toEqual([1, expect.stringMatching(/evidence\S+ holds a secret: API_TOKEN in \.env.*Rotate/s)]);
  expect(stdout).not.toMatch(ANY_PART);
  await repo.verdict("ledger", "pack");
  const { problems } = (await repo.verdict("audit", "--json")).json;
  expect(problems.map((problem) => problem.code)).toEqual(["SECRET", "SECRET"]);
});
