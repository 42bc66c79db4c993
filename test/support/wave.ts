import { tempRepo } from "./repo.ts";

export const STATE = ".wabblespec/state";
export const PLAN = `${STATE}/plans/current-wave-plan.md`;
export const CARD = `${STATE}/plans/task-card.md`;
export const RECEIPTS = `${STATE}/receipts`;

/** A wave that passes while `src/greet.js` says "hello". */
export const GREET = {
  inputs: "[task-card.md (AC1)]",
  outputs: "[src/greet.js]",
  checkpoint: "greet.js says hello",
  verification_command: "`grep hello src/greet.js`",
  verification_mode: "Test",
};
export const GOOD = { "src/greet.js": "console.log('hello');\n" };

/** A plan from each wave's fields. A field that is undefined is left out. */
export function planText(waves, session = "greeting") {
  const entries = waves.map(({ name = "work", ...fields }, index) => {
    const lines = Object.entries(fields).flatMap(([key, value]) => (value === undefined ? [] : `**${key}:** ${value}`));
    return `### Wave ${index + 1}: ${name}\n\n${lines.join("\n")}\n`;
  });
  return `# Wave Plan\n\n${session ? `**session_id:** ${session}\n\n` : ""}## Waves\n\n${entries.join("\n---\n\n")}`;
}

/** A card with a criterion for each Then. */
export function cardText(thens = ["it prints hello"], session = "greeting") {
  const criteria = thens.map(
    (then, index) => `### AC${index + 1} — rule\n\nGiven a user\nWhen it runs\nThen ${then}\n`,
  );
  const header = `**goal:** Greet people.\n**change_class:** ADDITIVE\n${session ? `**session_id:** ${session}\n` : ""}`;
  return `# Task Card\n\n${header}\n## Acceptance Criteria\n\n${criteria.join("\n")}`;
}

/** The executor's receipt for a wave, as a file to write. */
export function executorReceipt(wave = 1, fields = {}, folder = RECEIPTS) {
  const receipt = { receipt_type: "executor", session_id: "greeting", status: "PASS", wave, ...fields };
  return { [`${folder}/wave-${wave}-receipt.json`]: receipt };
}

/** A task whose plan, card and `before` are committed, with `work` uncommitted. By default `verify wave 1` passes. */
export function waveRepo({ wave = {}, waves = [{ ...GREET, ...wave }], thens, settings, before, work = GOOD } = {}) {
  const files = { [PLAN]: planText(waves), [CARD]: cardText(thens), ...(settings && { "verdict.yaml": settings }) };
  return tempRepo({ ...files, ...before }).write(work);
}

/** The verification receipts in a folder, by wave and then oldest first. */
export function waveViews(repo, folder = RECEIPTS) {
  const files = repo.files(folder).filter((file) => /\/verification-wave-\d+-[^/]+\.json$/.test(file));
  return files.map((file) => JSON.parse(repo.read(file)));
}
