import { type Language, languageOf } from "../../toolchains/source/paths.ts";
import type { ProofLanguage } from "./language.ts";
import { go } from "./languages/go.ts";
import { python } from "./languages/python.ts";
import { script } from "./languages/script.ts";

const LANGUAGES: Partial<Record<Language, ProofLanguage>> = { script, python, go };

/** Undefined where a proof cannot edit the file. */
export function proofLanguage(file: string): ProofLanguage | undefined {
  return LANGUAGES[languageOf(file) ?? "other"];
}
