import path from "node:path";
import { CappedOutput } from "../../../base/capped-output.ts";
import { isRecord } from "../../../base/collections.ts";
import { Refusal } from "../../../base/errors.ts";
import { parseJson } from "../../../base/json.ts";
import type { Git } from "../../../repo/git/git.ts";
import type { Workspace } from "../../../repo/git/workspace.ts";

// Every tool reads git objects, never the disk, so none can reach an ignored file or leave the repository.

const RESULT_BYTES = 40_000;
const PAGE_LINES = 400;
const GIT_TIMEOUT_MS = 30_000;

interface Tool {
  description: string;
  /** Each parameter's description. The first is required. */
  parameters: Record<string, string>;
  run: (input: Record<string, string | undefined>, workspace: Workspace) => Promise<string>;
}

const WITHIN = "A file or folder to keep to, from the repository's root.";

const TOOLS: Record<string, Tool> = {
  read_file: {
    description: `Up to ${PAGE_LINES} numbered lines of a file.`,
    parameters: { path: "From the repository's root.", from_line: "The first line to show. Default: 1." },
    async run(input, { snapshot }) {
      const text = await snapshot.read(inside(input.path));
      if (text === undefined) return `There is no file ${input.path} at this commit.`;
      const lines = text.replace(/\n$/, "").split("\n");
      const first = Math.max(1, Number.parseInt(input.from_line ?? "", 10) || 1);
      const page = lines.slice(first - 1, first - 1 + PAGE_LINES).map((line, index) => `${first + index}: ${line}`);
      return capped(`${page.join("\n")}\n[${lines.length} lines in all]`);
    },
  },
  list_files: {
    description: "The paths of all files in a folder and below it.",
    parameters: { path: "The folder, or . for the root." },
    run: (input, { snapshot }) =>
      gitOutput(snapshot.git, ["ls-tree", "-r", "--name-only", snapshot.commit], input.path),
  },
  grep: {
    description: "The lines that match a pattern, as path:line:text.",
    parameters: { pattern: "An extended regular expression.", path: WITHIN },
    async run({ pattern = "", path }, { snapshot }) {
      const grep = ["grep", "-n", "-I", "-E", "--no-textconv", "-e", pattern, snapshot.commit];
      const found = await gitOutput(snapshot.git, grep, path);
      return found.replaceAll(`${snapshot.commit}:`, "");
    },
  },
  git_show: {
    description: "A commit's message and diff.",
    parameters: { commit: "The commit's sha, or HEAD.", path: WITHIN },
    async run({ commit = "", path }, { snapshot, git }) {
      if (!/^([0-9a-f]{4,64}|HEAD)$/.test(commit)) return "Name the commit by its sha.";
      const show = ["show", "--no-ext-diff", "--no-textconv", "--diff-merges=first-parent", "--stat", "--patch"];
      // The checkout's git also reaches claims in other repositories.
      return gitOutput(git, [...show, `${commit === "HEAD" ? snapshot.commit : commit}^{commit}`], path);
    },
  },
  git_log: {
    description: "The latest 50 commits that changed a file or folder.",
    parameters: { path: "The file or folder, or . for all." },
    run: (input, { snapshot }) =>
      gitOutput(snapshot.git, ["log", "-50", "--format=%H %s", snapshot.commit], input.path),
  },
};

export const TOOL_DECLARATIONS = Object.entries(TOOLS).map(([name, { description, parameters }]) => {
  const properties = Object.entries(parameters).map(([key, description]) => [key, { type: "string", description }]);
  const required = Object.keys(parameters).slice(0, 1);
  const schema = { type: "object", properties: Object.fromEntries(properties), required };
  return { type: "function", function: { name, description, parameters: schema } };
});

/** A tool's result. A mistake is explained to the model, which may try again. */
export async function runTool(
  name: string,
  given: unknown,
  workspace: Workspace,
  signal: AbortSignal,
): Promise<string> {
  signal.throwIfAborted();
  const tool = Object.hasOwn(TOOLS, name) ? TOOLS[name] : undefined;
  if (!tool) return `There is no such tool. Use one of: ${Object.keys(TOOLS).join(", ")}.`;
  const input = typeof given === "string" ? parseJson(given || "{}") : given;
  if (!isRecord(input)) return "The arguments must be a JSON object.";
  const scalars = Object.entries(input).filter(([, value]) => typeof value !== "object");
  const strings = scalars.map(([key, value]) => [key, String(value).replaceAll("\0", "").slice(0, 4_000)]);
  try {
    return await tool.run(Object.fromEntries(strings), workspace);
  } catch (error) {
    if (error instanceof Refusal) return error.message;
    throw error;
  }
}

function inside(given = "."): string {
  const relative = path.posix.normalize(given);
  if (!/^(\/|\.\.(\/|$))/.test(relative)) return relative;
  throw new Refusal("OUTSIDE_REPOSITORY", `${given} is outside the repository. Give a path from its root.`);
}

async function gitOutput(git: Git, args: readonly string[], within: string | undefined): Promise<string> {
  const folder = inside(within);
  const output = new CappedOutput(RESULT_BYTES);
  const { exitCode, stderr } = await git.run([...args, "--", ...(folder === "." ? [] : [folder])], {
    env: { GIT_LITERAL_PATHSPECS: "1" },
    onData: (chunk) => output.add(chunk),
    timeoutMs: GIT_TIMEOUT_MS,
  });
  if (exitCode > 1) return `git failed: ${stderr.trim() || "it took too long"}`;
  return output.toString() || "Nothing found.";
}

function capped(text: string): string {
  const output = new CappedOutput(RESULT_BYTES);
  output.add(Buffer.from(text));
  return output.toString();
}
