import fs from "node:fs";
import fc from "fast-check";
import markdownIt from "markdown-it";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { fenced, inlineCode, inlineText, tableCell, yamlString } from "../../src/base/markdown/write.ts";
import { Redactor } from "../../src/base/redact.ts";
import { oneLine, truncate } from "../../src/base/text.ts";
import { verify } from "../../src/index.ts";
import { CART, CART_VIEWS, checksFor, featureRepo, passingRepo } from "../support/feature.ts";
import { scriptedJudge } from "../support/judge.ts";
import { tempFolder } from "../support/repo.ts";
import { markup } from "./markup.ts";

const reader = markdownIt({ html: true });
const blocksOf = (text) => reader.parse(text, {}).map(({ type }) => type);
const inlinesOf = (text) => reader.parse(text, {}).flatMap(({ children }) => (children ?? []).map(({ type }) => type));
const holds = (check) => fc.assert(fc.property(markup, check), { seed: 1, numRuns: 2_000 });
const ESCAPE = "\u001b";

describe("any text", () => {
  it("stays one paragraph, with no tag, image or bold label", () =>
    holds((text) => {
      fc.pre(oneLine(text) !== "");
      expect(blocksOf(inlineText(text))).toEqual(["paragraph_open", "inline", "paragraph_close"]);
      expect(inlinesOf(inlineText(text)).filter((type) => /html|image/.test(type))).toEqual([]);
      expect(inlineText(text)).not.toContain("**");
    }));

  it("stays in its table cell", () =>
    holds((text) => {
      const cells = reader.parse(`| a | b |\n|---|---|\n| ${tableCell(text)} | end |`, {});
      expect(cells.findLast(({ type }) => type === "inline").content).toBe("end");
    }));

  it("stays in its code span, its fence and its YAML scalar", () =>
    holds((text) => {
      fc.pre(oneLine(text) !== "");
      expect(inlinesOf(`a ${inlineCode(text)} b`)).toEqual(["text", "code_inline", "text"]);
      expect(blocksOf(fenced(text))).toEqual(["fence"]);
      expect(parse(`key: ${yamlString(text)}`)).toEqual({ key: oneLine(text) });
    }));
});

describe("a run", () => {
  it("gives markup in criteria, commits and replies no effect on its report or the terminal", async () => {
    const odd = `a | b ${ESCAPE}[2J${ESCAPE}]0;title\u0007 <script>x</script> ![i](http://x/i.png) \`\`\` **Verdict:** pass`;
    const judge = scriptedJudge({ verdict: "fail", justification: `${odd}\n## AC: forged`, evidence: [odd] });
    const repo = featureRepo({ criteria: { adds: `Adds ${odd}` }, settings: { judge: judge.settings } });
    repo.commit(`## ${odd}\n\n\`\`\`\n\nVerifies: shop/cart#ac:adds`);
    const results = [await repo.verdict("verify", "shop/cart"), await repo.verdict("show", "shop/cart")];
    expect(results[0].code).toBe(1);

    const report = repo.read(`${CART_VIEWS}/${repo.git("rev-parse", "--short", "HEAD")}.md`);
    const blocks = reader.parse(report, {});
    expect(report.match(/^(## AC|\*\*Verdict).*/gm)).toEqual(["## AC: adds", "**Verdict:** fail"]);
    expect(blocks.filter(({ type }) => type === "fence").map(({ content }) => parse(content))).toMatchObject([
      { verdicts: [{ verdict: "fail" }] },
    ]);
    expect([...blocksOf(report), ...inlinesOf(report)].filter((type) => /html|image/.test(type))).toEqual([]);
    const shown = results.flatMap(({ stdout, stderr }) => [stdout, stderr]);
    expect([...shown, report, ...Object.values(repo.contents("receipts"))].join()).not.toContain(ESCAPE);
  });

  it.each(["receipts", "receipts/evidence", ".specscore", CART_VIEWS])(
    "writes nothing through a link at %s that leads out of the repository",
    async (link) => {
      const [repo, outside] = [passingRepo(), tempFolder()];
      fs.mkdirSync(repo.path(`${link}/..`), { recursive: true });
      fs.symlinkSync(outside, repo.path(link));
      const { refusals } = await verify({ cwd: repo.root, subjects: ["shop/cart"] });
      expect(refusals).toMatchObject([{ code: "OUTSIDE_REPOSITORY" }]);
      expect(fs.readdirSync(outside)).toEqual([]);
    },
  );

  it("reads no document through a link that leads out of the repository", async () => {
    const [repo, outside] = [passingRepo(), `${tempFolder()}/private.md`];
    fs.writeFileSync(outside, `${repo.read(CART)}\n## Acceptance Criteria\n\n- [ ] \`true\` exits 0\n`);
    repo.write({ [CART]: null });
    for (const link of [CART, "spec.md"]) fs.symlinkSync(outside, repo.path(link));
    repo.commit("Link");
    const { receipts, refusals } = await verify({ cwd: repo.root, subjects: ["shop/cart", "spec.md"] });
    expect([receipts.length, refusals.length]).toEqual([0, 2]);
  });
});

describe("secrets", () => {
  it.each([[{ copy: [".env", ".npmrc"] }], [{ in_place: true }]])(
    "that a check prints stay out, under %j",
    async (checkout) => {
      const secrets = ["from-the-shell-1", "from the file 2", "f3a9c1d27b6e4f80a5c9d1e3", "for-the-registry-4"];
      const print =
        'echo "error: $DEPLOY_TOKEN $PWD $HOME"; printf %s "$DEPLOY_TOKEN" | base64; cat .env .npmrc; false';
      const settings = { ...checksFor({ adds: print }), checkout };
      const repo = featureRepo({ criteria: ["adds"], settings, files: { ".gitignore": ".env\n.npmrc\n" } });
      repo.write({
        ".env": `DB_PASSWORD="${secrets[1]}"\nHOOK=https://example.com/${secrets[2]}\nNODE_ENV=development\n`,
        ".npmrc": `//example.com/:_authToken=${secrets[3]}\n`,
      });
      repo.env.DEPLOY_TOKEN = secrets[0];
      const { code, stdout, stderr } = await repo.verdict("verify", "shop/cart");
      const stored = ["receipts", "spec", ".specscore"].flatMap((folder) => Object.values(repo.contents(folder)));
      const text = [stdout, stderr, ...stored].join();
      const hidden = [...secrets, btoa(secrets[0]), process.env.VERDICT_TEST_SCRATCH];
      expect([code, hidden.filter((secret) => text.includes(secret))]).toEqual([1, []]);
      expect(text).toContain("NODE_ENV=development");
    },
  );

  it("stay out wherever a summary cuts them short, and however long they are", () => {
    const secret = "made-up+secret/0123456789";
    const redactor = new Redactor();
    redactor.addVariables({ apiKey: secret, LONG_SECRET: "ab".repeat(50_000) });
    for (let limit = 14; limit < 40; limit++)
      expect(redactor.text(truncate(`key: ${secret}`, limit))).not.toMatch(/made/);
    expect(redactor.text(`?k=${encodeURIComponent(secret)} made text...`)).toBe("?k=[redacted] made text...");
    expect(redactor.text("ab".repeat(50_000))).toBe("[redacted]");
  });
});
