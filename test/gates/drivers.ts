import * as change from "../support/change.ts";
import { CART, featureText } from "../support/feature.ts";
import { docketIssue } from "../support/issue.ts";
import * as ticket from "../support/ticket.ts";
import * as wave from "../support/wave.ts";

export interface Driver {
  /** The files that state these criteria. The work is `src/slug.js`, on a branch cut from main. */
  files(criteria: string[]): Record<string, unknown>;
  subject: string;
  /** The gate's own flags. */
  options?: Record<string, string>;
  /** The id of the criterion at a position, counted from 1. */
  id(position: number): string;
  /** The message of the commit that holds the work. */
  message?: string;
  /** Whether it asks the judge for reviews, besides criteria. */
  reviews?: boolean;
  /** The rules that do not apply to it, each with the reason. */
  lacks?: Record<string, string>;
}

const NO_CRITERIA = "it reviews a document, and has no criteria";
const listed = (criteria) => criteria.map((text, index) => `- [ ] AC-${index + 1}: ${text}\n`).join("");
const documentText = (criteria) => `# Slugs\n\n## Acceptance Criteria\n\n${listed(criteria)}`;

/** How to state criteria to each gate. A new gate needs an entry here, and then gets every rule. */
export const DRIVERS: Record<string, Driver> = {
  feature: {
    files: (criteria) => ({
      [CART]: featureText(Object.fromEntries(criteria.map((text, index) => [`rule-${index + 1}`, text]))),
    }),
    subject: "shop/cart",
    id: (position) => `shop/cart#ac:rule-${position}`,
    message: "Add slugs\n\nVerifies: shop/cart#ac:rule-1, shop/cart#ac:rule-2",
    lacks: { "an empty citation": "its workflow allows a pass with no evidence" },
  },
  doc: {
    files: (criteria) => ({ "docs/slugs.md": documentText(criteria) }),
    subject: "docs/slugs.md",
    id: (position) => `docs/slugs.md#ac-${position}`,
  },
  issue: {
    files: (criteria) => ({ ".docket/issues.json": [docketIssue({ criteria })], ".docket/calls.log": "" }),
    subject: "DKT-7",
    id: (position) => `DKT-7#ac:${position}`,
    message: "Add slugs (DKT-7)",
    reviews: true,
  },
  change: {
    files: (goals) => ({
      [change.SPEC]: change.specText({ goals }),
      [change.PLAN]: change.planText(),
    }),
    subject: change.SPEC,
    id: (position) => `${change.SPEC}#goal:${position}`,
    reviews: true,
  },
  ticket: {
    files: (exit_criteria) => ({ [ticket.TICKET]: ticket.ticketText({ exit_criteria }) }),
    subject: ticket.ID,
    id: (position) => `${ticket.ID}#ac:${position}`,
    message: `${ticket.ID}: add slugs`,
    reviews: true,
  },
  wave: {
    files: (criteria) => ({
      [wave.PLAN]: wave.planText([{ inputs: "AC1, AC2", outputs: "[src/slug.js]", verification_mode: "Audit" }]),
      [wave.CARD]: wave.cardText(criteria),
    }),
    subject: "1",
    id: (position) => `wave-1#ac:greeting-${position}`,
    reviews: true,
  },
  review: {
    files: (criteria) => ({ "docs/slugs.md": documentText(criteria) }),
    subject: "main..HEAD",
    options: { against: "docs/slugs.md" },
    id: (position) => `docs/slugs.md#ac:${position}`,
    reviews: true,
    lacks: { "a red suite": "it gives no proof of work, and says so", "no judge": "it refuses to run" },
  },
  challenge: {
    files: (criteria) => ({ "docs/slugs.md": documentText(criteria) }),
    subject: "docs/slugs.md",
    id: () => "",
    reviews: true,
    lacks: {
      "a red suite": "nothing is built yet",
      "a moved goal": "nothing is built yet",
      "a renumbered criterion": NO_CRITERIA,
      "a hidden failure": NO_CRITERIA,
      "an empty citation": NO_CRITERIA,
      "no judge": "it refuses to run",
    },
  },
};
