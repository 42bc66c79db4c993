import type { Redactor } from "../../base/redact.ts";
import type { Settings } from "../../generated/settings.ts";
import type { Pin } from "../../repo/git/pin.ts";
import type { Repository } from "../../repo/git/repository.ts";

export interface WorkspaceRequest {
  repository: Repository;
  pin: Pin;
  settings: Settings;
  redactor: Redactor;
  signal: AbortSignal | undefined;
  progress: (line: string) => void;
}
