import { orRefusal, Refusal } from "../../base/errors.ts";
import { readText } from "../../base/files.ts";
import { plural } from "../../base/text.ts";
import type { Project } from "../../repo/project.ts";
import { readSpec } from "../../specs/read.ts";
import { specFiles } from "./catalogue.ts";

// What `verdict init` learns of the specs in a repository.

const LAYOUTS = [
  { noun: "OpenSpec spec", glob: "openspec/specs/**/spec.md" },
  { noun: "OpenSpec delta", glob: "openspec/changes/*/specs/**/spec.md" },
  { noun: "spec-kit spec", glob: "specs/*/spec.md" },
  { noun: "spec-kit spec", glob: ".specify/specs/*/spec.md" },
  { noun: "Kiro spec", glob: ".kiro/specs/*/requirements.md" },
  { noun: "GSD spec", glob: ".planning/{REQUIREMENTS,ROADMAP}.md" },
  { noun: "BMAD spec", glob: "_bmad-output/planning-artifacts/epics.md" },
  { noun: "Gherkin feature", glob: "**/features/**/*.feature" },
];
/** Such a name is also used for prose, and a spec with no criteria would fail every check. */
const PLAIN_SPEC = "{,docs/}[sS][pP][eE][cC].md";

async function layoutsIn(root: string): Promise<{ noun: string; glob: string; count: number }[]> {
  const counted = LAYOUTS.map(async (layout) => ({
    ...layout,
    count: (await specFiles(root, [layout.glob])).length,
  }));
  const plain = (await specFiles(root, [PLAIN_SPEC])).map(async (file) => {
    const spec = await orRefusal(() => readSpec(file, readText(root, file) ?? ""));
    return { noun: "spec", glob: file, count: spec instanceof Refusal || spec.items.length > 0 ? 1 : 0 };
  });
  return (await Promise.all([...counted, ...plain])).filter(({ count }) => count > 0);
}

export async function detect({ root, ledger }: Project): Promise<string | undefined> {
  const found = (await layoutsIn(root)).map(({ count, noun }) => plural(count, noun));
  const verified = ledger.subjects("doc").length;
  return found.join(", ") || (verified > 0 ? plural(verified, "verified document") : undefined);
}

export async function suggest({ root, ledger }: Project): Promise<{ settings: object; comment: string } | undefined> {
  const globs = (await layoutsIn(root)).map(({ glob }) => glob);
  if (globs.length === 0) return undefined;
  // Setting the key must not drop what `check` covers without it.
  const matched = await specFiles(root, globs);
  const present = await specFiles(root, ["**"]);
  const verified = ledger.subjects("doc").filter((file) => present.includes(file) && !matched.includes(file));
  return {
    settings: { include: [...globs, ...verified] },
    comment: 'The specs that "verdict done", "status" and "verify --all" cover.',
  };
}
