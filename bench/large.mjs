// The rows on verdict's own work in a large project. Their CPU time is that of the verdict process alone.
import { madeUp } from "./projects.mjs";
import { compare, medianTime } from "./tools.mjs";

function timeEdits(project, edits) {
  const turns = edits.map((edit) => {
    project.editFunction(edit);
    return { done: project.observe("done"), status: project.observe("status") };
  });
  return {
    done: medianTime(turns.map(({ done }) => done)),
    status: medianTime(turns.map(({ status }) => status)),
    mb: Math.round(Math.max(...turns.map(({ done }) => done.mb))),
  };
}

/** `plain` edits a function that no proof rests on. `voiding` edits one whose proof must then be made again. */
function measure(name, size, rounds) {
  const project = madeUp(name, size);
  project.warm();
  const edits = project.edits.slice(0, rounds);
  // Only the first seven functions of a module have a criterion.
  const unproven = edits.map((edit) => ({ ...edit, after: "exports.price19 = (units) => {" }));
  return { plain: timeEdits(project, unproven), voiding: timeEdits(project, edits) };
}

function* besideStatus(size, { plain, voiding }) {
  yield compare(`Own work after one edit: ${size}`, plain.done, "`status`", plain.status, "3×", 3 * plain.status.wall);
  yield compare("The same, with a proof that the edit voids", voiding.done, "`status`", voiding.status);
}

export function* tenth(_projects, rounds) {
  const small = measure("tenth", { modules: 100, files: 5000 }, rounds);
  yield* besideStatus("700 criteria, 2,000 tests, 5,000 files", small);
  return small.plain.done;
}

export function* large(projects, rounds) {
  const small = yield* tenth(projects, rounds);
  const full = measure("large", { modules: 1000, files: 50_000 }, rounds);
  yield* besideStatus("7,000 criteria, 20,000 tests, 50,000 files", full);
  yield compare(
    "Own work with no proof to make, at that size",
    full.plain.done,
    "a tenth of the size",
    small,
    "10×",
    10 * small.wall,
  );
  const mb = Math.max(full.plain.mb, full.voiding.mb);
  yield { work: "Peak memory of both", measured: `${mb} MB`, target: "under 300 MB", met: mb < 300 };
}
