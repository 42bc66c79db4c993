import { unique } from "./collections.ts";
import { escapeRegExp } from "./text.ts";

export const REDACTED = "[redacted]";
/** Shorter text is too likely to be an ordinary word or number. */
export const SHORTEST_SECRET = 8;
/** Beyond this, a pattern would be too large to compile. Such a secret is still found as it is, and line by line. */
const LONGEST_PATTERN = 2_000;
/** How JSON, source code, shells, URLs, XML and Markdown write a character that is no letter or digit. */
const ESCAPED = String.raw`\\{1,4}(?:[nrt]|u[\da-fA-F]{4}|x[\da-fA-F]{2})|(?:%(?:25)?[\da-fA-F]{2}){1,4}|&(?:amp;)?#?\w{1,8};|'\\''|\+`;

/** One secret value, in the forms in which programs print it. */
export class Secret {
  readonly value: string;
  readonly #forms: string[];
  readonly #longestWord: string;
  #escaped: RegExp | undefined;

  constructor(value: string) {
    this.value = value;
    const bytes = Buffer.from(value);
    const derived = [
      ...base64Forms(bytes),
      bytes.toString("hex"),
      ...value.split(/\r?\n/),
      ...credentialsInside(value),
    ];
    const forms = unique([value, ...derived.filter(({ length }) => length >= SHORTEST_SECRET)]);
    this.#forms = forms.sort((a, b) => b.length - a.length);
    this.#longestWord = value.split(/[^A-Za-z\d]/).reduce((a, b) => (b.length > a.length ? b : a));
  }

  redact(text: string): string {
    const mayBeEscaped = this.value.length <= LONGEST_PATTERN && text.includes(this.#longestWord);
    return this.#forms.reduce(redactForm, mayBeEscaped ? text.replace(this.#escapedPattern(), REDACTED) : text);
  }

  #escapedPattern(): RegExp {
    const anySpelling = (character: string): string => String.raw`(?:\\{0,3}${escapeRegExp(character)}|${ESCAPED})`;
    // A backslash has fewer spellings, since a run of them could otherwise be split in countless ways.
    this.#escaped ??= new RegExp(
      this.value.replace(/\\+|[^A-Za-z\d]/gu, (found) =>
        found.startsWith("\\") ? String.raw`(?:\\|%5[cC]){1,${4 * found.length}}` : anySpelling(found),
      ),
      "g",
    );
    return this.#escaped;
  }
}

/**
 * Base64 takes three bytes at a time, so inside longer text, such as `user:password` in a Basic header, a value has three
 * encodings. The characters at each end also depend on its neighbours, and are left out.
 */
function base64Forms(bytes: Buffer): string[] {
  const inner = [0, 1, 2].map((shift) => {
    const encoded = Buffer.concat([Buffer.alloc(shift), bytes]).toString("base64");
    return encoded.slice(Math.ceil((shift * 8) / 6), Math.floor(((shift + bytes.length) * 8) / 6));
  });
  const whole = bytes.toString("base64");
  // The base64 command wraps its lines at 76 characters.
  const forms = [whole, ...inner, ...(whole.match(/.{1,76}/g) ?? [])];
  return [...forms, ...inner.map((form) => form.replaceAll("+", "-").replaceAll("/", "_"))];
}

/** The token of `Bearer <token>`, a cookie's value, or the password in a connection string: each gets printed alone. */
function credentialsInside(value: string): string[] {
  const passwords = [...value.matchAll(/:\/\/[^\s:/@]*:([^\s/@]+)@|(?:password|pwd)=([^\s;&]+)/gi)];
  const words = value
    .split(/[\s;,&=:@/?"']/)
    .filter((word) => word.length >= 12 && /\d/.test(word) && /[a-z]/i.test(word));
  const afterScheme = /^(?:Bearer|Basic|Token) (\S+)$/i.exec(value)?.slice(1) ?? [];
  return [...passwords.map((match) => match[1] ?? match[2] ?? ""), ...words, ...afterScheme];
}

/** Also takes out a secret's beginning where an ellipsis cuts it short, as summaries and test runners do. */
function redactForm(text: string, secret: string): string {
  const opening = secret.slice(0, SHORTEST_SECRET);
  if (!text.includes(opening)) return text;
  const rest = text.replaceAll(secret, REDACTED);
  let [kept, from] = ["", 0];
  for (const { index: cut } of rest.matchAll(/…|\.{3}/g)) {
    const before = rest.slice(from, cut);
    let start = before.indexOf(opening, before.length - secret.length);
    while (start >= 0 && !secret.startsWith(before.slice(start))) start = before.indexOf(opening, start + 1);
    kept += start < 0 ? before : before.slice(0, start) + REDACTED;
    from = cut;
  }
  return kept + rest.slice(from);
}

const SHORTEST_PIECE = 6;

/** Finds pieces of secrets, as a test runner shows them when it shortens a value or compares it with a similar one. */
export class SecretPieces {
  readonly #pieces = new Set<string>();

  constructor(values: readonly string[]) {
    // The rest of a URL or a path is common text, such as "localhost".
    const parts = values.flatMap((value) => (/:\/\/|^\.?\/.*\//.test(value) ? credentialsInside(value) : value));
    for (const part of parts) {
      for (let at = 0; at + SHORTEST_PIECE <= part.length; at++) this.#pieces.add(part.slice(at, at + SHORTEST_PIECE));
    }
  }

  redact(text: string): string {
    if (this.#pieces.size === 0) return text;
    const isPiece = (at: number): boolean => this.#pieces.has(text.slice(at, at + SHORTEST_PIECE));
    let [kept, from] = ["", 0];
    for (let start = 0; start < text.length; start++) {
      if (!isPiece(start)) continue;
      let last = start;
      while (isPiece(last + 1)) last++;
      const end = last + SHORTEST_PIECE;
      const piece = text.slice(start, end);
      const isCut =
        /(?:…|\.{3})$/.test(text.slice(Math.max(start - 3, 0), start)) || /^(?:…|\.{3})/.test(text.slice(end, end + 3));
      // A short run of letters may be a word that the secret happens to hold, and one inside a hash is there by chance.
      const isInsideWord = /^\w\w$/.test(text.charAt(start - 1) + text.charAt(end));
      const isKeyLike =
        piece.length >= SHORTEST_SECRET && /[a-z]\d|\d[a-z]|[a-z\d][^a-z\d\s]+[a-z\d]/i.test(piece) && !isInsideWord;
      if (isCut || piece.length >= 12 || isKeyLike) {
        kept += start < from ? "" : text.slice(from, start) + REDACTED;
        from = end;
      }
      start = last;
    }
    return kept + text.slice(from);
  }
}
