/** What a run of a suite would do. */
export interface SuiteForecast {
  suite: string;
  /** With no `file`, the reason is about the suite as a whole. */
  run: { file?: string; reason: string }[];
  reused: string[];
}
