import { GATES } from "../gates/list.ts";
import type { GateEntry } from "../verify/gate.ts";
import type { Command } from "./command.ts";

const verify: Command = {
  usage: "verify [...gate-and-subjects]",
  summary: "Check every criterion of a spec, ticket or other subject, and store a receipt",
  flags: [
    { usage: "--all", description: "Verify every subject that is ready for it" },
    { usage: "--stale", description: "Verify only the subjects that have no current receipt" },
    { usage: "--shard <i/n>", description: "Verify one of n equal parts of the subjects, such as 2/4" },
    { usage: "--dry-run", description: "Show what would run and why, and write nothing" },
    { usage: "--full", description: "Run whole suites, not only the files that hold bound tests" },
    { usage: "--prove", description: "With --stale, also verify what passed without a proof" },
    { usage: "--no-prove", description: "Skip the proof that each passing test can fail" },
    { usage: "--fresh", description: "Reuse no test result, proof or judged pass" },
    { usage: "--no-judge", description: "Run only tests and commands" },
    ...GATES.filter(({ command }) => !command).flatMap(({ name, flags = [] }) =>
      flags.map((flag) => ({ ...flag, description: `${name}: ${flag.description}` })),
    ),
  ],
  examples: [
    "verify shop/cart",
    "verify docs/spec.md",
    "verify docs/spec.md#ac-2",
    "verify wave 2",
    "verify --all --no-judge --shard 1/4",
  ],
  load: () => import("./commands/verify.ts"),
};

/** A gate that is a command of its own is `verify <gate>` under another name. */
function gateCommand({ name, command = name, summary, flags = [] }: GateEntry): Command {
  return {
    usage: command,
    summary,
    flags: [...flags, { usage: "--dry-run", description: "Only count the judge calls" }],
    load: async () => {
      const { run } = await verify.load();
      return { run: (invocation) => run({ ...invocation, words: [name, ...invocation.words] }) };
    },
  };
}

