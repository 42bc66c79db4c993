import type { ReviewQuestion, ReviewReply } from "../../../verify/judges/judge.ts";
import { type Guidance, guidanceParts, quoted } from "../guidance.ts";
import { translationKey } from "../replies.ts";
import type { ChallengedDocument } from "./document.ts";

export interface Material {
  document: ChallengedDocument;
  spec?: ChallengedDocument;
  guidance: Guidance;
  language: string | undefined;
}

const VERDICT = "Proceed (minor issues at most) | Revise (specific fixes are needed) | Rethink (the approach is wrong)";

/** It is never told the request, so that it cannot explain the author's choices away. */
export function blindQuestion({ document, spec, guidance, language }: Material): ReviewQuestion {
  const prompt = [
    `Challenge this ${document.type} before anyone builds it. Try to show that it will fail in this repository, and read the code to do so. You are not told why it was written: judge the text quoted here, and do not look for the request behind it.`,
    "Ask three things. Feasibility: does it fit the code, the patterns and the limits that are really here? Alternatives: is there a fundamentally better approach, taste aside? Failure modes: what will break while it is built, or once it runs?",
    ...quoted(`The ${document.type}, ${document.path}`, document.text),
    ...quoted(`Its spec, ${spec?.path}`, spec?.text),
    ...guidanceParts(guidance),
  ];
  return {
    task: "challenge-blind",
    prompt: prompt.join("\n\n"),
    findingKeys: { kind: "feasibility | alternative | failure-mode", ...findingKeys(language) },
    replyKeys: {
      confidence: "1 to 5: how sure you are that it will work as written. Most deserve 3 or 4, and 5 is rare",
      ...(guidance.criteria && {
        criteria: "a list with a line on each of the project's review criteria: addressed, partially or not, and why",
      }),
      verdict: VERDICT,
    },
  };
}

export function intentQuestion({ document, language }: Material, intent: string, blind: ReviewReply): ReviewQuestion {
  const settled = blind.findings.map(({ summary }) => `- ${summary}`).join("\n");
  const prompt = [
    `Decide whether this ${document.type} solves the problem that its operator stated. Report where it drifts: what was asked for and is left out, and what it takes on unasked.`,
    ...quoted("The original request", intent),
    ...quoted(`The ${document.type}, ${document.path}`, document.text),
    ...quoted("Findings of the technical review", settled, "They stand as they are. Do not repeat or withdraw them."),
  ];
  return {
    task: "challenge-intent",
    prompt: prompt.join("\n\n"),
    findingKeys: findingKeys(language),
    replyKeys: { solves: "Yes | Partially | No", specifics: "why, in a sentence or two", verdict: VERDICT },
  };
}

function findingKeys(language: string | undefined): Record<string, string> {
  return {
    severity: "minor | major (must be fixed first) | fundamental (calls for another approach)",
    fix: "what to change in the document",
    ...translationKey(language),
  };
}
