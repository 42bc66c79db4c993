import { unique } from "../../base/collections.ts";
import type { Footprint } from "../trace.ts";

/**
 * One use of something other than the repository's files, as the tracer of any language reports it.
 *
 * - `variable`: its name. `outside`: an absolute path, which ends in a slash if it was listed.
 * - `clock`, `random`: the project's file that asked, if that is known.
 * - `listen`, `connect`: `host:port`, the path of a socket, or a host name that was looked up.
 * - `together`: why the suite cannot be run in parts.
 */
export interface SurroundingsUse {
  kind: (typeof SURROUNDINGS)[number];
  name: string;
}

export const SURROUNDINGS = ["variable", "outside", "clock", "random", "listen", "connect", "together"] as const;

const LOOPBACK = /^\[?(localhost|127(\.\d+){3}|::1?|0\.0\.0\.0|)\]?(?=(:\d+)?$)/;
/** These belong to the running system, and hold nothing that a later run could compare. */
const NOT_FILES = /^\/(dev|proc|sys)(\/|$)/;

export function isSurroundings<Use extends { kind: string }>(use: Use): use is Use & Pick<SurroundingsUse, "kind"> {
  return (SURROUNDINGS as readonly string[]).includes(use.kind);
}

/** The part of a footprint that lies beyond the repository. */
export function describeSurroundings(uses: readonly SurroundingsUse[]): Omit<Footprint, "paths" | "folders"> {
  const list = (wanted: SurroundingsUse["kind"]): string[] =>
    unique(uses.flatMap(({ kind, name }) => (kind === wanted ? name : []))).sort();
  const normalise = (address: string): string => address.replace(LOOPBACK, "localhost");
  const ownServers = new Set(["localhost", ...list("listen").map(normalise)]);
  const [[clock], [random], [together]] = [list("clock"), list("random"), list("together")];
  const variables = list("variable");
  const outside = list("outside").filter((file) => !NOT_FILES.test(file));
  // The address stays out of the reason, which a receipt may repeat.
  const unrepeatable = {
    ...(list("connect").some((address) => !ownServers.has(normalise(address))) && {
      network: "it connects to a server that it did not start",
    }),
    ...(clock !== undefined && { clock: `${clock || "it"} reads the clock` }),
    ...(random !== undefined && { random: `${random || "it"} uses random numbers` }),
  };
  return {
    ...(variables.length > 0 && { variables }),
    ...(outside.length > 0 && { outside }),
    ...(Object.keys(unrepeatable).length > 0 && { unrepeatable }),
    ...(together && { together }),
  };
}
