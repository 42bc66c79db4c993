import { formatDuration, toMilliseconds } from "../../base/duration.ts";
import { commandEnvironment } from "../../base/environment.ts";
import { runShell, type Shell } from "../../base/process.ts";
import { oneLine } from "../../base/text.ts";
import { SetupFailure } from "../../repo/git/workspace.ts";
import { Repointer } from "./repoint.ts";
import type { WorkspaceRequest } from "./request.ts";

/** Runs `checkout.setup` or `checkout.build`, if it is set. */
export async function runStep(
  step: "setup" | "build",
  request: WorkspaceRequest,
  folder: string,
  shell: Shell = runShell,
): Promise<void> {
  const { repository, settings, redactor, signal, progress } = request;
  const command = settings.checkout?.[step];
  if (command === undefined) return;
  progress(`${step === "setup" ? "Setting up" : "Building"}: ${redactor.text(oneLine(command))}`);
  const inherited = commandEnvironment(settings.judge);
  // Left as it is, `pip install` would write into the user's activated environment.
  const repointer = folder === repository.root ? undefined : new Repointer(repository, folder);
  const env = repointer?.environment(inherited, settings.checkout?.setup) ?? inherited;
  const timeoutMs = toMilliseconds(settings.timeout ?? "10m");
  const { ending, exitCode, output } = await shell(command, { cwd: folder, env, timeoutMs, signal });
  if (ending === "exited" && exitCode === 0) return;
  const cause = {
    exited: `exited ${exitCode}`,
    timeout: `did not finish within ${formatDuration(timeoutMs)}`,
    killed: "was killed",
    missing: "could not start: a program is missing",
  }[ending];
  redactor.addPrinted(output);
  const message = redactor.text(`checkout.${step} (${oneLine(command)}) ${cause}`);
  throw new SetupFailure(message, command, redactor.text(output));
}
