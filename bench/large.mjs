// The rows on verdict's own work in a large project. Their CPU time is that of the verdict process alone.
import { madeUp } from "./projects.mjs";
import { compare, medianTime } from "./tools.mjs";

function measure(name, size, rounds) {
  const project = madeUp(name, size);
  project.warm();
  const turns = project.edits.slice(0, rounds).map((edit) => {
    project.editFunction(edit);
    return { done: project.observe("done"), status: project.observe("status") };
  });
  return {
    done: medianTime(turns.map(({ done }) => done)),
    status: medianTime(turns.map(({ status }) => status)),
    mb: Math.round(Math.max(...turns.map(({ done }) => done.mb))),
  };
}

const besideStatus = (work, { done, status }) => compare(work, done, "`status`", status, "3×", 3 * status.wall);

export function* tenth(_projects, rounds) {
  const small = measure("tenth", { modules: 100, files: 5000 }, rounds);
  yield besideStatus("Own work after one edit: 700 criteria, 2,000 tests, 5,000 files", small);
  return small;
}

export function* large(projects, rounds) {
  const small = yield* tenth(projects, rounds);
  const full = measure("large", { modules: 1000, files: 50_000 }, rounds);
  yield besideStatus("Own work after one edit: 7,000 criteria, 20,000 tests, 50,000 files", full);
  yield compare("The same", full.done, "a tenth of the size", small.done, "10×", 10 * small.done.wall);
  yield { work: "The same: peak memory", measured: `${full.mb} MB`, target: "under 300 MB", met: full.mb < 300 };
}
