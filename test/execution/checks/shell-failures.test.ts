// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these strings are shell.
import { beforeAll, describe, expect, it } from "vitest";
import { runProcess, runShell } from "../../../src/base/process.ts";
import { byExitCodeIfTestsRan, observe } from "../../../src/execution/checks/command.ts";
import { runWatched } from "../../../src/execution/checks/hidden-failure.ts";
import { readLiteral } from "../../../src/execution/checks/literal.ts";
import { runLiteral } from "../../../src/execution/checks/run-literal.ts";
import { checkContext } from "./support.ts";

let context: Awaited<ReturnType<typeof checkContext>>;
beforeAll(async () => {
  context = await checkContext({
    "test/red.sh": "echo 'ok 1'; exit 1\n",
    "test/green.sh": "echo 'ok 1'\n",
    "cli.sh": "echo Usage >&2; exit 2\n",
    "env.sh": "false\nNAME=x\n",
    "app/a.txt": "hello\n",
  });
});
const check = async (command, options) => byExitCodeIfTestsRan(await observe(context, command, options));

describe("a shell hides no failure", () => {
  it.each([
    "RUN 2>&1 | tail -20",
    "RUN | tee log | tail -1 && echo done",
    "RUN; test -f cli.sh",
    "RUN\necho done",
    'RUN; echo "status $?"',
    "RUN && true; true",
    "RUN; (true)",
    "RUN | cat; true | wc -l",
    "(cd . && RUN | tail -1)",
    "(RUN; true)",
    "(RUN) | cat",
    "{ RUN; true; } 2>&1 | cat",
    "RUN | grep -q ok",
    "RUN | grep -v '^$'",
    'out=$(RUN); echo "$out"',
    "for n in 1 2; do test $n = 2 || RUN; done",
    "trap 'echo bye' EXIT; RUN | cat",
    "sh cli.sh 2>&1 | grep -q Usage; RUN | cat; exit 0",
    "(RUN || echo failed) && echo finished",
    "RUN && echo ok || { echo failed >&2; }",
    "if RUN; then echo ok; else echo failed; fi",
    "(RUN; true) && true",
    "true | true | RUN\necho done >/dev/null",
    "true | true | RUN # note\nname=\nif true; then true; fi 2>&1",
    "(RUN || exit 1); true",
    "{ RUN || exit 1; } | cat",
    "set -e; RUN | cat",
    "cd app && cd .. && RUN 2>&1 | tail -1 && test -f cli.sh",
    "run() { RUN | cat; }; run",
    "case a in a) RUN | cat ;; esac",
    "echo é😀; RUN 2>/dev/null more # words; here\ntrue",
    "RUN <<END | cat\ntext\nEND",
    'echo "$(RUN)"',
    'n=$(RUN | grep -c FAIL); test "$n" = 0',
  ])("in %j", async (form) => {
    const red = await check(form.replace("RUN", "sh test/red.sh"));
    expect(red).toMatchObject({ status: "failed", summary: expect.stringContaining("hid a failure") });
    expect((await check(form.replace("RUN", "sh test/green.sh"))).status).toBe("passed");
    // Plain POSIX is all that it takes, so the bash 3.2 of macOS will do.
    const underSh = (script) =>
      runProcess(["/bin/sh", "-c", script], { cwd: context.root, env: process.env, timeoutMs: 60_000 });
    expect((await runWatched(form.replace("RUN", "sh test/red.sh"), underSh)).hidden?.status).toBe(1);
  });

  it.each([
    "grep bye app/a.txt | head -1",
    "grep -q bye app/a.txt; grep -q hello app/a.txt",
    "! grep -q hello app/a.txt; true",
    "! yes | grep -q y",
    "sh cli.sh; true",
    '(test "$(cat app/a.txt)" = bye || echo failed) && echo finished',
    "[[ a == b && -f cli.sh ]]; true",
    "((1 > 2)); true",
    "cat <absent; true",
    "sh cli.sh | cat; (exit ${PIPESTATUS[0]})",
  ])("nor in %j", async (command) => expect((await check(command)).status).toBe("failed"));

  it.each([
    "yes | grep -q y",
    "yes | head -1 && true",
    "sh cli.sh 2>&1 | grep -q Usage",
    "sh cli.sh 2>&1 | grep -q Usage; echo a | cat | cat",
    'test "$(sh cli.sh 2>&1)" = Usage; true',
    "sh cli.sh; test $? -eq 2",
    "sh cli.sh; test $? -eq $(echo 2)",
    "sh cli.sh; code=$?; test $code = 2",
    "sh cli.sh || true; true",
    "{ sh cli.sh || true; } | cat",
    "if sh cli.sh; then exit 1; else true; fi; true",
    "! sh cli.sh; true",
    "! cat app/a.txt | grep -q bye; true",
    "test $(grep bye app/a.txt | wc -l) -eq 0",
    "n=$(grep -c bye app/a.txt); test $n = 0",
    "[ -f .env ] && . ./.env; true",
    "grep -q bye app/a.txt && exit 1; true",
    "rm absent 2>/dev/null; true",
    '. ./env.sh; test "$NAME" = x',
    'set -eu; mkdir -p made; cd "$_"; test "$(basename "$PWD")" = made',
    "cat app/a.txt | while read line; do test $line = hello; done; true",
    "cd app && true 2>&1 | cat; test -f a.txt",
    "true && ! cat app/a.txt 2>&1 | grep -q bye; true",
    'name=$(cat absent || echo none); test "$name" = none',
    "grep -q bye app/a.txt && exit 1 || echo clean",
    "sh cli.sh; echo $? | grep -q 2",
    "sh cli.sh | cat; test ${PIPESTATUS[0]} = 2",
    "set -o pipefail; if sh cli.sh | cat; then exit 1; fi",
    'both="`echo a` `echo b`"; test "$both" = "a b"',
    "sleep 30 & pid=$!; kill $pid; ! wait $pid",
    "cat >made.txt <<'END' && grep -q 'a; b' made.txt\na; b | c\nEND\ntrue",
    'for f in app/*; do [ -d "$f" ] && echo "$f"; done; test "`echo a | cat`" = a',
    "diff <(echo a | cat) <(echo a); x=(a b); test ${#x[@]} = 2",
  ])("and leaves %j alone", async (command) => expect(await check(command)).toMatchObject({ status: "passed" }));

  it("names the command that failed, and a program that is missing", async () => {
    expect((await check("sh test/red.sh | tail")).summary).toContain("behind a pipe (`sh test/red.sh` exited 1)");
    expect((await check("no-such-program | tail")).status).toBe("unobserved");
  });

  it.each([
    ["`sh test/red.sh | tail` exits 0", "failed"],
    ["`sh test/red.sh; true` exits 0", "failed"],
    ["`sh test/red.sh | tail` exits non-zero", "failed"],
    ["`sh test/red.sh; echo 3` prints `3`", "unobserved"],
    ["`sh cli.sh; echo $?` prints 2", "passed"],
    ["`grep bye app/a.txt | head` prints nothing", "passed"],
  ])("from the criterion %j", async (text, status) => {
    expect((await runLiteral(context, readLiteral(text).commands[0])).status).toBe(status);
  });
});

it.each([
  "sleep 1 & jobs -p | wc -l; echo $(jobs -p) | wc -w",
  "f() { echo hi; }; export -f f; bash -c f",
  "set -e; ! true; echo after",
  "trap 'echo caught' ERR; false; echo after",
  "shopt -s lastpipe; echo a | read x; echo $x",
  "echo first\ntime { echo a; echo b; }",
  "! { false; }; echo $?",
  "exec 3<<END\na\nEND\ncat <&3",
  "f() { echo $?; }; false; f | cat",
  "shopt -s expand_aliases\nalias e='echo a;'\ne\necho b",
])("watching %j does not change what it does", async (command) => {
  const start = (script) => runShell(script, { cwd: context.root, env: process.env, timeoutMs: 60_000 });
  expect((await runWatched(command, start)).stdout).toBe((await start(command)).stdout);
});

it("a command runs in the folder that it is given", async () => {
  expect((await check("test -f a.txt", { cwd: "app" })).status).toBe("passed");
  expect((await check("true", { cwd: "absent" })).status).toBe("unobserved");
});
