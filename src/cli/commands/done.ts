import type { Done } from "../../api/done/answer.ts";
import { done } from "../../api/done/done.ts";
import { detailLines, headline } from "../../api/done/text.ts";
import { EXIT, type Invocation } from "../command.ts";
import { writeOutput } from "../output-file.ts";

export async function run(invocation: Invocation): Promise<number> {
  const { words, flags, values, call, terminal } = invocation;
  const answer = await done({
    ...call,
    subjects: words,
    since: values.since,
    fresh: flags.fresh === true,
    judge: flags.judge !== false,
    approvedBy: values.approvedBy,
  });
  const code = answer.next.length > 0 ? EXIT.failed : answer.done ? EXIT.passed : EXIT.blocked;
  const style = answer.done ? "green" : code === EXIT.failed ? "red" : "yellow";
  terminal.print([terminal.paint(headline(answer), style), terminal.paint(detailLines(answer).join("\n"))].join("\n"));
  await writeReports(invocation, answer);
  terminal.json(answer);
  return code;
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
