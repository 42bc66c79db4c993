import { remember } from "../../../base/collections.ts";

// BM25's usual constants: how soon repeats of a term stop counting, and how much a long text is discounted.
const SATURATION = 1.2;
const LENGTH_DISCOUNT = 0.75;

/** BM25 over one field. Scores go into one array for all documents, so that a thousand long queries take a second. */
export class SearchIndex {
  readonly #postings = new Map<string, { documents: number[]; scores: number[] }>();
  readonly #size: number;

  constructor(documents: readonly (readonly string[])[]) {
    this.#size = documents.length;
    const meanLength = documents.reduce((sum, { length }) => sum + length, 0) / documents.length;
    for (const [document, terms] of documents.entries()) {
      const counts = new Map<string, number>();
      for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + 1);
      const norm = SATURATION * (1 - LENGTH_DISCOUNT + (LENGTH_DISCOUNT * terms.length) / meanLength);
      for (const [term, count] of counts) {
        const posting = remember(this.#postings, term, () => ({ documents: [], scores: [] }));
        posting.documents.push(document);
        posting.scores.push((count * (SATURATION + 1)) / (count + norm));
      }
    }
    for (const [term, posting] of this.#postings) {
      const rarity = this.rarity(term);
      posting.scores = posting.scores.map((score) => score * rarity);
    }
  }

  /** Highest for a term that no document has. */
  rarity(term: string): number {
    const count = this.#postings.get(term)?.documents.length ?? 0;
    return Math.log(1 + (this.#size - count + 0.5) / (count + 0.5));
  }

  /** Adds each document's score for the query, whose terms have weights, to `totals`. */
  addScores(query: ReadonlyMap<string, number>, fieldWeight: number, totals: Float64Array): void {
    for (const [term, weight] of query) {
      const { documents = [], scores = [] } = this.#postings.get(term) ?? {};
      for (let at = 0; at < documents.length; at++) {
        const document = documents[at] ?? 0;
        totals[document] = (totals[document] ?? 0) + (scores[at] ?? 0) * weight * fieldWeight;
      }
    }
  }
}
