import fs from "node:fs";
import path from "node:path";
import type { Environment } from "../../base/environment.ts";
import { ifPresent } from "../../base/files.ts";
import { makeTempFolder } from "../../base/temp.ts";
import { shellQuote } from "../../base/text.ts";

// `set -e -o pipefail` would change what a command means: `! a | grep -q x` can then succeed because grep closed the
// pipe. So the command runs as written, and traps that bash reads from BASH_ENV note each status other than 0.

/** A moment at which the shell held a status other than 0. */
export interface ShellStep {
  /** The command that was about to run; empty when the shell was ending. */
  next: string;
  /** 0 for the shell itself, and more inside `( )` or `$( )`. */
  depth: number;
  /** `$?`. */
  status: number;
  /** The status of each stage of the last pipeline. */
  stages: number[];
  /** Whether the step before had the same statuses, as the stages of one pipeline have. */
  isRepeat: boolean;
  /** The command at which `set -e` would have stopped; empty if it would have gone on. */
  unchecked: string;
  /** The commands before `next`, the latest first. */
  recent: string[];
}

const SEPARATOR = "\x1f";
const FIELDS = 7;
const MOST_STEPS = 5_000;

// Functions and sourced files are passed over: only the status that they return counts. A trap ends in "$_", which
// keeps that variable as the command left it. DEBUG also fires for the other traps' commands, so those first raise
// __verdict_busy inside a redirection that does nothing.
const TRAPS = `
__verdict_count=0 __verdict_depth=0 __verdict_busy=0 __verdict_seen= __verdict_unchecked= __verdict_recent=("")
__verdict_note() {
  local IFS=$'${SEPARATOR}' repeat=
  [[ "$1 $2" != "$__verdict_seen" ]] || repeat=1
  if [[ "$1 $2" == *[1-9]* ]] && ((__verdict_count++ < ${MOST_STEPS} || !\${#3})); then
    printf '%s\\0' "$3" "$BASH_SUBSHELL" "$1" "$2" "$repeat" "$__verdict_unchecked" "\${__verdict_recent[*]}" >>"$__verdict_file"
  fi
  __verdict_seen="$1 $2" __verdict_unchecked= __verdict_recent=("$3" "\${__verdict_recent[@]:0:15}")
}
__verdict_debug() {
  [[ -z \${FUNCNAME[1]-}\${BASH_SOURCE[1]-} && $__verdict_busy == 0 ]] || return 0
  if ((BASH_SUBSHELL != __verdict_depth)); then
    __verdict_depth=$BASH_SUBSHELL
    trap "$__verdict_exit" EXIT
  fi
  __verdict_note "$@"
}
__verdict_error() {
  [[ -n \${FUNCNAME[1]-}\${BASH_SOURCE[1]-} ]] || __verdict_unchecked=$1
  __verdict_busy=0
}
__verdict_exit='{ __verdict_note $? "\${PIPESTATUS[*]}" ""; } 2>&$((__verdict_busy = 2))'
: >"$__verdict_file"
set -E -T
trap "$__verdict_exit" EXIT
trap '{ __verdict_error "$BASH_COMMAND" "$_"; } 2>&$((__verdict_busy = 2))' ERR
trap '__verdict_debug $? "\${PIPESTATUS[*]}" "$BASH_COMMAND" "$_"' DEBUG
`;

/** Calls `run` with an environment that makes bash keep a trace. `steps` is undefined where the shell is not bash. */
export async function traceShell<Result>(
  env: Environment,
  run: (env: Environment, traceFolder: string) => Promise<Result>,
): Promise<{ result: Result; steps: ShellStep[] | undefined }> {
  const folder = makeTempFolder("shell");
  try {
    const startup = path.join(folder, "startup");
    const trace = path.join(folder, "trace");
    const restore = env.BASH_ENV ? `BASH_ENV=${shellQuote(env.BASH_ENV)}; . "$BASH_ENV"` : "unset BASH_ENV";
    fs.writeFileSync(startup, `${restore}\n__verdict_file=${shellQuote(trace)}${TRAPS}`);
    const result = await run({ ...env, BASH_ENV: startup }, folder);
    const text = ifPresent(() => fs.readFileSync(trace, "utf8"));
    return { result, steps: text === undefined ? undefined : parseTrace(text) };
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

function parseTrace(text: string): ShellStep[] {
  const fields = text.split("\0");
  const steps: ShellStep[] = [];
  for (let at = 0; at + FIELDS < fields.length; at += FIELDS) {
    const [next = "", depth, status, stages = "", repeat, unchecked = "", recent = ""] = fields.slice(at, at + FIELDS);
    steps.push({
      next,
      depth: Number(depth),
      status: Number(status),
      stages: (stages.match(/\d+/g) ?? []).map(Number),
      isRepeat: repeat !== "",
      unchecked,
      recent: recent.split(SEPARATOR),
    });
  }
  return steps;
}
