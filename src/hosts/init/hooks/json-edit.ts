import { createScanner, getNodeValue, type Node, type ParseError, parseTree } from "jsonc-parser";
import { Refusal } from "../../../base/errors.ts";

// Adds to a JSON file, or takes from it, and leaves every other byte: comments, order, indentation and line ends.
// The parser's own `modify` formats the neighbouring lines again, and drops comments beside what it removes.

export class JsonFile {
  readonly #name: string;
  readonly #newline: string;
  #text: string;

  constructor(name: string, text: string, newline: string) {
    this.#name = name;
    this.#newline = newline;
    this.#text = text.trim() === "" ? `{}${newline}` : text;
  }

  get text(): string {
    return this.#text;
  }

  get(path: readonly string[]): unknown {
    const node = this.#find(path);
    return node && getNodeValue(node);
  }

  /** Sets a key that is absent, and makes the objects above it. */
  add(path: readonly string[], value: unknown): void {
    const [key, above] = [path.at(-1) ?? "", path.slice(0, -1)];
    const parent = this.#find(above);
    if (!parent) this.add(above, { [key]: value });
    else if (!this.#find(path)) this.#insert(parent, `${JSON.stringify(key)}: `, value);
  }

  append(path: readonly string[], item: unknown): void {
    const list = this.#find(path);
    if (!list) this.add(path, [item]);
    else if (list.type === "array") this.#insert(list, "", item);
    else throw this.#refuse(list.offset, `${path.join(".")} must be a list`);
  }

  /** Removes a member, and each list or object that this leaves empty. */
  remove(path: readonly (string | number)[]): void {
    const node = this.#find(path);
    const member = node?.parent?.type === "property" ? node.parent : node;
    if (!member?.parent) return;
    const isAlone = member.parent.children?.length === 1;
    if (isAlone && path.length > 1 && !this.#hasComment(member.parent)) this.remove(path.slice(0, -1));
    else this.#cut(member);
  }

  #find(path: readonly (string | number)[]): Node | undefined {
    const errors: ParseError[] = [];
    let node = parseTree(this.#text, errors, { allowTrailingComma: true });
    if (errors[0]) throw this.#refuse(errors[0].offset, "this is not valid JSON");
    if (node?.type !== "object") throw this.#refuse(0, "the file must hold one JSON object");
    for (const [depth, key] of path.entries()) {
      if (!node) return undefined;
      if (typeof key === "number") node = node.children?.[key];
      // Of two equal keys, the hosts read the last.
      else if (node.type === "object")
        node = node.children?.findLast(({ children }) => children?.[0]?.value === key)?.children?.[1];
      else throw this.#refuse(node.offset, `${path.slice(0, depth).join(".")} must be an object`);
    }
    return node;
  }

  #insert(container: Node, label: string, value: unknown): void {
    const text = this.#text;
    const last = container.children?.at(-1);
    const close = end(container) - 1;
    const at = text.slice(0, close).replace(/[ \t\r\n]+$/, "").length;
    const spansLines = text.slice(container.offset, close).includes("\n");

    const unit = /^([ \t]+)"/m.exec(text)?.[1] ?? "  ";
    const outer = this.#indentAt(container.offset);
    const indent = last ? this.#indentAt(last.offset) : outer + unit;
    const lines = `\n${label}${JSON.stringify(value, null, unit)}`.replaceAll("\n", this.#newline + indent);
    const member = last && !spansLines ? ` ${label}${JSON.stringify(value)}` : lines;

    const endsInComma = last !== undefined && this.#commaAfter(last) !== undefined;
    const closing = last || spansLines ? "" : this.#newline + outer;
    this.#splice(at, at, `${member}${endsInComma ? "," : ""}${closing}`);
    if (last && !endsInComma) this.#splice(end(last), end(last), ",");
  }

  #cut(member: Node): void {
    const siblings = member.parent?.children ?? [];
    const previous = siblings[siblings.indexOf(member) - 1];
    const commaAfter = this.#commaAfter(member);
    const commaBefore = commaAfter === undefined && previous ? this.#commaAfter(previous) : undefined;
    if (commaAfter !== undefined) this.#splice(commaAfter, commaAfter + 1, "");
    // Its line goes with it, unless something else stands there.
    const endsLine = /^[ \t]*\r?\n/.test(this.#text.slice(end(member)));
    const start = this.#text.slice(0, member.offset).replace(endsLine ? /(?:\r?\n)?[ \t]*$/ : / ?$/, "").length;
    this.#splice(start, end(member), "");
    if (commaBefore !== undefined) this.#splice(commaBefore, commaBefore + 1, "");
  }

  #commaAfter(node: Node): number | undefined {
    const scanner = createScanner(this.#text, true);
    scanner.setPosition(end(node));
    scanner.scan();
    return this.#text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
  }

  /** Beside the only member of a container. */
  #hasComment(container: Node): boolean {
    const [member = container] = container.children ?? [];
    const around = this.#text.slice(container.offset, member.offset) + this.#text.slice(end(member), end(container));
    return around.includes("/");
  }

  #indentAt(offset: number): string {
    return /^[ \t]*/.exec(this.#text.slice(this.#text.lastIndexOf("\n", offset) + 1))?.[0] ?? "";
  }

  #splice(from: number, to: number, inserted: string): void {
    this.#text = this.#text.slice(0, from) + inserted + this.#text.slice(to);
  }

  #refuse(offset: number, fault: string): Refusal {
    const line = this.#text.slice(0, offset).split("\n").length;
    return new Refusal("BAD_HOST_SETTINGS", `${this.#name}:${line}: ${fault}. Correct it and try again.`);
  }
}

function end({ offset, length }: Node): number {
  return offset + length;
}
