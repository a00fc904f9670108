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

/** Spells an amount for a glance: 2.5, 1.3Gi. Every platform reads Gi alike, as it does not G. */
export function amount(value: number, resource: string): string {
  // Kubernetes counts these in bytes.
  if (/^(ephemeral-storage|hugepages-)/.test(resource)) return amount(value / 1024, "disk");
  const isSize = value > 0 && (resource === "memory" || resource === "disk");
  const power = isSize ? Math.min(Math.max(Math.floor(Math.log2(value) / 10), 0), 4) : 0;
  const scaled = value / 1024 ** power;
  return `${Number(scaled.toFixed(scaled < 1 ? 3 : 1))}${isSize ? `${"KMGTP".charAt(power)}i` : ""}`;
}

/** "8 cpu and 32Gi memory". */
export function amounts(resources: Record<string, number>): string {
  const some = Object.entries(resources).filter(([, value]) => value > 0);
  return list(some.map(([resource, value]) => `${amount(value, resource)} ${resource}`));
}
