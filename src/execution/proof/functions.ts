import type { SourceFunction } from "../../toolchains/proof-language.ts";
import { toSpan } from "../../toolchains/source/declarations.ts";
import { children, field, type Node, readSyntax } from "../../toolchains/source/grammars.ts";
import { proofLanguage } from "../../toolchains/source/paths.ts";
import { digestCode, readTokens } from "../../toolchains/source/tokens.ts";
import type { FunctionRef } from "../../toolchains/trace.ts";

export type { SourceFunction };

const PYTHON_COMMENT = /^\s*"""[\s\S]*?"""|("""[\s\S]*?"""|".*"|'.*')|#.*/gm;
const COMMENT = /(`[^`]*`|".*"|'.*')|(?<!\S)\/\/.*|(?<!\S)\/\*[\s\S]*?\*\//g;

export function isComponent(file: string): boolean {
  return file.endsWith(".vue");
}

/** The functions of a JavaScript, TypeScript, Vue, Python or Go file, outer ones first. Other files have none. */
export async function readFunctions(file: string, text: string): Promise<SourceFunction[]> {
  if (isComponent(file)) {
    const { keepScripts, readComponent } = await import("../../toolchains/javascript/vue.ts");
    const inner = await readFunctions("script.ts", keepScripts(text));
    return [readComponent(file, text), ...inner.map((each) => ({ ...each, file }))];
  }
  const language = await proofLanguage(file)?.load();
  if (!language) return [];
  return readSyntax(file, text, (root) => {
    const tokens = readTokens(root, text, file.endsWith(".py"));
    return root.descendantsOfType(language.functionTypes).flatMap((node) => {
      const [described, body] = [language.describe(node, file), field(node, "body")];
      if (!described || !body) return [];
      const whole = node.parent?.type === "decorated_definition" ? node.parent : node;
      const parameters = readParameters(node);
      const words = new Set(withoutComments(file, body.text).match(/[\p{L}\p{N}_$]+/gu));
      return {
        ...described,
        ...toSpan(whole),
        file,
        line: whole.startPosition.row + 1,
        endLine: node.endPosition.row + 1,
        bodyLine: body.startPosition.row + 1,
        source: text.slice(whole.startIndex, whole.endIndex),
        digest: digestCode(tokens, toSpan(whole)),
        parameters,
        unusedParameters: words.has("arguments") ? [] : parameters.filter((name) => !words.has(name)),
      };
    });
  });
}

/** The function that a trace names. A trace that points inside a function, as at a small callback, gives that one. */
export function findFunction(functions: readonly SourceFunction[], ref: FunctionRef): SourceFunction | undefined {
  const around = functions.filter(({ line, endLine }) => line <= ref.line && ref.line <= endLine);
  const starting = around.filter(({ bodyLine }) => ref.line <= bodyLine);
  const name = ref.name.split(/[. ]/).at(-1);
  return starting.find((each) => each.name === name) ?? starting.at(-1) ?? around.at(-1);
}

/** Near enough to tell what a body does. Strings are passed over, and a docstring counts as a comment. */
export function withoutComments(file: string, code: string): string {
  return code.replace(file.endsWith(".py") ? PYTHON_COMMENT : COMMENT, (_, string = "") => string);
}

/** The plainly named parameters, less those that say that they are not used. */
function readParameters(node: Node): string[] {
  const list = field(node, "parameter") ? [field(node, "parameter")] : children(field(node, "parameters"));
  return list
    .flatMap((parameter) => {
      if (!parameter || parameter.type === "identifier") return parameter ?? [];
      const named = parameter.childrenForFieldName("name");
      if (named.length > 0 || parameter.type === "parameter_declaration") return named;
      return field(parameter, "pattern") ?? children(parameter).slice(0, 1);
    })
    .filter(({ type, text }) => type === "identifier" && !/^(?:_|self$|cls$)/.test(text))
    .map(({ text }) => text);
}
