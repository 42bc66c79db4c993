import { stripVTControlCharacters } from "node:util";

/** Rows in aligned columns. Cells may be coloured. */
export function table(rows: readonly (readonly string[])[], indent = ""): string {
  const widthOf = (cell: string): number => [...stripVTControlCharacters(cell)].length;
  const widths: number[] = [];
  for (const row of rows)
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, widthOf(cell));
  const pad = (cell: string, column: number): string => cell + " ".repeat((widths[column] ?? 0) - widthOf(cell));
  return rows.map((row) => (indent + row.map(pad).join("  ")).trimEnd()).join("\n");
}
