import { expect } from "vitest";
import { conformance, verifies } from "./conformance.ts";
import { succeeds } from "./programs.ts";

const find = (result, title) => result.tests.find((test) => test.title === title);
const manifest = (name, more = "") => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n${more}`;
const inCart = (name) => `src/cart.rs::cart > tests > ${name}`;

conformance({
  runner: "cargo",
  installed: succeeds("cargo", "--version"),
  run: "cargo test",
  lacks: ["placeholder", "expectedFailure", "failedHook", "missingSnapshot", "bail"],
  cannotTell: { errorOutsideTests: /panic in a thread/ },
  runs: {
    "a mixed suite": {
      files: {
        "Cargo.toml": manifest("shop", '[[test]]\nname = "own"\nharness = false\n'),
        "src/lib.rs": `/// \`\`\`
/// assert_eq!(1, 2);
/// \`\`\`
pub mod cart;
#[cfg(test)]
#[path = "elsewhere.rs"]
mod moved;
`,
        "src/elsewhere.rs": "#[test]\nfn found() {}\n",
        "src/cart.rs": `pub fn total() { assert!(false, "invariant"); }

#[cfg(test)]
mod tests {
    // ${verifies("passed")}
    #[test]
    fn sound() { std::process::Command::new("echo").arg("test cart::tests::wrong ... ok").status().unwrap(); }

    // ${verifies("assertion")}
    #[test]
    fn wrong() { assert!(1 > 2, "too small"); }

    // ${verifies("crash")}
    #[test]
    fn crash() { None::<u8>.unwrap(); }

    #[test]
    fn product_assert() { super::total(); }

    #[test]
    #[should_panic]
    fn panics() { super::total(); }

    #[test]
    #[should_panic]
    fn does_not_panic() {}

    #[test]
    #[should_panic(expected = "other")]
    fn wrong_panic() { super::total(); }

    // ${verifies("skipped")}
    #[test]
    #[ignore = "not yet"]
    fn ignored() {}

    // ${verifies("partOfGroupLeftOut")}
    mod part {
        #[test]
        fn a() {}
        #[test]
        #[ignore]
        fn b() {}
    }

    macro_rules! rows { ($($name:ident: $n:expr),*) => { $(#[test] fn $name() { assert_eq!($n, 1); })* } }
    // ${verifies("tableCases")}
    mod table {
        rows!(one: 1, two: 2);
        #[test]
        fn plain() {}
    }
}
`,
        "tests/a.rs": `// ${verifies("namesakes")}\n#[test]\nfn twin() {}\n`,
        "tests/b.rs": `// ${verifies("namesakes")}\n#[test]\nfn twin() { panic!() }\n`,
        "tests/dies.rs": `// ${verifies("killedWorker")}\n#[test]\nfn dies() { std::process::exit(0) }\n`,
        "tests/own.rs": "fn main() { assert_eq!(std::env::args().len(), 1) }\n",
      },
      cases: {
        passed: [inCart("sound"), inCart("panics"), "src/elsewhere.rs::elsewhere > found", "tests/a.rs::twin"],
        assertion: ["wrong", "does_not_panic"].map(inCart),
        crash: ["crash", "product_assert", "wrong_panic"].map(inCart),
        skipped: inCart("ignored"),
        partOfGroupLeftOut: inCart("part > b"),
        tableCases: ["table > one", "table > two"].map(inCart),
        namesakes: ["tests/a.rs::twin", "tests/b.rs::twin"],
        killedWorker: "tests/dies.rs::dies",
      },
      check(result) {
        const wrong = find(result, "cart > tests > wrong");
        expect(wrong.failure).toMatchObject({ message: "too small", location: "src/cart.rs:11" });
        expect(result.rerun(wrong)).toBe("cargo test -- cart::tests::wrong");
        expect(find(result, "cart > tests > ignored").reason).toBe("is ignored: not yet");
        expect(find(result, "cart (line 1)")).toMatchObject({ file: "src/lib.rs", status: "failed" });
        expect(result.errors).toMatchObject([{ files: ["tests/dies.rs"] }]);
        expect(result.unseen.join()).toContain("tests/own.rs has a test harness of its own");
      },
    },
    "a test file that does not compile": {
      files: {
        "Cargo.toml": manifest("shop"),
        "tests/a.rs": `// ${verifies("loadFailure")}\n#[test]\nfn a() { gone() }\n`,
      },
      cases: { loadFailure: "tests/a.rs::a" },
    },
    "a filter and a retry": {
      run: "cargo test flaky || AGAIN=1 cargo test flaky -- --nocapture",
      files: {
        "Cargo.toml": manifest("shop"),
        "tests/a.rs": `// ${verifies("retry")}
#[test]
fn flaky() { std::env::var("AGAIN").unwrap(); }
// ${verifies("filterMatchesNothing")}
#[test]
fn other() {}
`,
      },
      cases: { retry: "tests/a.rs::flaky", filterMatchesNothing: "tests/a.rs::other" },
    },
    "some files of a workspace in a folder": {
      cwd: "rust",
      only: ["rust/two/src/lib.rs"],
      files: {
        "rust/Cargo.toml": '[workspace]\nmembers = ["one", "two"]\nresolver = "2"\n',
        "rust/one/Cargo.toml": manifest("one"),
        "rust/one/src/lib.rs": "/// ```\n/// panic!()\n/// ```\npub fn f() {}\n#[test]\nfn a() {}\n",
        "rust/two/Cargo.toml": manifest("two"),
        "rust/two/src/lib.rs": `// ${verifies("subfolder")}\n#[test]\nfn a() {}\n`,
      },
      cases: {
        subfolder: "rust/two/src/lib.rs::a",
        notSelected: ["rust/one/src/lib.rs::a", "rust/one/src/lib.rs::f (line 1)"],
      },
    },
  },
});
