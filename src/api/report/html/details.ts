import { remember } from "../../../base/collections.ts";
import { printable, truncate } from "../../../base/text.ts";
import type { Decision, Evidence, Proof, Receipt } from "../../../generated/receipt.ts";
import type { Ledger } from "../../../ledger/ledger.ts";
import { receiptPath } from "../../../ledger/paths.ts";
import { stateOf } from "../overview.ts";
import { DECIDERS } from "../wording.ts";

const KIB = 1024;
const TEXT_CHARACTERS = 32 * KIB;
const IMAGE_BYTES = 512 * KIB;
const ALL_FILES_CHARACTERS = 4 * KIB * KIB;
const FIELD_CHARACTERS = 4_000;
const MOST_ITEMS = 50;
const IMAGE_TYPES: Record<string, string> = { png: "image/png", jpg: "image/jpeg", jpeg: "image/jpeg" };

/** What the page's dialog shows. Most runs repeat the one before, so equal panels are kept once. */
interface Panel {
  state: string;
  facts: [name: string, value: string][];
  evidence: { label: string; file?: string }[];
}

type Embedded = { text: string } | { image: string } | { note: string };

/** Collects what lies one click behind the grid, within a bound on its size. */
export class Details {
  readonly #ledger: Ledger;
  readonly #panels = new Map<string, number>();
  readonly #files = new Map<string, Embedded>();
  #room = ALL_FILES_CHARACTERS;
  /** How many evidence files were cut, or did not fit. */
  abridged = 0;

  constructor(ledger: Ledger) {
    this.#ledger = ledger;
  }

  /** Embeds a receipt's evidence ahead of the rest, which may not fit. */
  favour(receipt: Receipt): void {
    for (const file of receipt.evidence) this.#embed(file);
  }

  ofDecision({ verdict, by, text, justification, location, rerun, commits, evidence, proof }: Decision): number {
    const claims = commits.map((sha) => sha.slice(0, 7)).join(" ");
    const facts = { "Decided by": DECIDERS[by], Why: justification, Criterion: text, "Written at": location };
    return this.#add(
      verdict,
      Object.entries({ ...facts, ...describeProof(proof), "Claimed by": claims, Rerun: rerun }),
      evidence,
    );
  }

  ofRun(receipt: Receipt): number {
    const { label, findings, unseen, usage, attestation, criteria } = receipt;
    const listed = [...criteria, ...findings].flatMap(({ evidence = [] }) => evidence.map(({ ref }) => ref));
    const isListed = new Set(listed);
    const others = receipt.evidence.filter((ref) => !isListed.has(ref)).map((ref): Evidence => ({ kind: "file", ref }));
    const facts: [string, string | undefined][] = [
      ["Verdict", label],
      ["Attested", attestation && [attestation.decision, attestation.by, attestation.note].filter(Boolean).join(" · ")],
      ["Judge", [usage.judge, ...(usage.models ?? [])].filter(Boolean).join(" · ")],
      ["Receipt", receiptPath(receipt)],
      ...findings.map(({ severity, summary, location, detail }): [string, string] => [
        severity,
        [summary, location, detail].filter(Boolean).join("\n"),
      ]),
      ...unseen.map((note): [string, string] => ["Unseen", note]),
    ];
    return this.#add(stateOf(receipt), facts, [...findings.flatMap(({ evidence = [] }) => evidence), ...others]);
  }

  /** JSON that cannot end the script element that holds it. */
  toJson(): string {
    const files = JSON.stringify(Object.fromEntries(this.#files));
    return `{"panels":[${[...this.#panels.keys()].join(",")}],"files":${files}}`.replaceAll("<", "\\u003c");
  }

  #add(state: string, facts: [string, string | undefined][], evidence: readonly Evidence[]): number {
    const given = facts.flatMap(([name, value]): Panel["facts"] =>
      value ? [[printable(name), truncate(printable(value), FIELD_CHARACTERS)]] : [],
    );
    const rest = Math.max(0, given.length - MOST_ITEMS) + Math.max(0, evidence.length - MOST_ITEMS);
    const panel: Panel = {
      state,
      facts: given.slice(0, MOST_ITEMS),
      evidence: evidence.slice(0, MOST_ITEMS).map((item) => this.#item(item)),
    };
    if (rest > 0) panel.facts.push(["Left out", `${rest} more items, which the receipt holds`]);
    return remember(this.#panels, JSON.stringify(panel), () => this.#panels.size);
  }

  #item({ kind, ref, label, location, resolved }: Evidence): Panel["evidence"][number] {
    const isReference = kind === "test" || kind === "citation";
    const words = [isReference && ref, label, location !== ref && location, resolved === false && "leads nowhere"];
    const described = truncate(printable([kind, ...words].filter(Boolean).join(" · ")), FIELD_CHARACTERS);
    if (isReference) return { label: described };
    this.#embed(ref);
    return { label: described, file: ref };
  }

  #embed(file: string): void {
    remember(this.#files, file, () => {
      const embedded = this.#room > 0 ? this.#read(file) : this.#leaveOut(file);
      this.#room -= "note" in embedded ? 0 : JSON.stringify(embedded).length;
      return embedded;
    });
  }

  #read(file: string): Embedded {
    const bytes = this.#ledger.evidence(file);
    if (!bytes) return { note: `${file} is missing or damaged.` };
    if (file.endsWith(".txt")) return { text: this.#cut(printable(bytes.toString()), file) };
    const type = IMAGE_TYPES[file.slice(file.lastIndexOf(".") + 1)];
    if (!type || bytes.length > IMAGE_BYTES) return this.#leaveOut(file);
    return { image: `data:${type};base64,${bytes.toString("base64")}` };
  }

  #cut(text: string, file: string): string {
    if (text.length <= TEXT_CHARACTERS) return text;
    this.abridged++;
    const note = `[${text.length - TEXT_CHARACTERS} characters left out here. All of it is in ${file}]`;
    return `${text.slice(0, TEXT_CHARACTERS / 2)}\n\n${note}\n\n${text.slice(-TEXT_CHARACTERS / 2)}`;
  }

  #leaveOut(file: string): Embedded {
    this.abridged++;
    return { note: `Left out of this page. It is in ${file}` };
  }
}

function describeProof(proof: Proof | undefined): Record<string, string | undefined> {
  if (!proof) return {};
  const { grade, summary, test, edit, failure } = proof;
  return {
    Proof: edit && failure ? grade : `${grade}: ${summary}`,
    Test: test,
    Edit: edit && [`It failed ${edit.description}`, edit.location].filter(Boolean).join("\n"),
    Assertion: failure && [failure.message, failure.location].filter(Boolean).join("\n"),
  };
}
