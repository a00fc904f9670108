// gzip looks back only 32 kB, so it misses that the instances of a generic function are nearly the same.
import { instructionsOf, leb128, OP } from "./binary.js";

/** Functions whose first so many instructions are the same, operands aside, count as alike. */
const OPENING = 150;

/** The functions' indices in an order that puts those which are alike together, and otherwise changes little. */
export function alikeTogether(bodies: Buffer[]): number[] {
  const groups = new Map<string, number[]>();
  for (const [index, body] of bodies.entries()) {
    const ops = instructionsOf(body).flatMap(({ op }) => (op === OP.block || op === OP.end ? [] : op));
    const opening = ops.slice(0, OPENING).join();
    groups.set(opening, [...(groups.get(opening) ?? []), index]);
  }
  return [...groups.values()].flat();
}

export function withCallsRenumbered(body: Buffer, renumbered: (index: number) => number): Buffer {
  const code = instructionsOf(body);
  const parts: Buffer[] = [];
  let copied = 0;
  for (const [i, { op, args, at }] of code.entries()) {
    if (op !== OP.call) continue;
    parts.push(body.subarray(copied, at), Buffer.of(OP.call, ...leb128(renumbered(args[0] as number))));
    copied = code[i + 1]?.at ?? body.length;
  }
  return Buffer.concat([...parts, body.subarray(copied)]);
}
