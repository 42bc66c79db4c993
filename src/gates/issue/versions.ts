import { mapLimited, unique } from "../../base/collections.ts";
import { Refusal } from "../../base/errors.ts";
import type { Pin } from "../../repo/git/pin.ts";
import type { Project } from "../../repo/project.ts";
import type { Bindable } from "../../specs/bindings/binding.ts";
import { amend } from "./comments.ts";
import { descriptionEdits } from "./docket.ts";
import { parseCriteria } from "./parse.ts";
import { idAt, type Requirement } from "./requirements.ts";

/**
 * An issue's criteria just before each edit and each comment, with the last commit made by then. Ids are positions, so
 * an edit can hand a test to another criterion before any receipt has seen the list.
 */
export async function earlierVersions(
  project: Project,
  pin: Pin,
  { issue, comments }: Requirement,
): Promise<{ pin: Pin; criteria: Bindable[] }[]> {
  if (!issue) return [];
  const edits = await descriptionEdits(project, issue.id);
  const times = unique([...edits, ...comments].flatMap(({ at }) => at ?? [])).sort((a, b) => a - b);
  const versions = await mapLimited(times, 1, async (time) => {
    const commit = await pin.git.text(["rev-list", "-1", `--min-age=${time - 1}`, pin.revision]);
    const description = edits.find(({ at }) => at >= time)?.before ?? issue.description;
    const earlier = comments.filter(({ at = time }) => at < time);
    const criteria = textsOf(description, earlier).map((text, index) => ({ id: idAt(issue.id, index), text }));
    return commit ? { pin: project.pins.commit(commit), criteria } : [];
  });
  return versions.flat();
}

function textsOf(description: string, comments: Requirement["comments"]): string[] {
  try {
    const written = parseCriteria(description, "", "tasks").criteria.map(({ text }) => text);
    return amend(written, comments).criteria.map(({ text }) => text);
  } catch (error) {
    // A description that could not be read gave no criterion an id.
    if (error instanceof Refusal) return [];
    throw error;
  }
}
