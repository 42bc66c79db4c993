import { printable } from "../../base/text.ts";

/** Finished HTML or XML. Only `markup` makes one from other text, so nothing can reach a page unescaped. */
export class Markup {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

type Part = Markup | string | number | false | undefined | readonly Part[];

/** A template whose values stay text, in elements and in quoted attributes alike. */
export function markup(template: TemplateStringsArray, ...values: Part[]): Markup {
  return new Markup(template.map((piece, index) => piece + written(values[index])).join(""));
}

function written(part: Part): string {
  if (part === undefined || part === false) return "";
  if (part instanceof Markup) return part.text;
  if (typeof part === "object") return part.map(written).join("");
  // XML has no way to write a lone surrogate or these two non-characters.
  return printable(String(part))
    .replace(/[\p{Cs}\ufffe\uffff]/gu, "\ufffd")
    .replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
}
