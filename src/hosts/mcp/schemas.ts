// JSON Schemas of what the tools take and give. A result may gain fields, so only inputs are closed.

export type Schema = Record<string, unknown>;

export const text = (description?: string): Schema => ({ type: "string", description });
export const flag = (description?: string): Schema => ({ type: "boolean", description });
export const count = (description?: string): Schema => ({ type: "integer", minimum: 0, description });
export const list = (items: Schema, description?: string): Schema => ({ type: "array", items, description });
export const record = (properties: Record<string, Schema>, description?: string): Schema => ({
  type: "object",
  properties,
  description,
});

const counts = (...names: string[]): Schema => record(Object.fromEntries(names.map((name) => [name, count()])));
const PLACE = text("file:line");
const UNSEEN = list(text(), "What looks like a criterion or a binding, and was not read as one");

export const PAGE_INPUT = { offset: count("Where to go on from: the next_offset of the last page") };
const PAGE = { total: count(), next_offset: count("Present when there are more") };

/** Any tool may answer with these alone. */
export const RUNNING = {
  running: text("The work goes on, and nothing is decided yet. Pass this id to the wait tool"),
  hint: text(),
  progress: text("The step that it has reached"),
};

export const DONE = {
  done: flag("True only when next and review are both empty"),
  outdated: flag("Files changed since the run began, so done is false. Call it again"),
  worktree: text("The folder that was checked"),
  since: text(),
  base: text("The commit that the work is measured from"),
  changed: count("How many files differ from the base"),
  totals: counts("proven", "unproven", "failing", "open"),
  claims: list(record({ criterion: text(), by: text("Where it is claimed"), holds: flag(), proof: text("Its grade") })),
  next: list(
    record({ do: text(), criterion: text(), text: text(), at: PLACE, why: text(), run: text("A command to run") }),
    "What you must fix",
  ),
  review: list(
    record({ what: text(), at: text(), why: text(), before: text(), after: text() }),
    "What needs a person. Undo it, or tell your user",
  ),
  doubts: list(record({ what: text(), at: text(), why: text() }), "These fail nothing"),
  omitted: count("How many items were left off these lists"),
  receipts: list(text(), "Ids for the show tool"),
};

export const CRITERIA = {
  criteria: list(
    record({ id: text(), text: text(), at: PLACE, tests: list(text()), checks: list(text()), problems: list(text()) }),
  ),
  unseen: UNSEEN,
  dead: list(record({ message: text(), at: PLACE }), "Bindings that lead nowhere"),
  ...PAGE,
};

export const STATUS = {
  subjects: list(record({ gate: text(), subject: text(), freshness: text("Only a current verdict counts") })),
  totals: counts("passing", "failing", "unverified", "waived", "open"),
  ...PAGE,
};

export const SHOW = {
  id: text(),
  subject: text(),
  outcome: text(),
  freshness: text("Whether this run is still the subject's verdict"),
  state: text("The outcome in words: partial means that only criteria with no test are left"),
  findings: list(record({ severity: text(), summary: text() })),
  review: list(record({ at: text(), why: text() }), "What needs a person"),
  criteria: list(
    record({ id: text(), verdict: text(), state: text("open means that it has no test"), justification: text() }),
    "Failures first",
  ),
  evidence: { type: "object", additionalProperties: text(), description: "The end of each output, by its path" },
  ...PAGE,
};

export const SUGGEST = {
  suggestions: list(
    record({
      criterion: text(),
      text: text(),
      tests: list(record({ id: text(), at: PLACE, score: { type: "number" } }), "Best first. None may fit"),
    }),
  ),
  unseen: UNSEEN,
  ...PAGE,
};

export const BIND = { criterion: text(), tests: list(text(), "All that the file now binds to it"), file: text() };
