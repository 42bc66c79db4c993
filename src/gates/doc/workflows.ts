import path from "node:path";
import picomatch from "picomatch";
import { groupBy, once, unique } from "../../base/collections.ts";
import { orRefusal, Refusal } from "../../base/errors.ts";
import { readText } from "../../base/files.ts";
import { plural } from "../../base/text.ts";
import type { Settings } from "../../generated/settings.ts";
import type { Project } from "../../repo/project.ts";
import { readSpec } from "../../specs/read.ts";
import type { UnlistedSpec } from "../../verify/gate.ts";
import { specFiles } from "./catalogue.ts";

// Where each workflow keeps its specs, in the repository's root or in a package.

interface Layout {
  /** The globs of its specs, each with what one is called. All are covered, whichever of them exist today. */
  specs: Record<string, string>;
  /** Files which show that the workflow is in use before it has a spec. */
  signs?: string[];
  /** Specs whose names are too common to show that the workflow is in use. */
  others?: string[];
}

const LAYOUTS: Layout[] = [
  {
    specs: { "openspec/specs/**/spec.md": "OpenSpec spec", "openspec/changes/*/specs/**/spec.md": "OpenSpec delta" },
    signs: ["openspec/{config.yaml,config.yml,project.md,AGENTS.md}", "openspec/changes/**/{proposal,tasks}.md"],
  },
  { specs: { ".specify/specs/*/spec.md": "spec-kit spec" } },
  {
    specs: { ".kiro/specs/**/requirements.md": "Kiro spec", ".kiro/specs/**/bugfix.md": "Kiro bugfix" },
    signs: [".kiro/steering/*.md"],
  },
  {
    specs: {
      ".planning/{REQUIREMENTS,ROADMAP}.md": "GSD spec",
      ".planning/milestones/*-{REQUIREMENTS,ROADMAP}.md": "GSD spec",
      ".planning/**/*-SPEC.md": "GSD spec",
    },
    signs: [".planning/PROJECT.md"],
  },
  {
    specs: {
      "_bmad-output/planning-artifacts/epics.md": "BMAD spec",
      "_bmad-output/planning-artifacts/**/{prd,PRD,epic-[0-9]*}.md": "BMAD spec",
      "_bmad-output/specs/**/{SPEC,[0-9]*}.md": "BMAD spec",
      "_bmad-output/implementation-artifacts/**/{[0-9],spec-,story-,tech-spec-}*.md": "BMAD story",
    },
    signs: ["_bmad/bmm/config.yaml", "_bmad/config.toml"],
  },
  {
    specs: { "docs/{stories,sprint-artifacts}/**/{[0-9],story-}*.md": "BMAD story" },
    signs: [".bmad-core/core-config.yaml", ".bmad/bmm/config.yaml"],
    others: ["docs/{prd,PRD,epics}.md", "docs/prd/**/*.md"],
  },
  { specs: { "specs/*/spec.md": "spec-kit spec" }, signs: [".specify/{memory,templates}/*.md"] },
];
const FEATURES = "**/features/**/*.feature";
/** These names are also used for prose, so such a file counts only if it has criteria. */
const PLAIN_SPECS = ["{,docs/}{spec,Spec,SPEC,prd,PRD,epics}.md"];
/** A layout in such a folder is an example or a part of another layout, and no package's own. */
const NOT_A_PACKAGE =
  /(?:^|\/)(?:_*(?:fixtures?|tests?|testdata|examples?|samples?|templates?|vendor|node_modules|dist|build|receipts)_*|openspec|\.[^/]+|_bmad[^/]*)\//;

interface Found {
  file: string;
  layout: Layout;
  /** The folder that holds the layout, with its slash. Empty for the root. */
  home: string;
  /** Absent for a sign. */
  glob?: string;
}

