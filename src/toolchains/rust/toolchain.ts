import { keepTested } from "../stack.ts";
import type { LanguageToolchain } from "../toolchain.ts";

const run = "cargo test";

export const rust: LanguageToolchain = {
  name: "rust",
  extensions: { ".rs": "rust" },
  // Any file may hold tests.
  testFiles: /\.rs$/,
  packageFiles: ["Cargo.toml"],
  manifests: [],
  lockfiles: ["Cargo.lock"],
  installFolders: [],
  dependencyFolders: [],
  caches: [],
  runtimes: ["cargo"],
  configuration: [],
  variables: [],
  loadReader: async () => (await import("./find-tests.ts")).findRustTests,
  proof: undefined,
  // In a package's folder, `cargo test` tests that package alone.
  async findStacks(packages) {
    const crates = packages.filter((folder) => /^\s*\[package\]/m.test(folder.read("Cargo.toml")));
    const tested = keepTested(crates, (folder) =>
      folder.tests.some((file) => /#\[[\w:]*test\b/.test(folder.read(file))),
    );
    return tested.map(({ name }) => ({ folder: name, manager: "cargo", suites: [{ runner: "cargo", run }] }));
  },
  findTestCommand: async (read) => ((await read("Cargo.toml")) === undefined ? undefined : run),
};
