import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { MalformedReply } from "../../../src/verify/judges/judge.ts";
import { criterionPrompt, reviewPrompt } from "../../../src/verify/judges/prompts.ts";
import { CRITERION_CONTRACT, JUSTIFICATION_PLACEHOLDER } from "../../../src/verify/judges/replies/criterion.ts";
import { readReply } from "../../../src/verify/judges/replies/read.ts";
import { reviewContract } from "../../../src/verify/judges/replies/review.ts";

const criterion = (text) => readReply(text, CRITERION_CONTRACT);
const review = (text, asked) => readReply(text, reviewContract(asked));
const fence = (text, language = "yaml") => `\`\`\`${language}\n${text}\n\`\`\``;
const PASS = "verdict: pass\njustification: It adds.";
const FAIL = "verdict: fail\njustification: It subtracts.\nevidence:\n  - src/a.js:3";
const FAILED = { verdict: "fail", justification: "It subtracts.", evidence: ["src/a.js:3"] };
const indented = (text) => text.replace(/^/gm, "    ");

describe("a criterion reply", () => {
  it.each(
    Object.entries({
      "bare YAML": FAIL,
      "YAML among prose": `I looked: here it is.\n${FAIL}\nNote: ask if you need more: I am here.`,
      "fenced YAML": `Findings below.\n\n${fence(FAIL)}\n\nDone.`,
      "a tilde fence": `~~~\n${FAIL}\n~~~`,
      "indented YAML": `Answer:\n\n${indented(FAIL)}`,
      "a YAML document with CRLF and a BOM": `\ufeff---\n${FAIL}\n...\n`.replaceAll("\n", "\r\n"),
      "keys in another order": "evidence:\n- src/a.js:3\njustification: It subtracts.\nverdict: fail",
      capitals: "Verdict: FAIL\nJustification: It subtracts.\nEvidence: src/a.js:3",
      "a flow list and a comment": "verdict: fail # sadly\njustification: 'It subtracts.'\nevidence: [src/a.js:3]",
      "a folded scalar": "verdict: fail\njustification: >-\n  It\n  subtracts.\nevidence:\n  - src/a.js:3",
      "a wrapped sentence":
        "verdict: fail\njustification: It\n  subtracts.\nevidence:\n  - path: src/a.js\n    line: 3",
      "JSON in a sentence": `My answer is ${JSON.stringify(FAILED)}, sorry.`,
      "fenced JSON with tabs": fence(JSON.stringify(FAILED, null, "\t"), "json"),
      "terminal colours": `\x1b[31m${FAIL}\x1b[0m`,
      "prose, another JSON object, then a fenced fail": `It may pass.\n{"status": "pass", "ok": true}\n${fence(FAIL)}`,
      "a pass nested in another object": `{"example": {"verdict": "pass"}}\n${fence(FAIL)}`,
      "code with open braces": `${fence('const a = { "b": f(() => {', "js")}\n${fence(FAIL)}`,
      "a reasoning model's draft": `<think>\n${PASS}\n</think>\n${FAIL}`,
      "two answers that agree": `verdict: fail\njustification: Draft.\n\n${fence(FAIL)}`,
    }),
  )("is read from %s", (_form, text) => expect(criterion(text)).toEqual(FAILED));

  it.each(
    Object.entries({
      empty: " \n",
      "only prose": "The criterion passes.",
      "unmapped, which only the ledger gives": "verdict: unmapped\njustification: x",
      hedged: "verdict: pass or fail\njustification: x",
      "it needs an unknown kind of evidence": `${PASS}\nneeds: a benchmark`,
      "two passes need different evidence": `${fence(`${PASS}\nneeds: opinion`)}\n${fence(PASS)}`,
      "without a justification": "verdict: pass",
      "two YAML answers that disagree": `${FAIL}\n${PASS}`,
      "two fenced answers that disagree": `${fence(PASS)}\n${fence(JSON.stringify(FAILED), "json")}`,
      "a pass with an indented fail": `${PASS}\n${indented(FAIL)}`,
      "a pass with a nested fail": `${PASS}\ncorrection:\n${indented(FAIL)}`,
      "a pass taken back in prose": `${fence(PASS)}\nWait. **Final verdict:** FAIL`,
      "a repeated JSON key": '{"verdict": "fail", "justification": "x", "verdict": "pass"}',
      "cut off in a fence": `\`\`\`yaml\n${PASS}`,
      "cut off in JSON": '{"verdict": "pass", "justification": "x", "evidence": [',
      "cut off in a quoted sentence": 'verdict: pass\njustification: "It adds, but',
      "cut off in a list": `${PASS}\nevidence: [a.js, b`,
      "a second answer cut off before its verdict": `${fence(PASS)}\njustification: On reflection it`,
      "nested without end": `{"verdict": ${"[".repeat(50_000)}${"]".repeat(50_000)}}`,
      "cut off while thinking": `<think>\n${PASS}`,
      "our own form, half filled in": `verdict: pass\njustification: ${JUSTIFICATION_PLACEHOLDER}`,
      "an echo of the prompt": criterionPrompt({ id: "a#ac:b", text: PASS, claims: [{ sha: "abc", message: PASS }] }),
    }),
  )("is malformed when %s", (_fault, text) => expect(() => criterion(text)).toThrow(MalformedReply));

  it("is malformed when a whole pass is followed by a second answer, cut off anywhere", () => {
    for (const second of [FAIL, fence(FAIL), JSON.stringify(FAILED), JSON.stringify(FAILED, null, 2)]) {
      for (let length = 3; length <= second.length; length++) {
        for (const first of [PASS, fence(PASS)]) {
          const text = `${first}\n\n${second.slice(0, length)}`;
          expect(() => criterion(text), text).toThrow(MalformedReply);
        }
      }
    }
  });

  it.each([
    "add() returns: the sum, see #12 # and more",
    "`add` is right: it sums",
    '"add" is right: it sums',
    "[x] done: all of it",
    "*all* cases & more: 100%",
    'it prints {"verdict": "fail"} on bad input',
  ])("keeps the plain sentence %s whole", (sentence) => {
    expect(criterion(`verdict: pass\njustification: ${sentence}\nevidence: []`).justification).toBe(sentence);
  });

  it("limits the justification to 400 characters, not UTF-16 units", () => {
    expect(criterion(`verdict: pass\njustification: ${"🙂".repeat(400)}`).verdict).toBe("pass");
    expect(() => criterion(`verdict: pass\njustification: a #${"x".repeat(398)}`)).toThrow("401 characters");
  });

  it("keeps shas as written, and needs no evidence", () => {
    const shas = ["0012345", "1234e56", "1".repeat(40)];
    expect(criterion(`${PASS}\nevidence:\n  - ${shas.join("\n  - ")}`).evidence).toEqual(shas);
    expect(criterion(`{"verdict": "pass", "justification": "x", "evidence": [${shas}]}`).evidence).toEqual(shas);
    for (const none of ["", "\nevidence:", "\nevidence: []", "\nevidence: null"]) {
      expect(criterion(PASS + none).evidence).toEqual([]);
    }
  });

  it("reads back what a YAML or JSON library wrote", () => {
    const sentence = fc.string({ minLength: 1, maxLength: 200 }).map((text) => `${text} .`.replace(/ +/g, " ").trim());
    const verdict = fc.constantFrom("pass", "fail", "error");
    const reply = fc.record({ verdict, justification: sentence, evidence: fc.array(sentence, { maxLength: 3 }) });
    const property = fc.property(reply, (value) => {
      expect(criterion(stringify(value))).toEqual(value);
      expect(criterion(fence(JSON.stringify(value)))).toEqual(value);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it("never passes beside a fail, whatever surrounds them", () => {
    const noise = fc.constantFrom("", "Text: here", "```", "---", "- a", '{"a": 1}', "note: x", "# Title", "{", '"');
    const parts = fc.shuffledSubarray([PASS, fence(PASS), FAIL], { minLength: 3 });
    const property = fc.property(parts, fc.array(noise, { minLength: 3, maxLength: 3 }), (answers, between) => {
      const text = answers.map((answer, index) => `${between[index]}\n${answer}`).join("\n");
      expect(() => criterion(text)).toThrow(MalformedReply);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe("a review reply", () => {
  it.each(["verdict: pass", "assessment: No issues found", "status: needs no change", "blocking: false"])(
    "is clean beside %j",
    (line) => expect(review(`${line}\nfindings: []`).findings).toEqual([]),
  );

  it("leaves an objection to the gate that asked for its key", () => {
    expect(review("verdict: REVISE\nfindings: []", ["verdict"]).extra).toEqual({ verdict: "REVISE" });
  });

  it("passes further keys through", () => {
    const text = `findings:
  - summary: Leak: the file stays open # always
    location: src/a.js:3
    confidence: 85
    blocking: true
    fix: |
      close: it
  - {"summary": "Slow", "location": {"file": "b.js", "line": 2}, "confidence": "40%"}
overall: Needs work: some`;
    expect(review(text)).toEqual({
      findings: [
        {
          ...{ summary: "Leak: the file stays open # always", location: "src/a.js:3", confidence: 85 },
          extra: { blocking: true, fix: "close: it\n" },
        },
        { summary: "Slow", location: "b.js:2", confidence: 40, extra: {} },
      ],
      extra: { overall: "Needs work: some" },
    });
    expect(review("Nothing.\nfindings: []").findings).toEqual([]);
  });

  it.each([
    [undefined, 100],
    [null, 100],
    ["", 100],
    ["high", 100],
    [false, 100],
    [[], 100],
    [-5, 100],
    [250, 100],
    [0.9, 90],
    [0, 0],
  ])("takes the confidence %j as %i", (confidence, expected) => {
    expect(review(JSON.stringify({ findings: [{ summary: "x", confidence }] })).findings[0].confidence).toBe(expected);
  });

  it.each([
    "findings:",
    "findings: none",
    "verdict: fail\nfindings: []",
    "findings: []\nassessment: Needs fixes",
    '{"findings": [], "verdict": "BLOCK"}',
    '{"findings": [], "approved": false}',
    `${fence("findings: []")}\n**Final verdict:** not ready`,
    "findings:\n  - location: a.js",
    'findings: []\n{"findings": [{"summary": "x"}]}',
    "findings: []\nOn second thought:\nFindings:\n  - summary: x",
    reviewPrompt({ task: "review", prompt: "Review it." }),
  ])("is malformed, never clean, as %j", (text) => expect(() => review(text)).toThrow(MalformedReply));
});
