import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { once, stringsIn } from "./collections.ts";
import { REDACTED } from "./secret.ts";

/** These take out a whole URL where we hide only its password, or would let printed text switch the others off. */
const UNUSED_RULES = /basicauth|database-connection-string|filter-comments/;
/** No token is shorter, and most text has no such run, which spares it the rules. */
const MAY_HOLD_TOKEN = /[\w+/-]{16}/;

/** What secretlint's rules for source files leave to be found in a program's output. Group 1 stays. */
const OTHER_SHAPES = [
  /(:\/\/[^\s:/@]{0,200}:)[^\s/@]{1,200}(?=@)/g,
  /(\b(?:authorization\W{1,8}(?:bearer|basic|token)|bearer(?= \S{0,40}\d)) )[\w+/.~=-]{8,}/gi,
  /(;\s?(?:password|pwd)=)[^\s;"']{1,200}(?<!\\)/gi,
  /()\beyJ[\w-]{8,2000}\.eyJ[\w-]{8,8000}\.[\w-]{8,}/g,
  /()\b(?:sk-(?=[\w-]{0,60}\d)[\w-]{32,255}|[sr]k_live_\w{20,255}|AKIA[A-Z0-9]{16})/g,
  // A key that was cut short, or whose line ends were escaped, is no longer one that secretlint accepts.
  /()-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\w\s+/=\\:,]{0,8000}(?:-----END [A-Z ]{0,20}PRIVATE KEY-----)?/g,
];

/** Takes out what has the shape of a token, whether or not any variable holds it. */
export function redactTokens(text: string): string {
  const rest = OTHER_SHAPES.reduce((kept, shape) => kept.replace(shape, `$1${REDACTED}`), text);
  if (!MAY_HOLD_TOKEN.test(rest)) return rest;
  return scanner()(rest).reduce((kept, token) => kept.replaceAll(token, REDACTED), rest);
}

/** secretlint's engine is asynchronous and evidence is named as it is added, so its rules are called directly. */
const scanner = once(() => {
  let content = "";
  let found = new Set<string>();
  const context = {
    sharedOptions: {},
    createTranslator: () => (_id: string, values: object) => values,
    report({ message, range }: { message: object | undefined; range: [number, number] }): void {
      // Some rules give the token's length from where its name starts, but each names the token in its message.
      const named = stringsIn(Object.values(message ?? {})).find(({ length }) => length === range[1] - range[0]);
      found.add(named ?? content.slice(...range));
    },
  };
  const handlers = rules
    .filter(({ meta }) => !UNUSED_RULES.test(meta.id))
    .map((rule) => rule.create(context as never, {}));
  return (text: string): string[] => {
    [content, found] = [text, new Set()];
    for (const handler of handlers) handler.file?.({ content, ext: ".txt" } as never);
    return [...found].filter(Boolean);
  };
});
