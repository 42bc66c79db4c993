import { randomUUID } from "node:crypto";
import { tempRepo } from "./repo.ts";

export const CART = "spec/features/shop/cart/README.md";
export const CART_VIEWS = "spec/features/shop/cart/_verify";

/** A Feature's README. `criteria` lists AC slugs, or maps each to its text. */
export function featureText(criteria, status = "Approved") {
  const entries = Array.isArray(criteria)
    ? criteria.map((slug) => [slug, `**Given** a cart\n**When** it is used\n**Then** ${slug} holds`])
    : Object.entries(criteria);
  const sections = entries.map(([slug, text]) => `### AC: ${slug}\n\n${text}\n`).join("\n");
  return `# Feature: Cart\n\n**Status:** ${status}\n\n## Acceptance Criteria\n\n${sections}\n## Open Questions\n\nNone.\n`;
}

/** A repository with the Feature `shop/cart`, and a second commit that adds `src/cart.js` and claims `claimed`. */
export function featureRepo({ criteria = ["adds", "totals"], claimed, settings, files = {} } = {}) {
  const repo = tempRepo({ [CART]: featureText(criteria), ...(settings && { "verdict.yaml": settings }) });
  const slugs = claimed ?? (Array.isArray(criteria) ? criteria : Object.keys(criteria));
  const trailer = slugs.length > 0 ? `\n\nVerifies: ${slugs.map((slug) => `shop/cart#ac:${slug}`).join(", ")}` : "";
  repo.commit(`Build the cart${trailer}`, { "src/cart.js": "export const cart = [];\n", ...files });
  return repo;
}

/** Settings under which each criterion of `shop/cart` is decided by a command. */
export function checksFor(commands) {
  return {
    checks: Object.fromEntries(Object.entries(commands).map(([slug, command]) => [`shop/cart#ac:${slug}`, command])),
  };
}

/** A repository whose two criteria pass while `src/cart.js` says "cart". */
export function passingRepo(settings = {}) {
  return featureRepo({ settings: { ...checksFor({ adds: "grep -q cart src/cart.js", totals: "true" }), ...settings } });
}

/** `{ slug: "pass/check" }` for each criterion of a receipt. */
export function verdictsOf(receipt) {
  return Object.fromEntries(
    receipt.criteria.map(({ id, verdict, by }) => [id.replace(/^.*#(ac:)?/, ""), `${verdict}/${by}`]),
  );
}

/** An event in the strict envelope, as SpecScore's own command writes it. */
export function strictEvent(name, payload = { feature_slug: "shop/cart" }, artifact = {}) {
  return {
    name,
    version: 1,
    uuid: randomUUID(),
    timestamp: new Date().toISOString(),
    actor: { kind: "skill", id: "implement" },
    artifact: { type: "plan", id: "cart-plan", path: "spec/plans/cart-plan.md", revision: "uncommitted", ...artifact },
    payload,
  };
}
