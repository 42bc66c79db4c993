import { expect, it } from "vitest";
import { readNamedCommands } from "../../src/execution/checks/named-commands.ts";
import { announcement } from "../../src/gates/ticket/announcements.ts";
import { readReply } from "../../src/verify/judges/replies/read.ts";
import { reviewContract } from "../../src/verify/judges/replies/review.ts";

const commandsIn = (text) => readNamedCommands(text).literal.commands.map(({ command }) => command);

it.each([
  ["npm run smoke exits 0", ["npm run smoke"]],
  ["Verify that npm run test:e2e still passes.", ["npm run test:e2e"]],
  ["Slugs are safe and go test ./... succeeds", ["go test ./..."]],
  ["npm test passes and make docs exits 0", ["npm test", "make docs"]],
  ["grep -c oldName src/a.js → 0", ["grep -c oldName src/a.js"]],
  ["Running node scripts/smoke.js must exit 0", ["node scripts/smoke.js"]],
  ["./check.sh exits 0", ["./check.sh"]],
  ["pytest passes", ["pytest"]],
  ["`npm test` exits 0", ["npm test"]],
  ["test runner exits 0", []],
  ["The test run exits 0", []],
  ["The test src/a.test.js passes", []],
  ["find returns the first match", []],
  ["The node process exits 0", []],
  ["A call with --json prints one line", []],
  ["make sure the build passes", []],
])("finds the commands of %j", (text, commands) => expect(commandsIn(text)).toEqual(commands));

it("tells a command that cannot be run from one that is only quoted", () => {
  expect(readNamedCommands("`node cli.js <name>` exits 0").notRun).toEqual(["node cli.js <name>"]);
  expect(readNamedCommands("The README mentions `npm publish`")).toMatchObject({ notRun: [], quoted: ["npm publish"] });
});

const readReview = (prose) => readReply(`${prose}\n\nfindings: []\n`, reviewContract());

it.each([
  "❌ Issues found: the slug keeps its capitals (src/slug.js:1)",
  "## Needs fixes",
  "The change does not handle an empty title.",
  "No issues in the parser, but the tests are missing.",
])("takes no approval from a review that says %j", (prose) =>
  expect(() => readReview(prose)).toThrow(/lists no finding/),
);

it.each(["", "✅ Spec compliant", "I read both files and found no issues.", "I didn't find any problems."])(
  "takes an approval from a review that says %j",
  (prose) => expect(readReview(prose).findings).toEqual([]),
);

it.each([
  ["es", "Etapa 1 superada."],
  ["pt-BR", "Etapa 1 aprovada."],
  ["German", "Stufe 1 bestanden."],
  ["français", "Étape 1 réussie."],
  ["fi", "Stage 1 passed."],
  [undefined, "Stage 1 passed."],
])("announces a stage in %s", (language, text) => expect(announcement(language, "passed")).toBe(text));
