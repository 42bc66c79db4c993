import { onModuleLoad, passPreloadOn, stopPreload } from "../../injection/preload.ts";
import { describeError, isRequested, newKey, report } from "../../injection/reporter.ts";
import { MessageReader } from "../message-reader.ts";
import type { Envelope } from "../messages.ts";

interface RunModule {
  runCucumber(options: unknown, environment?: { cwd?: string }, onMessage?: (message: Envelope) => void): unknown;
}

interface PathsModule {
  resolvePaths(...args: unknown[]): Promise<{ sourcePaths?: string[] }>;
}

passPreloadOn();

onModuleLoad<RunModule>(/\/@cucumber\/cucumber\/lib\/api\/run_cucumber\.js$/, (exports) => {
  const { runCucumber } = exports;
  exports.runCucumber = async (options, environment, onMessage) => {
    stopPreload();
    const run = newKey();
    const reader = new MessageReader(environment?.cwd ?? process.cwd(), { report, newKey });
    report({ type: "start", run });
    try {
      return await runCucumber(options, environment, (message) => {
        reader.read(message);
        if (message.testRunFinished) report({ type: "end", run });
        onMessage?.(message);
      });
    } catch (error) {
      report({ type: "error", failure: describeError(error, "error") });
      throw error;
    }
  };
});

// Feature files are left out only after Cucumber has used all of them to find the step definitions.
onModuleLoad<PathsModule>(/\/@cucumber\/cucumber\/lib\/(api|paths)\/paths\.js$/, (exports) => {
  const { resolvePaths } = exports;
  exports.resolvePaths = async (...args) => {
    const paths = await resolvePaths(...args);
    return { ...paths, sourcePaths: paths.sourcePaths?.filter(isRequested) };
  };
});
