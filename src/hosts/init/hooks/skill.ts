import { INSTRUCTIONS } from "../instructions.ts";
import type { Part } from "./part.ts";

const MARK = '<!-- Written by "verdict init --hooks". Delete this line to keep your own edits. -->';
const SKILL = `---
name: verdict
description: Claim acceptance criteria, bind tests to them, and check that work is done with verdict. Use when you implement a spec, before you say that work is done, and when a verdict hook stops you.
---
${MARK}

# Verifying your work

${INSTRUCTIONS}
`;

export function skillPart(folder: string): Part {
  return {
    file: `${folder}/verdict/SKILL.md`,
    add: (text, newline) => (text === "" || text.includes(MARK) ? SKILL.replaceAll("\n", newline) : text),
    remove: (text) => (text.includes(MARK) ? "" : text),
  };
}
