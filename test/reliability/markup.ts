import fc from "fast-check";

/** The pieces from which Markdown, YAML and terminals make structure. */
export const MARKS = [
  ...["#", "## ", "### ", "|", "\\", "`", "```", "~~~", "*", "**", "_", "__", "-", "- ", "---", "+", "=", ">", "1.", "1)"],
  ...["<", "<b>", "<!--", "-->", "[", "]", "](", "![", "]:", "(", ")", "- [ ] ", ":", ": ", '"', "'", "{", "}", "&a", ","],
  ...[" ", "    ", "\t", "\n", "\n\n", "\r", "\0", "\u001b[31m", "\u0085", "\u00a0", "\u2028", "\ufeff", "a", "é", "😀"],
];

export const markup = fc.array(fc.constantFrom(...MARKS), { maxLength: 8 }).map((pieces) => pieces.join(""));
