import { throwIfInterrupted } from "../../base/errors.ts";
import type { Workspace } from "../../repo/git/workspace.ts";
import { openInPlace } from "./in-place.ts";
import { openIsolated } from "./isolated.ts";
import type { WorkspaceRequest } from "./request.ts";

/** The folder in which to run commands on a snapshot. Throws `SetupFailure`, or a `Refusal` of `copy` or `in_place`. */
export async function openWorkspace(request: WorkspaceRequest): Promise<Workspace> {
  throwIfInterrupted(request.signal);
  return request.settings.checkout?.in_place ? openInPlace(request) : openIsolated(request);
}
