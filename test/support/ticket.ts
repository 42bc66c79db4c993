import { stringify } from "yaml";
import { scriptedJudge } from "./judge.ts";
import { tempRepo } from "./repo.ts";

export const ID = "TCK-1-001";
export const TICKET = `vault/tickets/${ID}.md`;
export const REVIEWER = "vault/agents/reviewer";
export const COMBINED = `${REVIEWER}/${ID}.md`;
export const SPEC_FILE = `${REVIEWER}/${ID}-spec-compliance.md`;
export const CRAFT_FILE = `${REVIEWER}/${ID}-craft-quality.md`;

/** A ticket whose one exit criterion, by default, holds while `src/slug.js` says "slug". */
export function ticketText(fields = {}, body = "## Summary\n\nTitles need slugs.\n") {
  const defaults = { id: ID, title: "Add slug helper", status: "in_progress" };
  const criteria = { exit_criteria: ["`grep -q slug src/slug.js` exits 0"] };
  return `---\n${stringify({ ...defaults, ...criteria, ...fields })}---\n\n${body}`;
}

/** A vault with one ticket, and a second commit that names it. With no settings it passes by its check alone. */
export function ticketRepo({ settings, files = {} } = {}) {
  const repo = tempRepo({
    "vault/_schema/ticket.md": "Schema.\n",
    [TICKET]: ticketText(),
    ...(settings && { "verdict.yaml": settings }),
    ...files,
  });
  repo.commit(`${ID}: add the slug helper`, { "src/slug.js": "export const slug = (title) =>\n  title;\n" });
  return repo;
}

/** A scripted judge. `says` gives it a reply for each task; any other task passes or finds nothing. */
export function reviewers(replies = {}) {
  const judge = scriptedJudge();
  const says = (byTask) => judge.answerWith(new Function("{ task }", `return ${JSON.stringify(byTask)}[task]`));
  says(replies);
  const tasks = () => judge.calls().map(({ task }) => task);
  const promptOf = (task) => judge.calls().findLast((call) => call.task === task).prompt;
  return { ...judge, says, tasks, promptOf };
}

/** The same project with a scripted judge. */
export function judgedRepo(replies = {}, { settings, files } = {}) {
  const judge = reviewers(replies);
  return { judge, repo: ticketRepo({ settings: { judge: judge.settings, ...settings }, files }) };
}

export function finding(confidence, more = {}) {
  return { summary: `Issue at ${confidence}`, location: "src/slug.js:1", confidence, ...more };
}

/** A review's reply. */
export function found(...findings) {
  return { findings };
}
