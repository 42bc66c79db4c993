// The parts of vitest's API that the reporter uses. vitest 3 renamed several of them.

export interface TaskError {
  name?: string;
  message?: string;
  stack?: string;
  diff?: string;
  /** The frames after source maps. */
  stacks?: { file: string; line: number; column: number; method: string }[];
  VITEST_TEST_PATH?: string;
}

export interface Task {
  id: string;
  type: string;
  name: string;
  mode: "run" | "skip" | "only" | "todo" | "queued";
  fails?: boolean;
  suite?: Task;
  file: FileTask;
  tasks?: Task[];
  location?: { line: number };
  meta: { verdictAssertions?: number };
  result?: {
    state: string;
    errors?: TaskError[];
    hooks?: Record<string, string>;
    retryCount?: number;
    duration?: number;
    note?: string;
  };
}

export interface FileTask extends Task {
  filepath: string;
}

/** Before vitest 2.1 it is a pair of a project and a file. */
export type Specification = { moduleId: string } | [Project, string];

export interface Sequencer {
  sort(files: Specification[]): Promise<Specification[]>;
}

export interface Config {
  isolate?: boolean;
  watch: boolean;
  passWithNoTests?: boolean;
  includeTaskLocation?: boolean;
  setupFiles: string[];
  browser?: { enabled?: boolean };
  snapshotOptions: { updateSnapshot: string };
  sequence: { sequencer: new (vitest: Vitest) => Sequencer };
}

export interface Reporter {
  onInit?(vitest: Vitest): unknown;
}

export type ReporterSetting = string | [string, object?] | Reporter;

interface ViteConfig {
  configFile?: string;
  configFileDependencies: string[];
  server: { fs: { allow: string[] } };
  test?: { reporters?: ReporterSetting | ReporterSetting[] };
}

type HasServer = { vite: { config: ViteConfig } } | { server: { config: ViteConfig } };

export type Project = HasServer & { config: Config; provide(key: string, value: unknown): void };

export type Vitest = HasServer & {
  config: Config;
  projects: Project[];
  reporters: Reporter[];
  coverageProvider?: { options?: { thresholds?: unknown } };
  state: { getFiles(): FileTask[]; idMap: Map<string, Task> };
  import?(id: string): Promise<unknown>;
  runner: { executeId(id: string): Promise<unknown> };
};

export function viteConfig(owner: HasServer): ViteConfig {
  return ("vite" in owner ? owner.vite : owner.server).config;
}

export interface WorkerState {
  filepath: string;
  current?: Task;
  ctx?: { environment?: { name: string } };
  config: { coverage: { enabled: boolean; provider?: string } };
  /** Before vitest 4. */
  moduleCache?: Map<string, unknown>;
  evaluatedModules?: { idToModuleMap: Map<string, unknown> };
}

export interface TestContext {
  task: Task;
  expect: { getState(): { assertionCalls: number } };
  /** Absent in the first releases of vitest 1. */
  onTestFinished?(hook: () => void): void;
}

export interface TestApi {
  expect: TestContext["expect"];
  beforeAll(hook: () => void): void;
  beforeEach(hook: (context: TestContext) => (() => void) | undefined): void;
}
