const MIB = 1024 * 1024;

/** Limits on input, each far above real use. docs/ledger.md lists them. */
export const LIMITS = {
  documentBytes: 4 * MIB,
  documentLines: 100_000,
  settingsBytes: MIB,
  yamlAliases: 100,
  yamlDepth: 100,
  yamlTokens: 100_000,
  eventLineBytes: 4 * MIB,
  triggersPerAnswer: 10_000,
  subjectsPerEvent: 1_000,
  receiptBytes: 64 * MIB,
  untrackedFiles: 5_000,
  untrackedBytes: 200 * MIB,
  criteria: 2_000,
  subjectCharacters: 1_000,
  /** Kept of a command's output: half from the head and half from the tail. */
  outputBytes: MIB,
  daemonLogBytes: MIB,
} as const;
