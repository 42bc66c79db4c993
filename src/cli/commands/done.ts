import type { Done } from "../../api/done/answer.ts";
import { done } from "../../api/done/done.ts";
import { detailLines, headline } from "../../api/done/text.ts";
import { parseShard } from "../../api/shards/divide.ts";
import { Refusal } from "../../base/errors.ts";
import { plural } from "../../base/text.ts";
import { EXIT, type Invocation } from "../command.ts";
import { writeOutput } from "../output-file.ts";

export async function run(invocation: Invocation): Promise<number> {
  const { words, flags, values, call, terminal } = invocation;
  const shard = parseShard(values.shard);
  if (shard && (values.summary ?? values.sarif) !== undefined)
    throw new Refusal(
      "USAGE",
      'A shard has no answer to report. Give --summary and --sarif to the "verdict done" that unites them.',
    );
  const answer = await done({
    ...call,
    shard,
    subjects: words,
    since: values.since,
    fresh: flags.fresh === true,
    judge: flags.judge !== false,
    approvedBy: values.approvedBy,
  });
  if (answer.shard) return printShard(invocation, answer, answer.shard);
  const code = answer.next.length > 0 ? EXIT.failed : answer.done ? EXIT.passed : EXIT.blocked;
  const style = answer.done ? "green" : code === EXIT.failed ? "red" : "yellow";
  terminal.print([terminal.paint(headline(answer), style), terminal.paint(detailLines(answer).join("\n"))].join("\n"));
  await writeReports(invocation, answer);
  terminal.json(answer);
  return code;
}

/** A shard cannot tell whether the base fails too, so it exits 1 for any failure. */
function printShard({ terminal }: Invocation, answer: Done, shard: NonNullable<Done["shard"]>): number {
  const { index, count, path, tests, graded, failures } = shard;
  terminal.printText(
    [
      `Shard ${index}/${count} ran ${plural(tests, "test")} and graded ${graded}. Wrote ${path}.`,
      ...failures,
      'This is no answer yet. Copy the file of every shard into one clone, and run "verdict done" there.',
    ].join("\n"),
  );
  terminal.json(answer);
  return failures.length > 0 ? EXIT.failed : EXIT.passed;
}

async function writeReports({ values, call }: Invocation, answer: Done): Promise<void> {
  const formats = (["summary", "sarif"] as const).filter((name) => values[name] !== undefined);
  if (formats.length === 0) return;
  const { reportDone } = await import("../../api/report/done-report.ts");
  const reports = await reportDone(answer, call);
  for (const name of formats) {
    writeOutput(call.cwd, values[name] ?? "", `--${name}`, reports[name]);
  }
}
