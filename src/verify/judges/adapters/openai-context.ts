import { sumAt } from "./json.ts";

// Ollama drops the start of a conversation that outgrows its context, and says nothing. The start holds the question,
// so the model would answer without it. The only sign is a count of input tokens that is too low for what was sent.

/** Our tools' declarations alone take more, so a lower figure is no real count. */
const LEAST_REAL_COUNT = 256;
/** A gateway may send two turns to providers that count a little differently. */
const TOLERANCE = 0.9;

/** Whether the endpoint read less than it was sent. `added` is the text that is new since the `previous` completion. */
export function wasInputCut(completion: unknown, previous: unknown, added: string): boolean {
  const read = countInputTokens(completion);
  // No word takes less than one token.
  const words = added.match(/\p{L}+|\p{N}+/gu)?.length ?? 0;
  return read >= LEAST_REAL_COUNT && read < countInputTokens(previous) * TOLERANCE + words;
}

function countInputTokens(completion: unknown): number {
  return sumAt([completion], "usage.prompt_tokens", "usage.cache_read_input_tokens") ?? 0;
}
