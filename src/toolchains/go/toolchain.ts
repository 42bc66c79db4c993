import { NESTING } from "../result.ts";
import { keepTested } from "../stack.ts";
import { hasTestSubcommand, type LanguageToolchain, type RunnerToolchain } from "../toolchain.ts";

const run = "go test ./...";

export const go: LanguageToolchain = {
  name: "go",
  extensions: { ".go": "go" },
  testFiles: /_test\.go$/,
  packageFiles: ["go.mod"],
  manifests: ["go.work"],
  lockfiles: ["go.sum"],
  installFolders: [],
  dependencyFolders: ["vendor"],
  caches: [],
  runtimes: ["go"],
  configuration: [],
  variables: ["GOFLAGS", "GOOS", "GOARCH", "GODEBUG", "GOEXPERIMENT", "GOTOOLCHAIN", "GOWORK", "CGO_ENABLED"],
  loadReader: async () => (await import("./find-tests.ts")).findGoTests,
  proof: {
    load: async () => (await import("./proof.ts")).go,
    testKey: ({ title }) => title.split(NESTING)[0] ?? "",
  },
  // `./...` stops at the next go.mod, with a go.work or without, so each module is a suite.
  async findStacks(packages) {
    const modules = packages.filter((folder) => folder.exists("go.mod"));
    const tested = keepTested(modules, (folder) => folder.tests.length > 0);
    return tested.map(({ name }) => ({ folder: name, manager: "go", suites: [{ runner: "go", run }] }));
  },
  findTestCommand: async (read) => ((await read("go.mod")) === undefined ? undefined : run),
};

export const goTest: RunnerToolchain = {
  title: "go test",
  language: go,
  extensions: [".go"],
  isStartedBy: (program, args) => program === "go" && hasTestSubcommand(args),
  command: run,
  origin: { module: "testing" },
  configuration: [{ names: ["*_test.go"], part: (text) => /^func TestMain\(.*?^\}/ms.exec(text)?.[0] ?? "" }],
  variables: [],
  testVariables: [],
  testQuestions: [/\btesting\.Testing\(\)|flag\.Lookup\("test\./],
  loadAdapter: async () => (await import("./runner.ts")).go,
};
