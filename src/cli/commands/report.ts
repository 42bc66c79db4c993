import { type ReportFormat, report } from "../../api/report/report.ts";
import { EXIT, type Invocation, textFlag } from "../command.ts";
import { writeOutput } from "../output-file.ts";

export async function run(invocation: Invocation): Promise<number> {
  const { words, call, terminal } = invocation;
  const format = textFlag(invocation, "format")?.toLowerCase() as ReportFormat | undefined;
  const output = textFlag(invocation, "output");
  const { text, ...result } = await report({ ...call, subjects: words, format, since: textFlag(invocation, "since") });
  if (output === undefined || output === "-") {
    terminal.print(text);
    terminal.json({ ...result, text });
  } else {
    writeOutput(call.cwd, output, "--output", text);
    terminal.log(`Wrote ${output}.`);
    terminal.json({ ...result, output });
  }
  return EXIT.passed;
}
