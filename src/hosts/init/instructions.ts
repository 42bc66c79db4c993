import { LEDGER_FOLDER } from "../../ledger/paths.ts";

/** How a coding agent works with verdict: the text of the skill, and of the block in AGENTS.md. */
export const INSTRUCTIONS = `\`verdict\` checks that each acceptance criterion has a passing test that can fail. \`verdict criteria [spec]\` lists the criteria with their ids.

- **Bind** each test to its criterion: \`verdict bind <id> <file:line>\`. \`verdict bind --suggest <spec>\` finds existing tests that fit. A test must call the code and assert what the criterion says.
- **Claim** only what you built. A new binding is a claim. So is a ticked task, and a last line in a commit message: \`Verifies: <id>, <id>\`.
- **Run \`verdict done\`** before you say that the work is done. With \`--json\`, \`next\` lists what to fix: \`do\` is the action, \`at\` the place, \`why\` the cause, and \`run\` a command that shows it.
- Where your workflow asks for a verdict of its own, run \`verdict verify <subject>\`, or \`verdict wait <subject>\` if the daemon is running.
- **Exit codes:** 0 done. 1 fix what \`next\` lists, and run it again. 2 refused: do what the message says. 3 \`review\` needs a person: undo what you were not asked to change, and tell your user the rest.
- **Never run \`verdict attest\`**, \`sign\` or \`integrate\`. They record a person's decision.
- Never edit \`${LEDGER_FOLDER}/\`, and never weaken a criterion, a test, a hook or \`verdict.yaml\` to get a pass. If you cannot finish, say so.`;
