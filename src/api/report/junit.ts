import { type Markup, markup } from "./markup.ts";
import type { ReportedSubject } from "./overview.ts";
import { type Problem, problemsOf } from "./problems.ts";
import { DECIDERS, explanation, NO_SUBJECTS } from "./wording.ts";

interface Case {
  name: string;
  /** Absent for a pass. */
  result?: "failure" | "error" | "skipped";
  type?: string;
  message: string;
  body?: string;
}

/** A suite per subject and a case per criterion. CI shows a skip as harmless, so only a deferred clause is one. */
export function junitReport(subjects: readonly ReportedSubject[]): string {
  const suites = subjects.map((subject) => ({ name: `${subject.gate} ${subject.subject}`, cases: casesOf(subject) }));
  if (suites.length === 0) {
    suites.push({
      name: "verdict",
      cases: [{ name: "subjects", result: "error", type: "empty", message: NO_SUBJECTS }],
    });
  }
  const elements = suites.map(
    ({ name, cases }) =>
      markup`  <testsuite name="${name}" ${totals(cases)}>\n${cases.map((one) => caseElement(name, one))}  </testsuite>\n`,
  );
  const root = markup`<testsuites name="verdict" ${totals(suites.flatMap(({ cases }) => cases))}>\n${elements}</testsuites>`;
  return `<?xml version="1.0" encoding="UTF-8"?>\n${root.text}\n`;
}

function casesOf(subject: ReportedSubject): Case[] {
  const problems = new Map(problemsOf(subject).map((problem) => [problem.criterion, problem]));
  const whole = problems.get(undefined);
  const cases = subject.criteria.flatMap(({ id, decision }): Case[] => {
    const problem = decision ? problems.get(id) : whole;
    if (problem) return [unmet(id, problem)];
    if (decision?.verdict === "deferred") return [{ name: id, result: "skipped", message: decision.justification }];
    return decision ? [{ name: id, message: `Decided by ${DECIDERS[decision.by]}: ${decision.justification}` }] : [];
  });
  if (whole && !cases.some(({ type }) => type === whole.state)) return [unmet("verdict", whole), ...cases];
  return cases.length > 0 ? cases : [{ name: "verdict", message: explanation(subject) }];
}

function unmet(name: string, { state, word, message, locations, rerun }: Problem): Case {
  const body = [message, ...locations.map((location) => `at ${location}`), `rerun: ${rerun}`].join("\n");
  return { name, result: state === "fail" ? "failure" : "error", type: state, message: `${word}: ${message}`, body };
}

function totals(cases: readonly Case[]): Markup {
  const count = (wanted: Case["result"]): number => cases.filter(({ result }) => result === wanted).length;
  return markup`tests="${cases.length}" failures="${count("failure")}" errors="${count("error")}" skipped="${count("skipped")}"`;
}

function caseElement(suite: string, { name, result, type, message, body }: Case): Markup {
  const content = result
    ? markup`<${result}${type && markup` type="${type}"`} message="${message}">${body}</${result}>`
    : markup`<system-out>${message}</system-out>`;
  return markup`    <testcase classname="${suite}" name="${name}">${content}</testcase>\n`;
}
