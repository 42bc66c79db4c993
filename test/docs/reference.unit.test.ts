import fs from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { ERROR_CODES } from "../../src/base/error-codes.ts";
import { GLOBAL_FLAGS } from "../../src/cli/command.ts";
import { COMMANDS } from "../../src/cli/commands.ts";
import { spellOut } from "../../src/cli/help.ts";
import { PROJECT } from "../support/repo.ts";

// Each reference page is written by hand up to its mark, and made from the definitions after it.
// `npm run docs` runs this file with --update, which renews the pages.

const MARK = "<!-- generated -->";

const read = (file) => fs.readFileSync(path.join(PROJECT, file), "utf8");
const item = (name, text) => `- \`${name}\`: ${text}`;
const section = (title, items) => `## ${title}\n\n${items.join("\n")}`;

function commands() {
  const flagItems = (flags = []) => flags.map(({ usage, description }) => item(usage, `${description}.`));
  return [
    "Every command takes these options:",
    flagItems(GLOBAL_FLAGS).join("\n"),
    ...COMMANDS.flatMap(({ usage, summary, flags }) => [
      `### \`${spellOut(usage)}\``,
      `${summary}.`,
      flagItems(flags).join("\n") || [],
    ]),
  ].flat();
}

function settings() {
  const schema = JSON.parse(read("schemas/settings.schema.json"));
  const { judge, ...general } = schema.properties;
  return [
    section("Keys", keyItems(general)),
    section("Keys of a suite under `tests`", keyItems(schema.definitions.suite.properties)),
    section("Keys under `judge`", keyItems(schema.definitions.judge.properties)),
  ];
}

function keyItems(properties, prefix = "") {
  return Object.entries(properties).flatMap(([key, property]) => {
    const [gateFile] = property.$ref?.split("#") ?? [];
    const value = gateFile ? JSON.parse(read(`schemas/${gateFile}`)).definitions.settings : property;
    if (value.properties) return keyItems(value.properties, `${prefix}${key}.`);
    expect(value.description, `the description of ${prefix}${key}`).toBeTypeOf("string");
    const choices = (value.enum ?? value.items?.enum)?.map((choice) => `\`${choice}\``).join(", ");
    return item(prefix + key, choices ? `${value.description} Values: ${choices}.` : value.description);
  });
}

function errors() {
  return Object.entries(ERROR_CODES).map(([topic, meanings]) =>
    section(
      topic,
      Object.entries(meanings).map(([code, meaning]) => item(code, meaning)),
    ),
  );
}

it.each(Object.entries({ commands, settings, errors }))(
  'docs/%s.md matches the definitions; if not, run "npm run docs"',
  async (name, generate) => {
    const page = `docs/${name}.md`;
    const [introduction] = read(page).split(MARK);
    await expect(`${introduction}${[MARK, ...generate()].join("\n\n")}\n`).toMatchFileSnapshot(
      path.join(PROJECT, page),
    );
  },
);
