import { type ReportFormat, report } from "../../api/report/report.ts";
import { EXIT, type Invocation } from "../command.ts";
import { writeOutput } from "../output-file.ts";

export async function run({ words, values, call, terminal }: Invocation): Promise<number> {
  const format = values.format?.toLowerCase() as ReportFormat | undefined;
  const { output, since } = values;
  const { text, ...result } = await report({ ...call, subjects: words, format, since });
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
