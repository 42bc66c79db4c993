import { type CheckedSubject, check } from "../../api/check.ts";
import { suggestCommand } from "../../api/hints.ts";
import { listSome, plural } from "../../base/text.ts";
import { EXIT, type Invocation } from "../command.ts";
import type { Terminal } from "../terminal.ts";

const MOST_LISTED = 5;
const STYLES = { "ok  ": "green", OPEN: "yellow", FAIL: "red" } as const;

export async function run({ words, flags, values, call, terminal }: Invocation): Promise<number> {
  const { since } = values;
  const result = await check({
    ...call,
    subjects: words,
    since,
    strict: flags.strict === true,
    proven: flags.proven === true,
    signed: flags.signed === true,
  });
  const { ok, subjects, message } = result;
  const failing = subjects.filter((subject) => !subject.ok).length;
  const passed =
    subjects.length > 0
      ? `${plural(subjects.length, "subject")} current and passing.`
      : `Nothing since ${since} needs a verdict.`;
  const never = subjects.filter(({ freshness }) => freshness === "never");
  const folded = never.length > MOST_LISTED ? never : [];
  const names = folded.map(({ subject }) => subject);
  const summary = message ?? (ok ? passed : `${failing} of ${plural(subjects.length, "subject")} not shown to pass.`);
  for (const subject of subjects) if (!folded.includes(subject)) terminal.print(lines(terminal, subject).join("\n"));
  if (folded.length > 0) {
    terminal.print(`${terminal.paint("FAIL", "red")}  never verified: ${terminal.paint(listSome(names, 2))}`);
    terminal.print("        run: verdict verify --stale");
  }
  terminal.printText(summary, ok ? "green" : "red");
  terminal.json(result);
  return ok ? EXIT.passed : EXIT.failed;
}

function lines(terminal: Terminal, { gate, subject, ok, problems }: CheckedSubject): string[] {
  const unbound = problems.filter(({ unbound }) => unbound);
  const shown = problems.filter((problem) => unbound.length <= MOST_LISTED || !problem.unbound);
  if (unbound.length > MOST_LISTED) {
    shown.push({
      message: `${unbound.length} criteria have no test, and are open.`,
      rerun: suggestCommand({ gate, subject }),
    });
  }
  const details = shown.flatMap(({ criterion, message, location, rerun }) => [
    criterion ? `${criterion}: ${message}` : message,
    ...(location ? [`  at ${location}`] : []),
    ...(rerun ? [`  run: ${rerun}`] : []),
  ]);
  const word = ok ? "ok  " : unbound.length === problems.length ? "OPEN" : "FAIL";
  const headline = `${terminal.paint(word, STYLES[word])}  ${terminal.paint(`${gate} ${subject}`)}`;
  return [headline, ...details.map((line) => `      ${terminal.paint(line)}`)];
}
