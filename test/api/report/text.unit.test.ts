import MarkdownIt from "markdown-it";
import { expect, it, onTestFinished, vi } from "vitest";
import { lineHash } from "../../../src/api/report/sarif/line-hash.ts";
import { doneSummary } from "../../../src/api/report/summary.ts";
import { defuseJson, defuseText } from "../../../src/base/ci-log.ts";

it("leaves no mention, reference, link or tag live in a summary", () => {
  const why = "Ask @octo/team (see #12, GH-3, a/b#4) at https://example.com or www.example.com <b> [x](y) `@tick a|b";
  const answer = {
    ...{ since: "main", changed: 1, totals: { proven: 0, unproven: 0, failing: 1, open: 0 } },
    next: [{ do: "fix_code", criterion: why, text: why, why, at: why, run: why }],
    review: [
      { what: "criterion_reworded", at: why, why, before: `${why}\n\`\`\`\n${why}`, after: why },
      { what: "test_skipped", at: "a", why: "Skipped.", before: why },
    ],
    claims: [{ criterion: "a", text: why, holds: false, proof: { grade: "hollow", summary: why } }],
    ...{ approved: [], doubts: [{ why }] },
  };
  const html = new MarkdownIt({ html: true, linkify: true }).render(doneSummary(answer, []));
  expect(html.replace(/<code.*?<\/code>/gs, "")).not.toMatch(/@|#\d|GH-|example|<b>|<a /);
  expect(html.replace(/<\/?code>/g, "")).toContain(`<td>${why.replace("<b>", "&lt;b&gt;")}</td>`);
});

it("shows the words of a review item, where they differ, and no digest", () => {
  const long = "word ".repeat(200);
  const review = [
    { what: "criterion_reworded", at: "spec.md:3", why: "Reworded.", before: `${long}ten`, after: `${long}nine` },
    { what: "test_notices_nothing", at: "a.test.js:1", why: "Weak.", before: "Adds tax", after: "a sha256:0123" },
    { what: "test_changed", at: "data.json", why: "Changed." },
  ];
  const answer = { since: "main", changed: 1, totals: {}, next: [], review, claims: [], approved: [], doubts: [] };
  const summary = doneSummary(answer, [], new Map([["data.json", `@@ -1 +1 @@\n-${long}1\n+${long}2`]]));
  expect(summary).toMatch(/^- ….* ten\n\+ ….* nine$.*^> Adds tax$.*^-….* 1\n\+….* 2$.*attest review --all --key/ms);
  expect(summary).not.toContain("sha256");
  const huge = new Map([["data.json", `+${long}\n`.repeat(100)]]);
  expect(doneSummary(answer, [], huge)).toMatch(/^\+word word.*^… and \d+ more lines$/ms);
});

it("hashes a line as GitHub's upload step does", () => {
  const hashes = [1, 2, 3, 4].map((line) => lineHash(" a\nb\n  \t\tc\n d", line));
  expect(hashes).toEqual(["271789c17abda88f:1", "54703d4cd895b18:1", "180aee12dab6264:1", "a23a3dc5e078b07b:1"]);
  const repeated = "same\n".repeat(50);
  expect(lineHash(repeated, 2)).toBe(lineHash(repeated, 1).replace(":1", ":2"));
});

it("lets no text be a command of a CI runner, and keeps the value of JSON", () => {
  const text = "a ##[error]b ###[group] ##vso[task.complete]\n  ::add-mask::x\nfile::test";
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv("GITHUB_ACTIONS", undefined).stubEnv("TF_BUILD", undefined);
  expect(defuseText(text)).toBe(text);
  vi.stubEnv("GITHUB_ACTIONS", "true");
  expect(defuseText(text)).toBe("a ## [error]b ### [group] ## vso[task.complete]\n  : :add-mask::x\nfile::test");
  const json = defuseJson(JSON.stringify(text));
  expect([JSON.parse(json), /##(vso)?\[/.test(json)]).toEqual([text, false]);
});
