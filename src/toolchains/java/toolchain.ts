import { type LanguageToolchain, USUAL_TEST_FILES } from "../toolchain.ts";

/** Java and Kotlin. Their results come from JUnit reports. */
export const java: LanguageToolchain = {
  name: "java",
  extensions: { ".java": "java", ".kt": undefined },
  testFiles: USUAL_TEST_FILES,
  packageFiles: ["pom.xml"],
  manifests: ["*.gradle", "*.gradle.kts"],
  lockfiles: ["*.lockfile"],
  installFolders: [],
  dependencyFolders: [],
  caches: [],
  runtimes: ["java"],
  configuration: [],
  variables: [],
  loadReader: async () => (await import("./find-tests.ts")).findJavaTests,
  proof: undefined,
  findStacks: undefined,
  findTestCommand: undefined,
};
