import { tempRepo } from "./repo.ts";

export const SPEC = "docs/specs/2026-03-01-slugs-design.md";
export const PLAN = "docs/plans/2026-03-01-slugs.md";
export const GOAL = "**Slugs exist.** Observable: `grep -c slug src/slug.js` prints at least 1.";

export function specText({ goals = [GOAL], nonGoals = ["A cache."], status = "approved" } = {}) {
  const list = (items) => items.map((item) => `- ${item}`).join("\n") || "N/A: nothing.";
  return `---\ntitle: safe slugs\nstatus: ${status}\n---\n\n# slugs: Design\n\n## Goals\n\n${list(goals)}\n\n## Non-goals\n\n${list(nonGoals)}\n`;
}

/** Its one task has a clause that fails, as a clause that a later task outdated would. */
export function planText({ spec = SPEC, files = ["Create: `src/slug.js`"], box = "x" } = {}) {
  const block = files.map((entry) => `- ${entry}`).join("\n");
  return `# slugs: Implementation Plan\n\n${spec ? `**Spec:** ${spec}` : ""}\n\n### Task 1: Add slugs → verify: \`false\` exits 0\n\n**Files:**\n${block}\n\n- [x] Step 1: Write it\n- [${box}] Step 2: Commit\n`;
}

/** A repository on the branch `slugs`, cut from `main`, for which `verdict verify change` is ready. */
export function changeRepo({ spec, plan, settings = {}, base = {}, files = {} } = {}) {
  const repo = tempRepo({
    "README.md": "# Links\n",
    "verdict.yaml": { tests: { run: "grep -q slug src/slug.js" }, ...settings },
    ...base,
  });
  repo.git("switch", "--quiet", "-c", "slugs");
  repo.commit("Add slugs", {
    [SPEC]: specText(spec),
    [PLAN]: planText(plan),
    "src/slug.js": "export const slug = (tmp) => tmp.toLowerCase();\n",
    ...files,
  });
  return repo;
}

/** Runs the gate, and gives the command's result with the newest receipt. */
export async function verifyChange(repo, ...args) {
  const { code, stdout, stderr } = await repo.verdict("verify", "change", ...args);
  return { code, stdout, stderr, receipt: repo.receipts().at(-1) };
}

/** `severity/kind/route` for each finding. */
export function findingsOf(receipt) {
  return receipt.findings.map(({ severity, kind, route }) => [severity, kind, route].filter(Boolean).join("/"));
}
