import { describe, expect, it } from "vitest";
import { readFunctions } from "../../../src/execution/proof/functions.ts";
import { gradeCriterion } from "../../../src/execution/proof/grade.ts";
import { findSubjects } from "../../../src/execution/proof/subjects.ts";

const SOURCE = `function ok(response, data) { response.json({ data }); }
function authenticate(request, response, next) { next(); }
function getPrice(request, response) { ok(response, price()); }
function getName(request, response) { ok(response, "tea"); }
function price() { return 5; }
function newId() { return 1; }
function order() { return { id: newId() }; }
function refund(order) { order.isRefunded = true; }
function close() {}
`;
const neighbours = await readFunctions("shop.js", SOURCE);

function subjectsOf(runs, { title = "it works", words = [], bareNames = [], changed = [], everyTestRuns = [] } = {}) {
  return findSubjects({
    file: "test/a.test.js",
    title,
    words,
    bareNames,
    neighbours,
    functions: neighbours.filter(({ name }) => runs.includes(name)),
    isChanged: ({ name }) => changed.includes(name),
    share: ({ name }) => (everyTestRuns.includes(name) ? 1 : 0.5),
  }).map(({ name }) => name);
}

describe("what a test is about", () => {
  const request = ["authenticate", "getPrice", "price", "ok"];
  const everyTestRuns = ["authenticate", "ok"];
  const words = ["order", "refund"];

  it("is the handler, and neither the envelope nor middleware", () => {
    expect(subjectsOf(request, { everyTestRuns })).toEqual(["getPrice", "price"]);
  });

  it("is changed code first, and a shared function if nothing else changed", () => {
    expect(subjectsOf(request, { everyTestRuns, changed: ["price", "ok"] })).toEqual(["price", "getPrice"]);
    expect(subjectsOf(request, { everyTestRuns, changed: ["ok"] })[0]).toBe("ok");
  });

  it("is not its set-up, or what only that calls", () => {
    const runs = ["order", "newId", "refund"];
    expect(subjectsOf(runs, { words, title: "test_refund_pays" })).toEqual(["refund"]);
    expect(subjectsOf(runs, { words, changed: ["refund"] })).toEqual(["refund"]);
    expect(subjectsOf(runs, { words, title: "a refund pays", changed: runs })).toEqual(["refund"]);
  });

  it("is in the file that its own is named after, and not the router that it calls as well", async () => {
    const functions = [...neighbours.slice(-1), ...(await readFunctions("limit.js", "function throttle() {}"))];
    const clues = {
      file: "test/limit.test.js",
      title: "it works",
      words: ["throttle", "close"],
      functions,
      neighbours,
    };
    expect(findSubjects({ ...clues, isChanged: () => false, share: () => 1 })).toMatchObject([{ name: "throttle" }]);
  });

  it("includes the methods of what its subject makes", () => {
    const clues = { words, title: "an order", bareNames: ["order"] };
    expect(subjectsOf(words, clues)).toEqual(["order", "refund"]);
    expect(subjectsOf(words, { ...clues, bareNames: words })).toEqual(["order"]);
  });

  it("is not decided by a last call that only tidies up", () => {
    expect(subjectsOf(["order", "close"], { words: ["order", "close"] })).toContain("order");
  });
});

describe("what a test of an HTTP server is about", async () => {
  const signature = "(w http.ResponseWriter, r *http.Request)";
  const middleware = (name) =>
    `func ${name}(next http.Handler) http.Handler { return http.HandlerFunc(func${signature} { next.ServeHTTP(w, r) }) }`;
  const router = `func NewRouter() *Mux { return &Mux{} }
func (m *Mux) ServeHTTP${signature} { m.handler.ServeHTTP(w, r) }
func (m *Mux) route${signature} { m.find(r).ServeHTTP(w, r) }`;
  const read = (file, text) => readFunctions(file, `package a\n${text}`);
  const find = (file, functions, words, share) =>
    findSubjects({ file, title: "TestIt", words, functions, neighbours: functions, isChanged: () => false, share }).map(
      ({ name }) => name,
    );

  it("is the middleware of its own package, and not the router that it borrows", async () => {
    const functions = [...(await read("mux.go", router)), ...(await read("middleware/limit.go", middleware("Limit")))];
    const words = ["NewRouter", "Limit", "ServeHTTP"];
    expect(find("middleware/all_test.go", functions, words, () => 0.5)).toEqual(["Limit"]);
  });

  it.for([signature, "(c *gin.Context)"])("is the handler that the request is routed to: %s", async (parameters) => {
    const functions = await read("server.go", `${router}\n${middleware("logged")}\nfunc list${parameters} { send() }`);
    expect(find("server_test.go", functions, ["NewRouter", "ServeHTTP"], () => 1)).toEqual(["list"]);
  });
});

it("grades a criterion by its best test", () => {
  const [hollow, weak, budget] = [
    ["hollow", "no-code"],
    ["unproven", "weak"],
    ["unproven", "budget"],
  ].map(([grade, reason]) => ({ grade, reason }));
  expect([gradeCriterion([hollow]), gradeCriterion([hollow, weak]), gradeCriterion([weak, budget])]).toEqual([
    hollow,
    weak,
    budget,
  ]);
});
