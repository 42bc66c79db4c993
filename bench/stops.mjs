// The rows that time `done` on a project, beside its plain test suite.
import { compare, median, medianTime, startUp } from "./tools.mjs";

/** Makes an edit and times `done`, then the plain suite on the same files. They take turns, so that load falls on both. */
function race(project, edits, flags) {
  // The first plain run fills the compiler's caches, and would flatter the ratio.
  project.suite();
  const turns = edits.map((edit) => {
    edit();
    return { done: project.done(flags), suite: project.suite() };
  });
  return { turns, done: medianTime(turns.map(({ done }) => done)), suite: medianTime(turns.map(({ suite }) => suite)) };
}

const repeat = (rounds, value) => Array.from({ length: rounds }, () => value);

export function* edit(projects, rounds) {
  const ratios = [];
  for (const project of projects) {
    project.warm();
    const edits = project.edits.slice(0, rounds).map((each) => () => project.editFunction(each));
    const { done, suite } = race(project, edits);
    ratios.push(done.wall / suite.wall);
    const most = suite.wall + 20 * startUp().wall;
    yield compare(`One function edited: ${project.name}`, done, "the suite", suite, "the suite + 20 start-ups", most);
    // With nothing edited, all that runs is what may never be reused, such as tests that read the clock.
    const again = medianTime(edits.map(() => project.done()));
    yield compare(`Nothing edited, so only the reruns for safety: ${project.name}`, again, "the suite", suite);
  }
  const middle = median(ratios);
  if (projects.length > 1)
    yield {
      work: "One function edited: the median",
      result: `${middle.toFixed(2)}×`,
      target: "0.7×",
      met: middle <= 0.7,
    };
}

export function* readme(projects, rounds) {
  for (const project of projects) {
    project.warm();
    const times = repeat(2 * rounds + 1).map(() => {
      project.append({ "README.md": "\nEdit {n}.\n" });
      return project.done();
    });
    project.append({ "README.md": "\nEdit {n}.\n" });
    const { programs, gits } = project.observe("done");
    const bare = startUp();
    const row = compare(
      `README edited: ${project.name}`,
      medianTime(times),
      "`node -e 0`",
      bare,
      "no runner; 15 start-ups",
      15 * bare.wall,
    );
    yield {
      ...row,
      measured: `${row.measured}; ${programs} commands, ${gits} git processes`,
      met: row.met && programs === 0,
    };
  }
}

export function* fresh(projects, rounds) {
  for (const project of projects) {
    project.warm();
    const { done, suite } = race(
      project,
      repeat(rounds, () => project.editFunction(project.edits[0])),
      ["--fresh"],
    );
    const most = 1.5 * suite.wall + 20 * startUp().wall;
    yield compare(`\`--fresh\`: ${project.name}`, done, "the suite", suite, "1.5× + 20 start-ups", most);
  }
}

export function* proof(projects, rounds) {
  for (const project of projects) {
    const addTests = () => {
      project.warm();
      project.append(project.newTests);
    };
    const { turns, done, suite } = race(project, repeat(rounds, addTests));
    const { ungraded, doubts } = JSON.parse(turns.at(-1).done.output);
    const most = 2 * suite.wall + 40 * startUp().wall;
    const row = compare(`Five new tests: ${project.name}`, done, "the suite", suite, "2× + 40 start-ups", most);
    const notes = [...(ungraded ? [`${ungraded} ungraded`] : []), ...new Set(doubts.map(({ what }) => what))];
    yield { ...row, measured: [row.measured, ...notes].join("; "), met: row.met && !ungraded };
  }
}
