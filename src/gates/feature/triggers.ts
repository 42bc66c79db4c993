import { remember, stringsIn, unique } from "../../base/collections.ts";
import { Refusal } from "../../base/errors.ts";
import { readText } from "../../base/files.ts";
import { parseMarkdown } from "../../base/markdown/document.ts";
import { fieldsOf } from "../../base/markdown/query.ts";
import type { LoggedEvent } from "../../ledger/event-lines.ts";
import type { Project } from "../../repo/project.ts";
import { codeReposOf } from "./claims.ts";
import { isSlug, slugOfId, slugOfWord } from "./paths.ts";

// A backlog names the same few Plans thousands of times.
const plans = new WeakMap<Project, Map<string, string[] | undefined>>();

/** The Features that an implement event is about: those that it names itself, else those of its Plan. */
export async function featuresOfEvent(
  project: Project,
  event: LoggedEvent,
): Promise<{ subjects: string[]; commit?: string }> {
  const { payload, artifact } = event;
  const named = [
    ...stringsIn(payload.feature_slug),
    ...stringsIn(payload.verifies).flatMap((ids) => ids.split(/[\s,]+/).flatMap((id) => slugOfId(id) ?? [])),
    ...(artifact.type === "feature" ? stringsIn(artifact.id) : []),
    ...(payload.gate === "feature" ? stringsIn(payload.subject) : []),
  ];
  const subjects = unique((named.length > 0 ? named : featuresOfPlan(project, event)).map(slugOfWord));
  const [commit] = stringsIn([payload.commit, artifact.revision]);
  for (const { snapshot } of await codeReposOf(project)) {
    if (commit && (await snapshot.git.isAncestor(commit, snapshot.commit))) return { subjects };
  }
  return { subjects, commit };
}

function featuresOfPlan(project: Project, { artifact, payload }: LoggedEvent): string[] {
  const names = stringsIn([payload.plan, artifact.type === "plan" ? artifact.id : []]);
  const candidates = [
    ...stringsIn(artifact.path),
    ...names.flatMap((name) => [name, `spec/plans/${name}.md`, `spec/plans/${name}/README.md`]),
  ];
  for (const file of candidates.filter((candidate) => candidate.endsWith(".md"))) {
    const slugs = remember(
      remember(plans, project, () => new Map()),
      file,
      () => {
        const text = readText(project.root, file);
        return text === undefined ? undefined : parsePlan(text, file);
      },
    );
    if (slugs) return slugs;
  }
  if (candidates.length === 0) return [];
  throw new Refusal(
    "NO_PLAN",
    `The event names no Feature, and its Plan ${candidates[0]} does not exist. Set payload.feature_slug.`,
  );
}

/** The slugs in a Plan's header: `**Source Feature:**`, or the link targets under `**Features:**`. */
export function parsePlan(text: string, file: string): string[] {
  const document = parseMarkdown(text, file, { allowUnclosed: true });
  const headerEnd = document.headings.find(({ level }) => level > 1)?.line ?? document.lines.length;
  const fields = fieldsOf(document, { line: 1, end: headerEnd });
  return fields.flatMap(({ key, value, line }, index) => {
    if (key !== "source feature" && key !== "features" && key !== "source") return [];
    const block = document.prose.slice(line - 1, (fields[index + 1]?.line ?? headerEnd + 1) - 1).join("\n");
    const linked = [...block.matchAll(/\]\([^()\s]*?features\/([^()\s]+?)(?:\/README\.md|\/)?\)/g)].flatMap(
      (match) => match[1] ?? [],
    );
    const bare =
      key === "source feature"
        ? value
            .replace(/`/g, "")
            .split(",")
            .map((slug) => slug.trim())
        : [];
    return linked.length > 0 ? linked : bare.filter((slug) => isSlug(slug) && /^\w\S*$/.test(slug));
  });
}
