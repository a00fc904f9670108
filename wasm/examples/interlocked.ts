/**
 * A Latin square with holes, as a native file: every team runs every service, and each host takes
 * one unit of each team and one of each service. The pins are cut from a full square, so a plan exists.
 */
export function interlocked(size: number, free: number): string {
  const random = lehmer(1);
  const range = (length: number) => Array.from({ length }, (_, i) => i);
  const shuffled = (length: number) =>
    range(length)
      .map((value) => ({ value, rank: random() }))
      .sort((a, b) => a.rank - b.rank)
      .map(({ value }) => value);
  const [rows, columns, hosts] = [shuffled(size), shuffled(size), shuffled(size)];
  const holes = new Set(shuffled(size * size).slice(0, free));
  const applications = rows.flatMap((row, team) =>
    columns.map((column, service) => {
      const pin = holes.has(team * size + service) ? "" : `, to: [host:node-${hosts[(row + column) % size] ?? 0}]`;
      return `  t${team}-s${service}: {labels: {team: t${team}, service: s${service}}${pin}}\n`;
    }),
  );
  return `# ${size} teams run ${size} services each.
# ${size * size - free} units are pinned, and ${free} may go anywhere.
berth: 1

hosts:
  node: {count: ${size}}

rules:
  - {anti-affinity: "*", each: team}
  - {anti-affinity: "*", each: service}

applications:
${applications.join("")}`;
}

/** Math.random takes no seed, and the example must be the same in every build. */
function lehmer(seed: number): () => number {
  return () => (seed = (seed * 48271) % 2147483647);
}