const matchers = once(() =>
  LAYOUTS.flatMap((layout) =>
    [...Object.keys(layout.specs), ...(layout.signs ?? [])].map((pattern) => ({
      layout,
      glob: pattern in layout.specs ? pattern : undefined,
      start: `/${pattern.split("/", 1)[0]}/`,
      matches: picomatch(pattern),
    })),
  ),
);

function findInLayouts(files: Iterable<string>): Found[] {
  return [...files].flatMap((file) => {
    for (const { layout, glob, start, matches } of matchers()) {
      const at = `/${file}`.indexOf(start);
      const home = file.slice(0, Math.max(0, at));
      if (at >= 0 && matches(file.slice(at)) && !NOT_A_PACKAGE.test(home)) return [{ file, layout, home, glob }];
    }
    return [];
  });
}

/** Git may ignore a workflow's folder, so the disk is searched. */
async function searchLayouts(root: string): Promise<Found[]> {
  const { glob } = await import("tinyglobby");
  const patterns = LAYOUTS.flatMap(({ specs, signs = [] }) => [...Object.keys(specs), ...signs]);
  const options = { cwd: root, dot: true, ignore: ["**/{node_modules,.git,.venv}/**"], followSymbolicLinks: false };
  return findInLayouts(
    (
      await glob(
        patterns.map((pattern) => `**/${pattern}`),
        options,
      )
    ).sort(),
  );
}

/** `apps/web/` stands for its siblings too, since the next package may not exist yet. */
function globOfHome(home: string): string {
  const escaped = home.replace(/[()[\]{}*?!]/g, "\\$&");
  return /^(?:apps|packages|services|libs|crates|modules)\/[^/]+\/$/.test(home)
    ? `${path.posix.dirname(home)}/*/`
    : escaped;
}

async function otherSpecs(root: string): Promise<{ features: string[]; plain: string[] }> {
  const plain: string[] = [];
  for (const file of await specFiles(root, PLAIN_SPECS)) {
    const spec = await orRefusal(() => readSpec(file, readText(root, file) ?? ""));
    if (spec instanceof Refusal || spec.items.length > 0) plain.push(file);
  }
  return { features: await specFiles(root, [FEATURES]), plain };
}

export async function detect({ root, ledger }: Project): Promise<string | undefined> {
  const { features, plain } = await otherSpecs(root);
  const nouns = [
    ...(await searchLayouts(root)).flatMap(({ layout, glob = "" }) => layout.specs[glob] ?? []),
    ...features.map(() => "Gherkin feature"),
    ...plain.map(() => "spec"),
  ];
  const found = [...groupBy(nouns, (noun) => noun)].map(([noun, { length }]) =>
    plural(length, noun, noun.replace(/y$/, "ie").replace(/x$/, "xe").concat("s")),
  );
  const verified = ledger.subjects("doc").length;
  return found.join(", ") || (verified > 0 ? plural(verified, "verified document") : undefined);
}

export async function suggest({ root, ledger }: Project): Promise<{ settings: object; comment: string } | undefined> {
  const { features, plain } = await otherSpecs(root);
  const globs = unique([
    ...(await searchLayouts(root)).flatMap(({ layout, home }) =>
      [...Object.keys(layout.specs), ...(layout.others ?? [])].map((glob) => globOfHome(home) + glob),
    ),
    ...(features.length > 0 ? [FEATURES] : []),
    ...plain,
  ]);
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

/** Those of these files that are a workflow's specs, and that `doc.include` neither covers nor leaves out with `!`. */
export function findUnlisted({ doc }: Settings, files: Iterable<string>): UnlistedSpec[] {
  const mentioned = picomatch(
    (doc?.include ?? [])
      .map((glob) => glob.replace(/^!?\.?\//, "").replace(/^!/, ""))
      .flatMap((glob) => [glob, `${glob.replace(/\/$/, "")}/**`])
      .filter(Boolean),
    { dot: true },
  );
  return findInLayouts(files).flatMap(({ file, home, glob }) =>
    glob && !mentioned(file) ? [{ subject: file, pattern: globOfHome(home) + glob }] : [],
  );
}
