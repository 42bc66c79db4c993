import { fenced } from "../../base/markdown/write.ts";
import type { Guidance } from "./guidance.ts";

/** A section of quoted material; nothing when there is none. */
export function quoted(title: string, text: string | undefined, lead?: string): string[] {
  return text ? [`## ${title}`, ...(lead ? [lead] : []), fenced(text, "text")] : [];
}

export function guidanceParts({ criteria, ruleFiles }: Guidance): string[] {
  return [
    ...quoted("This project's own review criteria", criteria),
    ...ruleFiles.flatMap(({ path, text }) => quoted(`Project rules in ${path}`, text)),
  ];
}
