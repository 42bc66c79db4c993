import type { Redactor } from "../../base/redact.ts";
import type { Settings } from "../../generated/settings.ts";
import type { Repository } from "../../repo/git/repository.ts";
import type { Snapshot } from "../../repo/git/snapshot.ts";

export interface WorkspaceRequest {
  repository: Repository;
  snapshot: Snapshot;
  settings: Settings;
  redactor: Redactor;
  signal: AbortSignal | undefined;
  progress: (line: string) => void;
}
