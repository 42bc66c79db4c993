import { styleText } from "node:util";
import { defuseJson, defuseText } from "../base/ci-log.ts";
import { Interrupted } from "../base/errors.ts";
import { oneLine, printable } from "../base/text.ts";
import { Ticker } from "./ticker.ts";

export type Style = "green" | "red" | "yellow" | "dim" | "bold";

/** Results go to standard output, and progress to standard error. Text from elsewhere never carries an escape. */
export class Terminal {
  readonly isJson: boolean;
  /** Whether a person can be asked. */
  readonly isInteractive = process.stdin.isTTY === true && process.stderr.isTTY === true;
  readonly #hasColour = process.stdout.isTTY === true && !process.env.NO_COLOR && process.env.TERM !== "dumb";

  readonly #ticker = process.stderr.isTTY && process.env.TERM !== "dumb" ? new Ticker() : undefined;

  constructor(isJson: boolean) {
    this.isJson = isJson;
  }

  /** Text made safe for a terminal, and coloured if there is one. */
  paint(text: string, style?: Style): string {
    const safe = printable(text);
    return style && this.#hasColour ? styleText(style, safe, { validateStream: false }) : safe;
  }

  /** A painted line for something that could not be read or observed. */
  note(text: string): string {
    return `${this.paint("note", "yellow")}: ${this.paint(oneLine(text))}`;
  }

  /** Prints a result for people, unless JSON was asked for. Its parts must have gone through `paint`. */
  print(text: string): void {
    this.#ticker?.stop();
    if (!this.isJson && text !== "") process.stdout.write(`${defuseText(text).replace(/\n$/, "")}\n`);
  }

  /** The same for plain text, which it paints in one style. */
  printText(text: string, style?: Style): void {
    this.print(this.paint(text, style));
  }

  /** Prints a result for programs, if JSON was asked for. */
  json(value: unknown): void {
    this.#ticker?.stop();
    if (this.isJson) process.stdout.write(`${defuseJson(JSON.stringify(value, null, 2))}\n`);
  }

  readonly log = (line: string): void => {
    this.#ticker?.stop();
    process.stderr.write(`${defuseText(printable(line))}\n`);
  };

  /** Says what is starting, and counts the seconds until something else is printed. */
  readonly progress = (line: string): void => {
    this.log(line);
    this.#ticker?.start();
  };

  error(message: string): void {
    this.log(`Error: ${message}`);
  }

  readonly ask = async (question: string): Promise<string> => {
    this.#ticker?.stop();
    const { createInterface } = await import("node:readline");
    const reader = createInterface({ input: process.stdin, output: process.stderr });
    return new Promise<string>((resolve, reject) => {
      // readline captures Ctrl-C as a key, so SIGINT is raised again. An interrupt does not count as an answer.
      reader.once("SIGINT", () => {
        process.emit("SIGINT");
        reject(new Interrupted());
      });
      reader.once("close", () => resolve(""));
      reader.question(`${printable(question).trimEnd()} `, (answer) => resolve(answer.trim()));
    }).finally(() => reader.close());
  };
}
