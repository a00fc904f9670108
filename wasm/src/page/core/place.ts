/** A place in a file. Lines and columns count from 1; 0 is unknown. */
export interface Place {
  file: string;
  line: number;
  column: number;
}

/** Reads the `at` of a result: file:line:column, less the parts that are not known. */
export function parsePlace(at = ""): Place {
  const [, file = "", line = 0, column = 0] = /^(.*?)(?::(\d+))?(?::(\d+))?$/s.exec(at) ?? [];
  return { file, line: Number(line), column: Number(column) };
}

/** The part of a line to underline: the word or string at the column, or else all but the indentation. */
export function spanAt(line: string, column: number): [from: number, to: number] {
  // Columns count code points, and offsets UTF-16 units.
  const from = Array.from(line.slice(0, 2 * column))
    .slice(0, column - 1)
    .join("").length;
  const word = /^(?:"[^"]*"|'[^']*'|[^\s,{}[\]]+?(?=:?(?:[\s,{}[\]]|$)))/.exec(line.slice(from))?.[0];
  if (column > 0 && word && word !== "-") return [from, from + word.length];
  return [Math.max(0, line.search(/\S/)), line.trimEnd().length];
}
