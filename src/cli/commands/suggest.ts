import { bind } from "../../api/bind.ts";
import { type Suggestion, suggest } from "../../api/suggest.ts";
import { listSome, oneLine, plural, shellQuote, truncate } from "../../base/text.ts";
import { BINDINGS_FILE } from "../../specs/bindings/file.ts";
import { EXIT, type Invocation } from "../command.ts";
import { withKeys } from "../keys.ts";
import type { Terminal } from "../terminal.ts";

// `verdict bind --suggest`.

const MOST_PRINTED = 2;
const MOST_TEXT_LINES = 8;
const TEXT_WIDTH = 200;
const MOST_NOTES = 1;
const WRITE_ONE = 'Write one, or search with "verdict tests <words>".';
const SKIP = ["return", "enter", "space", "s"];
const QUIT = ["q", "escape"];

export async function run(invocation: Invocation): Promise<number> {
  const { words, call, terminal } = invocation;
  const suggested = await suggest({ ...call, subjects: words });
  terminal.json(suggested);
  if (terminal.isJson) return EXIT.passed;

  const { suggestions, unseen } = suggested;
  for (const note of unseen.slice(0, MOST_NOTES)) terminal.log(`note: ${oneLine(note)}`);
  if (unseen.length > MOST_NOTES)
    terminal.log(`"verdict criteria" has ${plural(unseen.length - MOST_NOTES, "more note")}.`);
  const offered = suggestions.filter(({ tests }) => tests.length > 0);
  if (suggestions.length === 0) terminal.print("Every criterion is bound.");
  else if (offered.length === 0) terminal.print(`No test fits ${countUnbound(suggestions)}. ${WRITE_ONE}`);
  else if (terminal.isInteractive && process.stdout.isTTY) await pick(invocation, offered, suggestions.length);
  else terminal.print(listFirst(terminal, offered));
  const unfit = suggestions.filter(({ tests }) => tests.length === 0).map(({ criterion }) => criterion);
  if (offered.length > 0 && unfit.length > 0)
    terminal.printText(`No test fits the other ${unfit.length}: ${listSome(unfit, 2)}. ${WRITE_ONE}`);
  return EXIT.passed;
}

/** Each choice is saved at once, so that stopping loses none. */
async function pick({ call, terminal }: Invocation, offered: readonly Suggestion[], unbound: number): Promise<void> {
  const chosen = new Map<number, string>();
  await withKeys(call.signal, async (nextKey) => {
    let index = 0;
    for (let suggestion = offered[0]; suggestion; suggestion = offered[index]) {
      const { criterion, gate, tests } = suggestion;
      const earlier = chosen.get(index);
      if (earlier) await bind({ ...call, gate, criterion, tests: [earlier], remove: true });
      chosen.delete(index);
      terminal.print(`\n${index + 1}/${offered.length}  ${describe(terminal, suggestion)}`);
      terminal.printText(`1-${tests.length} bind   enter skip   u undo   q quit`, "dim");

      const known = [...SKIP, ...QUIT, ...tests.map((_, at) => String(at + 1)), ...(index > 0 ? ["u"] : [])];
      let key = await nextKey();
      while (!known.includes(key)) key = await nextKey();
      if (QUIT.includes(key)) return;
      const test = tests[Number(key) - 1];
      if (test) {
        await bind({ ...call, gate, criterion, tests: [test.id] });
        chosen.set(index, test.id);
        terminal.printText(`Bound to ${key}.`, "green");
      }
      index += key === "u" ? -1 : 1;
    }
  });
  const bound = plural(chosen.size, "criterion", "criteria");
  terminal.print(`\nBound ${bound} in ${BINDINGS_FILE}; ${unbound - chosen.size} left.`);
}

function listFirst(terminal: Terminal, offered: readonly Suggestion[]): string {
  const shown = offered.slice(0, MOST_PRINTED);
  const example = `verdict bind ${shellQuote(shown[0]?.criterion ?? "")} ${shellQuote(shown[0]?.tests[0]?.at ?? "")}`;
  const rest = "Add --json for all, or run it in a terminal to pick with one key each.";
  return [
    ...shown.map((suggestion) => `${describe(terminal, suggestion)}\n`),
    ...(offered.length > shown.length
      ? [`That is ${shown.length} of ${offered.length} with a suggestion. ${rest}`]
      : []),
    terminal.paint(`If a test proves its criterion, bind it, as in: ${example}`),
  ].join("\n");
}

function describe(terminal: Terminal, { criterion, text, tests }: Suggestion): string {
  const lines = text.split("\n").map(oneLine).filter(Boolean);
  const shown = lines.length > MOST_TEXT_LINES ? [...lines.slice(0, MOST_TEXT_LINES - 1), "…"] : lines;
  const candidates = tests.map(({ id, at }, index) => {
    const title = oneLine(id.slice(id.indexOf("::") + 2));
    return `  ${terminal.paint(String(index + 1), "bold")} ${terminal.paint(title)}  ${terminal.paint(at, "dim")}`;
  });
  const words = shown.map((line) => `    ${terminal.paint(truncate(line, TEXT_WIDTH))}`);
  return [terminal.paint(criterion, "bold"), ...words, ...candidates].join("\n");
}

function countUnbound(suggestions: readonly Suggestion[]): string {
  return plural(suggestions.length, "unbound criterion", "unbound criteria");
}
