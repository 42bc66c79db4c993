import { parseMarkdown } from "../../src/base/markdown/document.ts";
import { parseYaml } from "../../src/base/yaml.ts";
import { readLiteral } from "../../src/execution/checks/literal.ts";
import { parsePlan as parseChangePlan } from "../../src/gates/change/plan.ts";
import { parseSpec } from "../../src/gates/change/spec.ts";
import { keepOtherRows, renderIndex } from "../../src/gates/feature/index-file.ts";
import { parseFeature } from "../../src/gates/feature/parse.ts";
import { parsePlan as parseFeaturePlan } from "../../src/gates/feature/triggers.ts";
import { parseCriteria } from "../../src/gates/issue/parse.ts";
import { parseRules } from "../../src/gates/ticket/guidance.ts";
import { readTicket } from "../../src/gates/ticket/vault/ticket.ts";
import { parseCard, parseScope } from "../../src/gates/wave/read/card.ts";
import { readReports } from "../../src/gates/wave/read/executor.ts";
import { parsePlan as parseWavePlan } from "../../src/gates/wave/read/plan.ts";
import { EventLines } from "../../src/ledger/event-lines.ts";
import { claimedIds } from "../../src/repo/git/claims.ts";
import { readSpec } from "../../src/specs/read.ts";
import { parseTestFile } from "../../src/toolchains/source/parse.ts";
import { planText as changePlan, specText } from "../support/change.ts";
import { DOC_TEXT } from "../support/doc.ts";
import { featureText } from "../support/feature.ts";
import { docketIssue } from "../support/issue.ts";
import { TestRepo, tempFolder } from "../support/repo.ts";
import { ID, TICKET, ticketText } from "../support/ticket.ts";
import { cardText, GREET, planText as wavePlan } from "../support/wave.ts";

const INDEX = renderIndex("cart", [{ details: {}, short_revision: "abc1234", criteria: [] }]);
const SCENARIOS =
  "### Requirement: Add\n\n#### Scenario: One\n- **WHEN** a\n- **THEN** b\n\n- **FR-001**: It MUST add\n";
const folder = new TestRepo(tempFolder());
const named = (parse) => (text) => parse(text, "file.md");

/** Each reader of other people's text, with a sound input for it. */
export const PARSERS = {
  Markdown: [named(parseMarkdown), `${ticketText()}${INDEX}- [ ] a\n  - b\n\n\`\`\`js\nc\n\`\`\`\n<!-- d -->\n`],
  YAML: [named(parseYaml), "a: &x [1, { b: 'c' }]\nd:\n  - *x\n  - |\n    e\n"],
  Feature: [(text) => parseFeature("cart", text), featureText(["adds", "totals"])],
  "Feature's Plan": [
    named(parseFeaturePlan),
    "# P\n**Source Feature:** a\n**Features:**\n- [b](../features/b/README.md)\n",
  ],
  claims: [claimedIds, "Add\n\nVerifies: a#ac:b, c#ac:d\n  e#ac:f\n"],
  index: [(text) => keepOtherRows(INDEX, text), INDEX],
  "event lines": [
    (text) => new EventLines(0, { needles: ["a.b"], onEvent() {} }).add(Buffer.from(text)),
    '{"name":"a.b","uuid":"c","payload":{"d":[1]}}\n{"event":"a.b"}\n',
  ],
  "wave plan": [named(parseWavePlan), wavePlan([GREET, GREET])],
  "task card": [named(parseCard), cardText()],
  scope: [named(parseScope), "# Scope\n\n## In Scope\n\n- `src/`\n\n## Out of Scope\n\n- `docs/`\n"],
  "executor's receipt": [
    (text) => readReports(folder.write({ "waves/wave-1-receipt.json": text }).root, ["waves"]),
    '{"receipt_type":"executor","status":"PASS","wave":1}',
  ],
  ticket: [(text) => readTicket(folder.write({ [TICKET]: text }).root, ID), ticketText()],
  "reviewer's rules": [parseRules, "# Rules\n\n## Learned\n\n- **One**: do this\n"],
  issue: [(text) => parseCriteria(text, "DKT-7", "tasks"), docketIssue().description],
  "change's spec": [named(parseSpec), specText()],
  "change's plan": [named(parseChangePlan), changePlan()],
  document: [(text) => readSpec("file.md", text), `${DOC_TEXT}\n${SCENARIOS}`],
  "literal command": [(text) => readLiteral(text), "`grep -c a b` prints at least 1 and exits 0"],
  "test file": [
    (text) => parseTestFile("a.test.js", text),
    '// specscore:verifies a#ac:b\ndescribe("c", () => { it(`d`, () => /e/); });\n',
  ],
};
