// The parts of vitest's API that the reporter uses. They are the same from vitest 3 on.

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

export interface Specification {
  moduleId: string;
}

export interface Sequencer {
  sort(files: Specification[]): Promise<Specification[]>;
}

export interface Config {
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

export interface Project {
  config: Config;
  vite: { config: { configFile?: string; configFileDependencies: string[]; server: { fs: { allow: string[] } } } };
  provide(key: string, value: unknown): void;
}

export interface Vitest {
  config: Config;
  projects: Project[];
  reporters: Reporter[];
  vite: Project["vite"] & { config: { test?: { reporters?: ReporterSetting | ReporterSetting[] } } };
  coverageProvider?: { options?: { thresholds?: unknown } };
  state: { getFiles(): FileTask[] };
  import<Module>(id: string): Promise<Module>;
}

export interface WorkerState {
  filepath: string;
  current?: Task;
  config: { coverage: { enabled: boolean; provider?: string } };
  /** vitest 3. */
  moduleCache?: Map<string, unknown>;
  evaluatedModules?: { idToModuleMap: Map<string, unknown> };
}

export interface TestContext {
  task: Task;
  expect: { getState(): { assertionCalls: number } };
  onTestFinished(hook: () => void): void;
}

export interface TestApi {
  expect: TestContext["expect"];
  beforeAll(hook: () => void): void;
  afterAll(hook: () => void): void;
  beforeEach(hook: (context: TestContext) => void): void;
}
