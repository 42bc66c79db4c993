import { describe, expect, it } from "vitest";
import { decodeText } from "../../../src/base/text.ts";
import { parseFeature } from "../../../src/gates/feature/parse.ts";
import { parsePlan } from "../../../src/gates/feature/triggers.ts";
import { claimedIds } from "../../../src/repo/git/claims.ts";
import { featureText } from "../../support/feature.ts";

const slugsOf = (text) => parseFeature("cart", text).criteria.map(({ id }) => id.split("#ac:")[1]);

describe("the Feature parser", () => {
  it("reads the header's status and every AC, and nothing in a fence, a comment or the front matter", () => {
    const text = `---
status: Draft
---
# Feature: Cart
> [toolbar](x)
\`\`\`\`markdown
\`\`\`
**Status:** Rejected
### AC: in-a-fence
\`\`\`
\`\`\`\`
**Status:** Stable

## Behaviour
**Status:** Draft
### AC format
<!--
### AC: in-a-comment
-->
## Acceptance Criteria
### AC: adds-item (verifies REQ:add, REQ: total)
\`\`\`
Given a cart
\`\`\`
#### Notes
More.
---
<details>
### AC: drops(verifies REQ:drop)
Prose alone.

---
*This document follows the https://specscore.md/feature-specification*
`;
    const { status, criteria } = parseFeature("cart", text);
    expect(status).toBe("Stable");
    expect(criteria.map(({ id, text: body }) => [id, body])).toEqual([
      ["cart#ac:adds-item", "```\nGiven a cart\n```\n#### Notes\nMore.\n---\n<details>"],
      ["cart#ac:drops", "Prose alone."],
    ]);
  });

  const clean = featureText({ adds: "Then the café opens", totals: "Then it sums" });
  it.each([
    ["a BOM", Buffer.from(`\ufeff${clean}`)],
    ["CRLF", Buffer.from(clean.replaceAll("\n", "\r\n"))],
    ["CR", Buffer.from(clean.replaceAll("\n", "\r"))],
    ["UTF-16", Buffer.from(`\ufeff${clean}`, "utf16le")],
    ["UTF-16 big-endian", Buffer.from(`\ufeff${clean}`, "utf16le").swap16()],
    ["the colon outside the bold", Buffer.from(clean.replace("**Status:**", "**Status**:"))],
    [
      "letter case and stray spaces",
      Buffer.from(clean.replace("**Status:**", " **status:**  ").replaceAll("### AC:", "###  ac : ")),
    ],
    ["trailing spaces", Buffer.from(clean.replaceAll("\n", "  \n"))],
    ["no-break spaces", Buffer.from(clean.replaceAll("### AC: ", "###\u00a0AC:\u00a0"))],
  ])("reads a file with %s as the clean one", (_, bytes) => {
    expect(parseFeature("cart", decodeText(bytes))).toEqual(parseFeature("cart", clean));
  });

  it.each([
    ["a repeated id", featureText(["a", "a"]), /README.md:13: cart#ac:a is already defined at .*:7/],
    ["an unclosed fence", featureText({ a: "```\nx", b: "y" }), /README.md:9: this code fence never closes/],
    ["an unclosed comment", featureText({ a: "<!-- x", b: "y" }), /this comment never closes/],
    ["a heading with no slug", featureText({ a: "x", "": "y" }), /has no usable slug/],
    [
      "a heading of another level",
      featureText({ a: "x\n\n#### AC: b\n\ny" }),
      /:11: this criterion would not be verified/,
    ],
    ["a heading with no space", featureText({ a: "x\n\n###AC: b\n\ny" }), /:11: this criterion would not be verified/],
  ])("refuses %s, which would lose a criterion", (_, text, message) => {
    expect(() => slugsOf(text)).toThrow(message);
  });

  it.each([
    ["## Acceptance Criteria\n\n- **AC-1 (a)** x\n- y\n", '2 bullets under "Acceptance Criteria"'],
    ["## Acceptance Criteria\n\nNot defined yet.\n", '"Not defined yet." under "Acceptance Criteria"'],
    ["## Summary\n", "no Acceptance Criteria section"],
  ])("says what stands in place of ACs", (text, instead) => {
    expect(parseFeature("cart", text)).toMatchObject({ criteria: [], instead });
  });
});

describe("the claim reader", () => {
  it.each([
    ["Verifies: c#ac:a, c#ac:b\nVerifies: c#ac:c.", "a b c"],
    ["Verifies:\n  c#ac:a\n  c#ac:b (partly;\n  see below)\n  (c#ac:c)\n\n  c#ac:x", "a b c"],
    ["Verifies (code portion):\n  c#ac:a\nCo-Authored-By: x c#ac:x", "a"],
    ["Verifies: c#ac:a,\nc#ac:b,\nc#ac:c\nand so c#ac:x", "a b c"],
    ["* one\n\n  Verifies:\n    c#ac:a\n  prose about c#ac:x\n* Verifies: c#ac:b\n- Verifies: `c#AC:c`", "a b c"],
    ["verifies: c#ac:drop-all", "drop-all"],
    ["Verifies: idea:cart", ""],
    [
      "Verifies 3 ACs from c#ac:x\n**Verifies:** c#ac:x\nVerifies:-trailed c#ac:x\nContract: c#ac:x\nCovers AC: c#ac:x",
      "",
    ],
  ])("reads %j", (body, slugs) => {
    expect(claimedIds(`Subject\n\n${body}`)).toEqual(
      slugs
        .split(" ")
        .filter(Boolean)
        .map((slug) => `c#ac:${slug}`),
    );
  });
});

describe("the Plan reader", () => {
  it.each([
    ["**Source Feature:** shop/cart\n**Date:** today", ["shop/cart"]],
    ["**Source:** idea:cart", []],
    ["**Source Feature:** —", []],
    [
      "**Features:**\n  - [x](../../features/a/b/README.md)\n  - [y](https://example.com/o/r/blob/main/spec/features/c/README.md)",
      ["a/b", "c"],
    ],
    ["## Tasks\n\n**Source Feature:** late", []],
  ])("reads %j", (header, slugs) => {
    expect(parsePlan(`# Plan: Cart\n\n${header}\n`, "plan.md")).toEqual(slugs);
  });
});
