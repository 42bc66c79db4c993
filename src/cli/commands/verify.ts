import { parseShard } from "../../api/shards/divide.ts";
import { describeSkipped } from "../../api/skipped.ts";
import { type Planned, plan, type Verified, type VerifyOptions, verify } from "../../api/verify.ts";
import { groupBy } from "../../base/collections.ts";
import { Refusal } from "../../base/errors.ts";
import { listSome, oneLine, plural } from "../../base/text.ts";
import type { SuiteForecast } from "../../execution/reuse/result-cache.ts";
import { GATES } from "../../gates/list.ts";
import { splitSelection } from "../../gates/select.ts";
import type { GateOptions } from "../../generated/receipt.ts";
import type { Project } from "../../repo/project.ts";
import { exitCodeOf, flagKey, flagName, type Invocation } from "../command.ts";
import { receiptText } from "../receipt-text.ts";
import { table } from "../table.ts";
import type { Terminal } from "../terminal.ts";

export async function run(invocation: Invocation): Promise<number> {
  const { words, flags, values, call, terminal } = invocation;
  const options: VerifyOptions = {
    ...call,
    subjects: words,
    all: flags.all === true,
    stale: flags.stale === true,
    prove: typeof flags.prove === "boolean" ? flags.prove : undefined,
    fresh: flags.fresh === true,
    full: flags.full === true,
    judge: flags.judge !== false,
    shard: parseShard(values.shard),
    options: gateOptions(invocation),
    ask: terminal.isInteractive ? terminal.ask : undefined,
  };
  if (flags.dryRun) {
    const planned = await plan(options);
    terminal.print(planText(terminal, planned));
    return finish(terminal, planned, planned.plans.length);
  }
  let printed = 0;
  const verified = await verify({
    ...options,
    onReceipt: async (receipt, project) =>
      terminal.print(`${printed++ ? "\n" : ""}${await receiptText(terminal, receipt, project as Project)}`),
  });
  if (printed + verified.refusals.length === 0)
    terminal.print(flags.stale ? "Every verdict is current." : "This shard has no subjects.");
  return finish(terminal, verified, printed);
}

function finish(terminal: Terminal, result: Verified | Planned, done: number): number {
  const { skipped, refusals } = result;
  for (const line of describeSkipped(skipped)) terminal.log(`Skipped ${line}`);
  const unbound = refusals.filter(({ code }) => code === "NOTHING_DECIDES");
  const folded = unbound.length > 0 && refusals.length + done > 1 ? unbound : [];
  if (folded.length > 0) {
    const names = folded.map(({ subject }) => subject);
    terminal.log(`Not verified, as no test is bound: ${listSome(names, 2)}. Start with: verdict bind --suggest <spec>`);
  }
  for (const { subject, message } of refusals.filter((refusal) => !folded.includes(refusal))) {
    const isClear = refusals.length + done === 1 || message.includes(subject);
    terminal.error(isClear ? message : `${message} (${subject})`);
  }
  terminal.json(result);
  const outcomes = "receipts" in result ? result.receipts.map(({ outcome }) => outcome) : [];
  return exitCodeOf(outcomes, refusals.length);
}

/** The values of the named gate's own flags. Another gate's flag is refused, not ignored. */
function gateOptions({ words, flags }: Invocation): GateOptions {
  const { entry } = splitSelection({ subjects: words });
  const options: GateOptions = {};
  for (const { name, flags: own = [] } of GATES) {
    for (const flag of own) {
      const value = flags[flagKey(flag)];
      if (value === undefined) continue;
      if (!entry?.flags?.some((candidate) => flagKey(candidate) === flagKey(flag))) {
        throw new Refusal(
          "USAGE",
          `${flagName(flag)} belongs to "verdict verify ${name}". Name that gate, or leave the option out.`,
        );
      }
      options[flagKey(flag)] = value;
    }
  }
  return options;
}

function planText(terminal: Terminal, { plans, judge_calls }: Planned): string {
  const blocks = plans.map(({ gate, subject, criteria, unseen, tests = [] }) => {
    const rows = criteria.map(({ id, by, commits }) => [
      by,
      terminal.paint(id),
      commits.map((sha) => sha.slice(0, 7)).join(" "),
    ]);
    const notes = unseen.map((note) => `  ${terminal.note(note)}`);
    return [
      terminal.paint(`${gate} ${subject}`, "bold"),
      table(rows, "  "),
      ...tests.flatMap((suite) => forecastLines(terminal, suite)),
      ...notes,
    ].join("\n");
  });
  return plans.length === 0
    ? ""
    : [...blocks, `${plural(judge_calls, "judge call")}, before retries. Nothing was run or written.`].join("\n\n");
}

function forecastLines(terminal: Terminal, { suite, run, reused }: SuiteForecast): string[] {
  const byReason = [...groupBy(run, ({ reason }) => reason)].map(
    ([reason, own]) => `would run ${listSome(own.map(({ file }) => file ?? `the suite ${suite}`))}: ${reason}`,
  );
  const lines = [...byReason, ...(reused.length > 0 ? [`would reuse ${listSome(reused)}`] : [])];
  return lines.map((line) => `  ${terminal.paint(oneLine(line))}`);
}