export const COMMANDS: readonly Command[] = [
  {
    usage: "init",
    summary: "Find your specs and test commands, and write verdict.yaml",
    flags: [
      { usage: "--agents", description: "Add instructions for coding agents to AGENTS.md or CLAUDE.md" },
      {
        usage: "--hooks <hosts>",
        description: "Install hooks for any of claude, codex, gemini, copilot, cursor and git",
      },
      { usage: "--remove", description: "Remove what --hooks installed" },
      { usage: "--judge <kind>", description: "Let claude, codex or opencode review the code, which may cost money" },
      { usage: "--no-trial", description: "Skip the trial run of your tests" },
    ],
    examples: ["init", "init --hooks claude,git", "init --agents --judge claude"],
    load: () => import("./commands/init.ts"),
  },
  {
    usage: "bind [...criterion-and-tests]",
    summary: "Link a criterion of a spec to the tests that check it",
    flags: [
      {
        usage: "--suggest",
        description: "Suggest tests for the criteria that have none, in the specs that you name",
      },
      { usage: "--remove", description: "Unlink these tests, or all tests of the criterion" },
      { usage: "--fix", description: "Update the bindings file after renames, moves or a merge conflict" },
    ],
    examples: [
      "bind --suggest docs/spec.md",
      "bind spec.md#ac-1 'test/cart.test.ts::cart > adds one'",
      "bind FR-002 test/cart.test.ts:41",
      "bind --fix",
    ],
    load: () => import("./commands/bind.ts"),
  },
  {
    usage: "done [...criteria-or-subjects]",
    summary: "Check that the work does what it claims, breaks nothing and weakens no test",
    flags: [
      {
        usage: "--since <ref>",
        description: "Where the work began. Default: the merge base, or the last commit that passed",
      },
      { usage: "--fresh", description: "Reuse no test result or proof, and ignore unsigned approvals" },
      { usage: "--no-judge", description: "Do not ask the model that verdict.yaml names as judge" },
      {
        usage: "--approved-by <name>",
        description: "For CI: who approved this commit. The ledger and the hook ignore it",
      },
      { usage: "--shard <i/n>", description: "Run and prove a part of the tests. A later done unites the parts" },
      { usage: "--summary <file>", description: "Also write the answer as Markdown, for a pull request" },
      { usage: "--sarif <file>", description: "Also write the answer as SARIF, for code scanning" },
    ],
    examples: ["done", "done docs/spec.md#ac-2", "done --since origin/main --fresh"],
    load: () => import("./commands/done.ts"),
  },
  {
    usage: "hook <start|stop|push>",
    summary: "Run done from an agent's hook or from git's pre-push hook",
    flags: [
      { usage: "--deadline <duration>", description: "stop: answer after this long, and continue in the background" },
      { usage: "--host <name>", description: "stop: the agent whose settings file holds this hook" },
    ],
    examples: ["hook stop --host claude --deadline 5m"],
    load: () => import("./commands/hook.ts"),
  },
  {
    usage: "mcp",
    summary: "Offer the main commands to a coding agent, as an MCP server",
    flags: [{ usage: "--deadline <duration>", description: 'Answer "running" after this long. Default: 40s' }],
    examples: ["mcp"],
    load: () => import("./commands/mcp.ts"),
  },
  verify,
  {
    usage: "criteria [...gate-and-subjects]",
    summary: "List the criteria of your specs, with their ids and tests",
    examples: ["criteria docs/spec.md", "criteria --json"],
    load: () => import("./commands/criteria.ts"),
  },
  {
    usage: "tests [...words]",
    summary: "List the tests whose names contain these words, without running them",
    examples: ["tests", "tests cart total"],
    load: () => import("./commands/tests.ts"),
  },
  {
    usage: "status [...gate-and-subjects]",
    summary: "Show the latest result of each spec, and whether it is still current",
    flags: [
      { usage: "--unbound", description: "Print a binding comment for each criterion that has no test" },
      { usage: "--claims", description: "List every ticked or claimed criterion, and whether it passes" },
    ],
    examples: ["status", "status shop/cart --json", "status --unbound", "status --claims"],
    load: () => import("./commands/status.ts"),
  },
  {
    usage: "check [...gate-and-subjects]",
    summary: "Exit 0 only if the stored receipts pass every criterion; runs no tests",
    flags: [
      {
        usage: "--since <ref>",
        description: "Require only the criteria that passed there, or that this branch claims or edits",
      },
      { usage: "--strict", description: "Accept no pass by a judge" },
      { usage: "--proven", description: "Accept only proven passes and a person's approvals" },
      { usage: "--signed", description: "Accept only receipts signed by one of the base branch's signers" },
    ],
    examples: ["check", "check --since origin/main --strict"],
    load: () => import("./commands/check.ts"),
  },
  {
    usage: "show [...gate-and-subject]",
    summary: "Show one run in detail, with its test output and proofs",
    flags: [
      { usage: "--id <id>", description: "Show an older run, by its id from verdict log" },
      { usage: "--full", description: "Print all output in full, and the judge's prompts" },
    ],
    examples: ["show shop/cart", "show wave 2 --full"],
    load: () => import("./commands/show.ts"),
  },
  {
    usage: "log [...gate-and-subjects]",
    summary: "List past runs, newest first",
    examples: ["log", "log shop/cart", "log docs/spec.md#ac-2"],
    load: () => import("./commands/log.ts"),
  },
  {
    usage: "watch",
    summary: "Run the daemon in the foreground, to verify each commit and event",
    flags: [
      { usage: "--once", description: "Handle what is waiting, then exit" },
      { usage: "--from-now", description: "Skip the events that are already waiting" },
    ],
    examples: ["watch", "watch --once"],
    load: () => import("./commands/watch.ts"),
  },
  {
    usage: "daemon <start|stop|status|logs>",
    summary: "Run the same daemon in the background",
    flags: [{ usage: "--from-now", description: "start: skip the events that are already waiting" }],
    examples: ["daemon start", "daemon status", "daemon logs"],
    load: () => import("./commands/daemon.ts"),
  },
  {
    usage: "emit <name> [...gate-and-subject]",
    summary: "Send the daemon an event, from a hook or a script",
    examples: ["emit implement.completed shop/cart", "emit wave.completed 2", "emit verify.requested ticket TCK-1-003"],
    load: () => import("./commands/emit.ts"),
  },
  {
    usage: "wait [...gate-and-subject]",
    summary: "Wait for the daemon's verdict, then print it and exit as verify does",
    flags: [{ usage: "--timeout <duration>", description: "Exit 3 after this long, such as 90s. Default: 10m" }],
    examples: ["wait shop/cart --timeout 5m"],
    load: () => import("./commands/wait.ts"),
  },
  {
    usage: "attest [...gate-and-subject-or-criterion]",
    summary: "Record a person's approval or rejection",
    flags: [
      { usage: "--all", description: "review: show the changes that need a person, and accept them" },
      { usage: "--approve", description: "Approve it" },
      { usage: "--reject", description: "Reject it" },
      { usage: "--waive", description: "Set a criterion aside, for the reason in --note" },
      { usage: "--not-testable", description: "Set a criterion aside because no test can check it; needs --note" },
      { usage: "--note <text>", description: "Your reason, or what you observed" },
      { usage: "--key <file>", description: "Sign the decision with this SSH key" },
      { usage: "--yes", description: "Do not ask for confirmation" },
    ],
    examples: [
      "attest review --all",
      "attest 'shop/cart#ac:looks-right' --approve --note 'Seen on staging'",
      "attest wave 2 --approve",
    ],
    load: () => import("./commands/attest.ts"),
  },
  {
    usage: "sign [...gate-and-subjects]",
    summary: "Sign the current receipts with your key",
    flags: [{ usage: "--key <file>", description: "A PEM private key, or an SSH key" }],
    examples: ["sign --key key.pem"],
    load: () => import("./commands/sign.ts"),
  },
  {
    usage: "rebuild",
    summary: "Restore a workflow's report files from the receipts",
    flags: [
      { usage: "--check", description: "Write nothing, and exit 1 if a file differs" },
      { usage: "--force", description: "Also overwrite files that were edited by hand" },
    ],
    examples: ["rebuild", "rebuild --check"],
    load: () => import("./commands/rebuild.ts"),
  },
  {
    usage: "audit",
    summary: "Check that no receipt, evidence file or signature is damaged or missing",
    flags: [{ usage: "--since <ref>", description: "Also name receipts removed or replaced since this commit" }],
    examples: ["audit", "audit --since origin/main"],
    load: () => import("./commands/audit.ts"),
  },
  {
    usage: "ledger <pack>",
    summary: "Compress older receipts into pack files",
    examples: ["ledger pack"],
    load: () => import("./commands/ledger.ts"),
  },
  {
    usage: "clean",
    summary: "Delete caches and checkouts, and keep the receipts",
    examples: ["clean"],
    load: () => import("./commands/clean.ts"),
  },
  {
    usage: "report [...gate-and-subjects]",
    summary: "Write the stored results as Markdown, HTML, JUnit XML or SARIF",
    flags: [
      { usage: "--format <format>", description: "markdown (the default), html, junit or sarif" },
      { usage: "--since <ref>", description: "Report what this branch changed, in Markdown" },
      { usage: "--output <file>", description: "Write to this file instead of standard output" },
    ],
    examples: ["report --format html --output verdicts.html", "report --since origin/main --format markdown"],
    load: () => import("./commands/report.ts"),
  },
  ...GATES.filter(({ command }) => command).map(gateCommand),
  {
    usage: "integrate <merge|pr|keep> [spec]",
    summary: "Merge an approved vibekit change, or open its pull request",
    examples: ["integrate merge", "integrate pr"],
    load: () => import("./commands/integrate.ts"),
  },
];
