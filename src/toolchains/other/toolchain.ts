import { type LanguageToolchain, USUAL_TEST_FILES } from "../toolchain.ts";

const EXTENSIONS = "rb php cs ex exs swift c cc cpp sh bats dart scala lua sql erl clj".split(" ");

/** The languages of which we read only comments, and the tools that serve several languages. */
export const other: LanguageToolchain = {
  name: "other",
  extensions: Object.fromEntries(EXTENSIONS.map((extension) => [`.${extension}`, undefined])),
  testFiles: USUAL_TEST_FILES,
  packageFiles: ["Gemfile", "composer.json", "mix.exs", "pubspec.yaml", "Podfile", "Package.swift"],
  manifests: [
    "*.gemspec",
    "*.csproj",
    "*.fsproj",
    "*.patch",
    ".ruby-version",
    ".tool-versions",
    "mise.toml",
    ".mise.toml",
    // These may be lockfiles.
    ...["", "b", "file", ".json", ".yml", ".yaml", ".toml"].flatMap((end) => [`*.lock${end}`, `*-lock${end}`]),
  ],
  lockfiles: ["*.lock", "Package.resolved"],
  installFolders: [],
  dependencyFolders: [".bundle", "Pods"],
  caches: [],
  runtimes: [],
  configuration: [],
  variables: [],
  loadReader: undefined,
  proof: undefined,
  findStacks: undefined,
  findTestCommand: undefined,
};
