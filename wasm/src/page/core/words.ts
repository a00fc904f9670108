/** "1 host", "1,000 hosts". */
export function count(n: number, noun: string, plural = `${noun}s`): string {
  return `${n.toLocaleString("en")} ${n === 1 ? noun : plural}`;
}

/** "a, b and c", or "a, b and 7 more". */
export function list(names: string[], most = 6): string {
  const shown = names.length > most ? [...names.slice(0, most - 1), `${names.length - most + 1} more`] : names;
  return new Intl.ListFormat("en-GB").format(shown);
}

/** Orders node-2 before node-10. */
export const naturally = new Intl.Collator("en", { numeric: true }).compare;
