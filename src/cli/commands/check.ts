import { type CheckedSubject, check } from "../../api/check.ts";
import { listSome, plural } from "../../base/text.ts";
import { EXIT, type Invocation, textFlag } from "../command.ts";
import { suggestCommand } from "../hints.ts";
import type { Terminal } from "../terminal.ts";

const MOST_LISTED = 5;

export async function run(invocation: Invocation): Promise<number> {
  const { words, flags, call, terminal } = invocation;
  const since = textFlag(invocation, "since");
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
  const names = listSome(
    folded.map(({ subject }) => subject),
    2,
  );
  const rest =
    folded.length > 0
      ? [
          `${terminal.paint("FAIL", "red")}  never verified: ${terminal.paint(names)}`,
          "        run: verdict verify --stale",
        ]
      : [];
  const summary = message ?? (ok ? passed : `${failing} of ${plural(subjects.length, "subject")} not shown to pass.`);
  terminal.print(
    [
      ...subjects.flatMap((subject) => (folded.includes(subject) ? [] : lines(terminal, subject))),
      ...rest,
      terminal.paint(summary, ok ? "green" : "red"),
    ].join("\n"),
  );
  terminal.json(result);
  return ok ? EXIT.passed : EXIT.failed;
}

function lines(terminal: Terminal, { gate, subject, ok, problems }: CheckedSubject): string[] {
  const unbound = problems.filter(({ unbound }) => unbound);
  const shown: CheckedSubject["problems"] =
    unbound.length > MOST_LISTED
      ? [
          ...problems.filter(({ unbound }) => !unbound),
          {
            message: `${unbound.length} criteria have no test, and are open.`,
            rerun: suggestCommand({ gate, subject }),
          },
        ]
      : problems;
  const details = shown.flatMap(({ criterion, message, location, rerun }) => [
    criterion ? `${criterion}: ${message}` : message,
    ...(location ? [`  at ${location}`] : []),
    ...(rerun ? [`  run: ${rerun}`] : []),
  ]);
  const isOnlyOpen = unbound.length === problems.length;
  const [word, style] = ok
    ? (["ok  ", "green"] as const)
    : isOnlyOpen
      ? (["OPEN", "yellow"] as const)
      : (["FAIL", "red"] as const);
  const headline = `${terminal.paint(word, style)}  ${terminal.paint(`${gate} ${subject}`)}`;
  return [headline, ...details.map((line) => `      ${terminal.paint(line)}`)];
}
