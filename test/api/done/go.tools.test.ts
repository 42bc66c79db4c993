import { expect, it } from "vitest";
import { findProgram } from "../../support/programs.ts";
import { tempRepo } from "../../support/repo.ts";
import { ask } from "./support.ts";

const source = (guestDays) =>
  `package loans\n\nfunc Days(member bool) int {\n\tif member {\n\t\treturn 28\n\t}\n\treturn ${guestDays}\n}\n`;
const check = (name, condition) => `\nfunc Test${name}(t *testing.T) {\n\tif ${condition} {\n\t\tt.Fail()\n\t}\n}\n`;
const MEMBERS = `package loans\n\nimport "testing"\n${check("Members", "Days(true) != 28")}`;

it.skipIf(!findProgram("go"))("runs a Go test that the work removed from a file that it kept", async () => {
  const repo = tempRepo({
    "go.mod": "module loans\n\ngo 1.21\n",
    "verdict.yaml": { version: 1, tests: { runner: "go", run: "go test ./..." } },
    "loans.go": source(14),
    "loans_test.go": MEMBERS + check("Guests", "Days(false) != 14"),
  });
  repo.git("switch", "--quiet", "--create", "work");
  repo.write({ "loans_test.go": MEMBERS });
  expect(await ask(repo)).toMatchObject({ code: 0 });
  repo.write({ "loans.go": source(0) });
  expect((await ask(repo)).answer.review).toMatchObject([{ what: "test_removed" }]);
});
