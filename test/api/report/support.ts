import { CART, featureText } from "../../support/feature.ts";
import { tempRepo } from "../../support/repo.ts";

export const HOSTILE = `</script><img src=x onerror="window.broken=1"> ]]> & "q" | [link](https://example.com) **bold** \`tick {0} \uffff`;
export const featurePath = (slug) => CART.replace("shop/cart", slug);

/** A subject in each state. `broken#ac:totals` passed in the first run, and broke at `brokeAt`. */
export async function mixedRepo() {
  const checks = {
    "good#ac:works": "echo all is well",
    "broken#ac:adds": "true",
    "broken#ac:totals": "cat total.txt; grep -q 42 total.txt",
    "partial#ac:done": "true",
    "old#ac:works": "true",
    "damaged#ac:works": "echo to be damaged",
  };
  const repo = tempRepo({
    "verdict.yaml": { checks, feature: { map_by: ["tests"] } },
    "total.txt": "42\n",
    [featurePath("good")]: featureText(["works"]),
    [featurePath("broken")]: featureText({ adds: "Adds an item", totals: HOSTILE }),
    [featurePath("partial")]: featureText(["done", "later"]),
    [featurePath("old")]: featureText(["works"]),
    [featurePath("damaged")]: featureText(["works"]),
    [featurePath("new")]: featureText(["works"]),
  });
  await repo.verdict("verify", "old", "broken");
  const brokeAt = repo.commit("Break the total", { "total.txt": `${HOSTILE}\n` }).slice(0, 7);
  const { receipts } = (await repo.verdict("verify", "good", "broken", "partial", "damaged", "--json")).json;
  repo.write({ [receipts.at(-1).evidence[0]]: "edited\n" });
  return { repo, brokeAt };
}
