import { unique } from "../base/collections.ts";
import type { Footprint, ModuleCalls } from "./trace.ts";

/** All that either of two footprints holds. */
export function mergeFootprints(first: Footprint, second: Footprint | undefined): Footprint {
  if (!second) return first;
  const merged: Footprint = { ...second, ...first, calls: mergeCalls(first, second) };
  for (const list of ["paths", "folders", "writes", "built", "globs", "variables", "outside"] as const) {
    if (merged[list]) merged[list] = unique([...(first[list] ?? []), ...(second[list] ?? [])]).sort();
  }
  if (merged.unrepeatable) merged.unrepeatable = { ...second.unrepeatable, ...first.unrepeatable };
  return merged;
}

/** A module keeps its calls only if neither side used it in another way. */
export function mergeCalls(first: Footprint, second: Footprint): Footprint["calls"] {
  if (!first.calls || !second.calls) return undefined;
  const whole = new Set([first, second].flatMap(({ paths, calls }) => paths.filter((file) => !calls?.[file])));
  const merged = { ...first.calls };
  for (const [file, calls] of Object.entries(second.calls)) merged[file] = mergeLines(calls, merged[file]);
  for (const file of whole) delete merged[file];
  return merged;
}

function mergeLines(first: ModuleCalls, second: ModuleCalls = first): ModuleCalls {
  const idle = first.idle && unique([...first.idle, ...(second.idle ?? [])]);
  return { ran: unique([...first.ran, ...second.ran]), idle };
}
