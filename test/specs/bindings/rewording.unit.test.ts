import { describe, expect, it } from "vitest";
import { bindingRecord, wordsDigest } from "../../../src/specs/bindings/binding.ts";
import { criterionNames, withAliases } from "../../../src/specs/bindings/names.ts";
import { isLightEdit, reconcile } from "../../../src/specs/bindings/rewording.ts";

const [ADDS, TOTALS, PAYS] = ["It adds an item to the cart", "The total includes tax", "Paying empties everything"];
const listed = (...texts) => texts.map((text, index) => ({ id: `s#ac:${index + 1}`, text }));
const marker = (number, name, digest = name) => ({
  ...{ criterion: `s#ac:${number}`, written: `s#ac:${number}`, origin: "comment", target: name },
  test: { file: "a.test.js", declaration: { digest } },
});
const remembered = (criteria, bindings) =>
  criteria.map((criterion) => ({
    ...{ ...criterion, words: wordsDigest(criterion), aliases: [] },
    bindings: bindings.filter((binding) => binding.criterion === criterion.id).map(bindingRecord),
  }));

/** Verifies each version in turn, and gives the last one's bindings as "criterion test", with "!" if it cannot count. */
function afterVersions(positional, ...versions) {
  let [earlier, last] = [[], undefined];
  for (const [criteria, markers] of versions) {
    const names = criterionNames(withAliases(criteria, [{ criteria: earlier }]));
    const written = markers.flatMap((each) =>
      names.has(each.written) ? { ...each, criterion: names.get(each.written) } : [],
    );
    last = reconcile(written, { criteria, earlier: earlier.length > 0 ? [earlier] : [], positional });
    earlier = remembered(withAliases(criteria, [{ criteria: earlier }]), last.bindings).map((each, index) => ({
      ...each,
      aliases: withAliases(criteria, [{ criteria: earlier }])[index].aliases ?? [],
    }));
  }
  const bindings = last.bindings.map(
    ({ criterion, target, problem }) => `${criterion.slice(5)} ${target}${problem ? "!" : ""}`,
  );
  return { bindings: bindings.sort(), findings: last.findings.map(({ kind }) => kind) };
}

describe.each([true, false])("with positional ids: %s", (positional) => {
  const markers = [marker(1, "adds"), marker(2, "totals")];
  const first = [listed(ADDS, TOTALS), markers];

  it("passes no new criterion on the test of a deleted one, in any later run", () => {
    const next = [listed(TOTALS, PAYS), markers];
    for (const versions of [[next], [next, next]]) {
      expect(afterVersions(positional, first, ...versions).bindings).toEqual(["1 adds!", "1 totals"]);
    }
  });

  it("follows a swap, and accepts the ids once they are moved", () => {
    const swapped = listed(TOTALS, ADDS);
    expect(afterVersions(positional, first, [swapped, markers]).bindings).toEqual(["1 totals", "2 adds"]);
    const moved = [swapped, [marker(2, "adds"), marker(1, "totals")]];
    expect(afterVersions(positional, first, [swapped, markers], moved)).toEqual({
      bindings: ["1 totals", "2 adds"],
      findings: [],
    });
  });

  it("follows no test that was rewritten while its criterion moved", () => {
    const next = [listed(PAYS, ADDS), [marker(1, "adds", "edited")]];
    expect(afterVersions(positional, [listed(ADDS), [marker(1, "adds")]], next).bindings).toEqual(["1 adds!"]);
  });

  it("forgets the doubt when the words come back", () => {
    expect(afterVersions(positional, first, [listed(TOTALS, PAYS), markers], first).bindings).toEqual([
      "1 adds",
      "2 totals",
    ]);
  });
});

describe("other words under the same id", () => {
  const first = [listed(ADDS), [marker(1, "adds")]];
  const reworded = [listed(PAYS), [marker(1, "adds")]];

  it("are another criterion where ids are positions", () => {
    expect(afterVersions(true, first, reworded).bindings).toEqual(["1 adds!"]);
  });

  it("are reported elsewhere, until the test changes", () => {
    expect(afterVersions(false, first, reworded, reworded)).toEqual({
      bindings: ["1 adds"],
      findings: ["suspect-binding"],
    });
    expect(afterVersions(false, first, reworded, [listed(PAYS), [marker(1, "adds", "edited")]]).findings).toEqual([]);
  });

  it.each([
    ["It joins wrods with a dash", "It joins words with a dash", true],
    ["A slug has at most 40 letters", "A slug has at most 20 letters", false],
    ["It does keep the accents", "It does not keep the accents", false],
    [ADDS, TOTALS, false],
  ])("%j to %j is a light edit: %s", (before, after, expected) => expect(isLightEdit(before, after)).toBe(expected));
});
