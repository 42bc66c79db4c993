import { parse as splitWords } from "shell-quote";
import { describe, expect, it } from "vitest";
import { parseCommandLine, readArguments } from "../../src/cli/arguments.ts";
import { commandName } from "../../src/cli/command.ts";
import { COMMANDS } from "../../src/cli/commands.ts";
import { overview } from "../../src/cli/help.ts";

function parse(...argv) {
  const { command, parsed } = parseCommandLine(argv);
  const { words, flags } = readArguments(command, parsed);
  return [commandName(command), words, flags];
}

describe("arguments", () => {
  it.each([
    [
      ["check", "--strict", "0012345", "--since", "1234e56", "-C", "007", "--", "--force"],
      ["check", ["0012345", "--force"], { strict: true, since: "1234e56", C: "007" }],
    ],
    [
      ["verify", "--dry-run", "issue", "--no-judge", "--command=a=b", "--command", "", "--command=1.0"],
      ["verify", ["issue"], { dryRun: true, judge: false, command: ["a=b", "", "1.0"] }],
    ],
    [
      ["--json", "-Cstatus", "done", "--fresh", "1.10", "0x10", "", "-"],
      ["done", ["1.10", "0x10", "", "-"], { json: true, C: "status", fresh: true }],
    ],
    [
      ["-C", "log", "attest", "--not-testable", "1.10", "--yes", "false", "--note", "old", "--note", "-h is fine"],
      ["attest", ["1.10", "false"], { C: "log", notTestable: true, yes: true, note: "-h is fine" }],
    ],
    [
      ["emit", "--", "-x"],
      ["emit", ["-x"], {}],
    ],
  ])("stay the text that was typed: %j", (argv, expected) => {
    expect(parse(...argv)).toEqual(expected);
  });

  it.each([
    ["check --since", /--since <ref>/],
    ["check --since --strict", /--since <ref>/],
    ["check --since main --since", /--since <ref>/],
    ["check --strict=no", /Unknown option --strict=no. Did you mean "--strict"/],
    ["check --no-strict", /Unknown option --no-strict/],
    ["check --since.x main", /Unknown option --since.x/],
    ["verify --dry-rnu", /Unknown option --dry-rnu. Did you mean "--dry-run"/],
    ["status --since main", /Unknown option --since. See "verdict status --help"/],
    ["rebuild stray", /Usage: verdict rebuild/],
    ["rebuild -- stray", /Usage: verdict rebuild/],
    ["emit", /Usage: verdict emit/],
    ["007", /no command "007"/],
    ["help stauts", /Did you mean "status"/],
  ])("are refused in: %s", (line, message) => {
    expect(() => parse(...line.split(" "))).toThrow(message);
  });

  it.each([["-h"], ["help"], ["help emit", "emit"], ["-h emit", "emit"], ["emit --nonsense --help", "emit"]])(
    "ask for help in: %s",
    (line, name) => {
      const { command, parsed } = parseCommandLine(line.split(" "));
      expect([parsed.options.help, command && commandName(command)]).toEqual([true, name]);
    },
  );
});

describe("the help", () => {
  it("opens with the daily commands and an example of each, and lists every command once", () => {
    const names = overview().match(/(?<=^ {2})[a-z]+/gm);
    const daily = ["init", "bind", "done", "status", "show"];
    expect(names.slice(0, 5)).toEqual(daily);
    expect(names.toSorted()).toEqual(COMMANDS.map(commandName).toSorted());
    const examples = overview().match(/(?<=\$ verdict ).*/g);
    expect(examples.map((example) => parse(...example.split(" "))[0])).toEqual(daily);
  });

  it("gives examples that their command accepts", () => {
    for (const command of COMMANDS) {
      for (const example of command.examples ?? []) {
        const words = splitWords(example.replaceAll("#", "\\#")).filter((word) => typeof word === "string");
        expect(parse(...words)[0]).toBe(commandName(command));
      }
    }
  });
});
