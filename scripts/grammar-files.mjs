// The parser and its grammars are WebAssembly, which the bundle loads from files beside it when it needs them.
import { readFileSync } from "node:fs";
import path from "node:path";

const PACKAGES = path.join(import.meta.dirname, "../node_modules");
export const GRAMMAR_FOLDER = path.join(PACKAGES, "@vscode/tree-sitter-wasm/wasm");

/** Each grammar, with the copyright line of the project that it is built from. */
const GRAMMARS = {
  bash: "tree-sitter-bash: Copyright (c) 2017 Max Brunsfeld",
  go: "tree-sitter-go: Copyright (c) 2014 Max Brunsfeld",
  java: "tree-sitter-java: Copyright (c) 2017 Ayman Nadeem",
  javascript: "tree-sitter-javascript: Copyright (c) 2014 Max Brunsfeld",
  python: "tree-sitter-python: Copyright (c) 2016 Max Brunsfeld",
  rust: "tree-sitter-rust: Copyright (c) 2017 Maxim Sokolov",
  tsx: "tree-sitter-typescript: Copyright (c) 2017 Max Brunsfeld",
  typescript: "tree-sitter-typescript: Copyright (c) 2017 Max Brunsfeld",
};

export const GRAMMAR_NOTICE = [
  "The files in grammars/ are built from these projects (https://github.com/tree-sitter).",
  "Each is under the MIT licence, whose terms stand above with web-tree-sitter.\n",
  ...new Set(Object.values(GRAMMARS)),
].join("\n");

/** A bundler plugin that copies them into the build. */
export function grammarFiles() {
  const files = [
    path.join(PACKAGES, "web-tree-sitter/web-tree-sitter.wasm"),
    ...Object.keys(GRAMMARS).map((name) => path.join(GRAMMAR_FOLDER, `tree-sitter-${name}.wasm`)),
  ];
  return {
    name: "grammar-files",
    generateBundle() {
      for (const file of files) {
        this.emitFile({ type: "asset", fileName: `grammars/${path.basename(file)}`, source: readFileSync(file) });
      }
    },
  };
}
