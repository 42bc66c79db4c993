import { GATES } from "../gates/list.ts";
import type { GateEntry } from "../verify/gate.ts";
import type { Command } from "./command.ts";

const verify: Command = {
  usage: "verify [...gate-and-subjects]",
  summary: "Verify subjects now, and keep a receipt of each run",
  flags: [
    { usage: "--all", description: "Every eligible subject" },
    { usage: "--stale", description: "Only subjects with no current receipt" },
    { usage: "--shard <i/n>", description: "The i-th of n equal parts of the subjects" },
    { usage: "--dry-run", description: "Show who would decide what; run and write nothing" },
    { usage: "--full", description: "Run whole suites, not only the files that hold bound tests" },
    { usage: "--prove", description: "With --stale, also verify what passed without a proof" },
    { usage: "--no-prove", description: "Do not break the code to show that each passing test can fail" },
    { usage: "--fresh", description: "Reuse no result, proof or judged pass" },
    { usage: "--no-judge", description: "Run checks only" },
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
    flags: [...flags, { usage: "--dry-run", description: "Count the judge calls; run and write nothing" }],
    load: async () => {
      const { run } = await verify.load();
      return { run: (invocation) => run({ ...invocation, words: [name, ...invocation.words] }) };
    },
  };
}

export const COMMANDS: readonly Command[] = [
  {
    usage: "init",
    summary: "Find the workflows, test runner and agents, and write verdict.yaml",
    flags: [
      { usage: "--agents", description: "Also tell coding agents how to use verdict, in AGENTS.md or CLAUDE.md" },
      {
        usage: "--hooks <hosts>",
        description: "Add the hook, MCP server and skill: claude, codex, gemini, copilot, cursor, git",
      },
      { usage: "--remove", description: "Take out what --hooks added for these hosts" },
      { usage: "--judge <kind>", description: "Turn on a judge, which may cost money: claude, codex or opencode" },
      { usage: "--no-trial", description: "Do not try the checkout and the suite" },
    ],
    examples: ["init", "init --hooks claude,git", "init --agents --judge claude"],
    load: () => import("./commands/init.ts"),
  },
  {
    usage: "bind [...criterion-and-tests]",
    summary: "Say which tests decide a criterion, with no edit to them",
    flags: [
      {
        usage: "--suggest",
        description: "Rank tests for the unbound criteria of these subjects; one key each on a terminal",
      },
      { usage: "--remove", description: "Unbind these tests, or all of the criterion's" },
      { usage: "--fix", description: "Follow criteria and tests that have moved, and name dead bindings" },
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
    summary: "Is the work done? Its claims hold, nothing broke, and no goal moved",
    flags: [
      {
        usage: "--since <ref>",
        description: "Where the work began. Default: the merge base, or the last commit that was done",
      },
      { usage: "--fresh", description: "Reuse no result and no proof" },
      { usage: "--no-judge", description: "Do not ask the judge to read the claims" },
      { usage: "--summary <file>", description: "Also write the answer as Markdown, for a pull request" },
      { usage: "--sarif <file>", description: "Also write the answer as SARIF, for code scanning" },
    ],
    examples: ["done", "done docs/spec.md#ac-2", "done --since origin/main --fresh"],
    load: () => import("./commands/done.ts"),
  },
  {
    usage: "hook <start|stop|push>",
    summary: "For an agent's or git's hook: hold back work that is not done",
    flags: [
      { usage: "--deadline <duration>", description: "stop: answer after this long, and go on in the background" },
      { usage: "--host <name>", description: "stop: whose settings name the hook, so that two count as one stop" },
    ],
    examples: ["hook stop --host claude --deadline 5m"],
    load: () => import("./commands/hook.ts"),
  },
  {
    usage: "mcp",
    summary: "Serve done, criteria, status, show, suggest and bind to an agent",
    flags: [{ usage: "--deadline <duration>", description: 'When a long call answers "running". Default: 40s' }],
    examples: ["mcp"],
    load: () => import("./commands/mcp.ts"),
  },
  verify,
  {
    usage: "criteria [...gate-and-subjects]",
    summary: "The criteria, each with its words and its tests; runs nothing",
    examples: ["criteria docs/spec.md", "criteria --json"],
    load: () => import("./commands/criteria.ts"),
  },
  {
    usage: "tests [...words]",
    summary: "The tests whose ids hold these words, each with its criteria; runs nothing",
    examples: ["tests", "tests cart total"],
    load: () => import("./commands/tests.ts"),
  },
  {
    usage: "status [...gate-and-subjects]",
    summary: "The latest verdicts, and whether they still hold",
    flags: [
      { usage: "--unbound", description: "The comment to paste for each criterion that has no test" },
      { usage: "--claims", description: "Every ticked or claimed criterion, and whether it holds" },
    ],
    examples: ["status", "status shop/cart --json", "status --unbound", "status --claims"],
    load: () => import("./commands/status.ts"),
  },
  {
    usage: "check [...gate-and-subjects]",
    summary: "Exit 0 only if every criterion has a current pass; runs nothing",
    flags: [
      { usage: "--since <ref>", description: "Only regressions, and criteria that this branch claims or edits" },
      { usage: "--strict", description: "Accept no judged or carried pass" },
      { usage: "--proven", description: "Accept only passes that verify has proven, or a person's" },
      { usage: "--signed", description: "Accept only what a key listed on the base branch has signed" },
    ],
    examples: ["check", "check --since origin/main --strict"],
    load: () => import("./commands/check.ts"),
  },
  {
    usage: "show [...gate-and-subject]",
    summary: "One run with its evidence",
    flags: [
      { usage: "--id <id>", description: "A receipt's id, from verdict log" },
      { usage: "--full", description: "Print all evidence whole, prompts included" },
    ],
    examples: ["show shop/cart", "show wave 2 --full"],
    load: () => import("./commands/show.ts"),
  },
  {
    usage: "log [...gate-and-subjects]",
    summary: "The history of runs, newest first",
    examples: ["log", "log shop/cart", "log docs/spec.md#ac-2"],
    load: () => import("./commands/log.ts"),
  },
  {
    usage: "watch",
    summary: "The daemon, in the foreground: verify work as it lands",
    flags: [
      { usage: "--once", description: "Catch up, then exit" },
      { usage: "--from-now", description: "Skip the triggers that already wait" },
    ],
    examples: ["watch", "watch --once"],
    load: () => import("./commands/watch.ts"),
  },
  {
    usage: "daemon <start|stop|status|logs>",
    summary: "The daemon, in the background",
    flags: [{ usage: "--from-now", description: "start: skip the triggers that already wait" }],
    examples: ["daemon start", "daemon status", "daemon logs"],
    load: () => import("./commands/daemon.ts"),
  },
  {
    usage: "emit <name> [...gate-and-subject]",
    summary: "Append a valid event, for hooks and scripts",
    examples: ["emit implement.completed shop/cart", "emit wave.completed 2", "emit verify.requested ticket TCK-1-003"],
    load: () => import("./commands/emit.ts"),
  },
  {
    usage: "wait [...gate-and-subject]",
    summary: "Wait for a current receipt, then print and exit as verify does",
    flags: [{ usage: "--timeout <duration>", description: "Such as 90s or 5m. Default: 10m" }],
    examples: ["wait shop/cart --timeout 5m"],
    load: () => import("./commands/wait.ts"),
  },
  {
    usage: "attest [...gate-and-subject-or-criterion]",
    summary: "Record a person's decision as a receipt",
    flags: [
      { usage: "--all", description: "review: show the open review items on a terminal, and accept them" },
      { usage: "--approve", description: "It holds" },
      { usage: "--reject", description: "It does not hold" },
      { usage: "--waive", description: "Set a criterion aside, for the reason in --note" },
      { usage: "--not-testable", description: "No test can decide it, for the reason in --note" },
      { usage: "--note <text>", description: "What you saw" },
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
    summary: "Sign each current receipt",
    flags: [{ usage: "--key <file>", description: "A PEM private key, or an SSH key" }],
    examples: ["sign --key key.pem"],
    load: () => import("./commands/sign.ts"),
  },
  {
    usage: "rebuild",
    summary: "Replay the receipts into their views",
    flags: [
      { usage: "--check", description: "Write nothing; exit 1 on drift" },
      { usage: "--force", description: "Also overwrite text that no receipt knows" },
    ],
    examples: ["rebuild", "rebuild --check"],
    load: () => import("./commands/rebuild.ts"),
  },
  {
    usage: "audit",
    summary: "Check every receipt, evidence file and signature, and the links between them",
    flags: [{ usage: "--since <ref>", description: "Also name receipts removed or replaced since this commit" }],
    examples: ["audit", "audit --since origin/main"],
    load: () => import("./commands/audit.ts"),
  },
  {
    usage: "ledger <pack>",
    summary: "Fold every receipt but each subject's newest into compressed files",
    examples: ["ledger pack"],
    load: () => import("./commands/ledger.ts"),
  },
  {
    usage: "clean",
    summary: "Remove caches, snapshots and checkouts; never the ledger",
    examples: ["clean"],
    load: () => import("./commands/clean.ts"),
  },
  {
    usage: "report [...gate-and-subjects]",
    summary: "The ledger as one page, a pull-request summary, or a file for CI",
    flags: [
      { usage: "--format <format>", description: "markdown (the default), html, junit or sarif" },
      { usage: "--since <ref>", description: "markdown: what this branch changed" },
      { usage: "--output <file>", description: "Write here in place of standard output" },
    ],
    examples: ["report --format html --output verdicts.html", "report --since origin/main --format markdown"],
    load: () => import("./commands/report.ts"),
  },
  ...GATES.filter(({ command }) => command).map(gateCommand),
  {
    usage: "integrate <merge|pr|keep> [spec]",
    summary: "Merge, open a pull request for, or keep a change that was signed off",
    examples: ["integrate merge", "integrate pr"],
    load: () => import("./commands/integrate.ts"),
  },
];
