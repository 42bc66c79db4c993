import { tempRepo } from "../../support/repo.ts";

/** A spec whose criteria are AC-1, AC-2 and so on. */
export function specText(criteria) {
  return `# Shop\n\n## Acceptance Criteria\n\n${criteria.map((text, index) => `- AC-${index + 1}: ${text}\n`).join("")}`;
}

/**
 * A repository with one criterion for each case. A case is `[name, test body, expected grade]`, and `write` turns the
 * bodies into a test file's text.
 */
export function casesRepo({ cases, file, write, files, settings }) {
  return tempRepo({
    ".gitignore": "node_modules\ndist\n__pycache__\n.pytest_cache\n",
    "spec.md": specText(cases.map(([name]) => name)),
    "verdict.yaml": JSON.stringify({ version: 1, doc: { include: ["spec.md"] }, ...settings }),
    [file]: write(cases.map(([, body], index) => ({ id: `spec.md#ac-${index + 1}`, index, body }))),
    ...files,
  });
}

/** "proven result" or "hollow no-code". */
export function shortGrade({ proof, verdict, justification }) {
  return proof ? `${proof.grade} ${proof.edit?.kind ?? proof.reason}` : `${verdict}: ${justification}`;
}

export async function prove(repo, ...flags) {
  const { code, json, stderr } = await repo.verdict("verify", "spec.md", "--prove", "--json", ...flags);
  if (!json?.receipts[0]) throw new Error(stderr + JSON.stringify(json));
  const { criteria } = json.receipts[0];
  return { code, stderr, criteria, grades: criteria.map(shortGrade) };
}

export function expectedGrades(cases) {
  return cases.map(([name, , grade]) => `${name}: ${grade}`);
}

export function namedGrades(cases, grades) {
  return cases.map(([name], index) => `${name}: ${grades[index]}`);
}
