// Go lays a function out as nested blocks inside a loop, and every jump goes by way of a table at the top:
//
//   block  loop  block block …  local.get 0  br_table  end  CODE  end  CODE …  end  end  i32.const 1  end
//
// A jump sets local 0 and branches to the loop, and each call is followed by a branch out of the first block. All these
// differ in their depth, which gzip cannot shrink. This puts in their place instructions that do the same.
import { instructionsOf, leb128, OP, VOID, type Instruction } from "./binary.js";

const UNWINDS = Buffer.of(OP.end, OP.i32Const, 1, OP.end);
const RETURN_IF = [OP.if, VOID, OP.i32Const, 1, OP.return, OP.end];

/** A function's body with direct jumps. One of any other layout stays as it is. */
export function withDirectJumps(body: Buffer): Buffer {
  const code = instructionsOf(body);
  const is = (i: number, op: number, arg?: number) =>
    code[i]?.op === op && (arg === undefined || code[i].args[0] === arg);
  const [loop, table] = [code.findIndex(({ op }) => op === OP.loop), code.findIndex(({ op }) => op === OP.brTable)];
  const selectorReads = code.filter((_, i) => is(i, OP.localGet, 0)).length;
  const dispatches =
    loop >= 0 &&
    table > loop &&
    selectorReads === 1 &&
    code[table]?.args.every((depth) => depth < table - loop - 2) &&
    is(table - 1, OP.localGet, 0) &&
    code.slice(loop + 1, table - 1).every((_, i) => is(loop + 1 + i, OP.block, VOID));
  if (!dispatches) return body;

  const parts: Uint8Array[] = [];
  let copied = 0;
  const replace = (first: number, last: number, bytes: number[]) => {
    parts.push(body.subarray(copied, code[first]?.at), Buffer.from(bytes));
    copied = code[last + 1]?.at ?? body.length;
  };
  /** The blocks around an instruction, outermost first, each as the index of its opening. */
  const open: number[] = [];
  let targets: (number | undefined)[] = [];
  const lastBlock = body.subarray(-UNWINDS.length).equals(UNWINDS) ? lastOutermost(code) : -1;
  for (const [i, { op, args }] of code.entries()) {
    const label = (depth = 0) => open[open.length - 1 - depth];
    if (op >= OP.block && op <= OP.if) open.push(i);
    else if (op === OP.end) open.pop();
    else if (i === table) targets = args.map(label);
    else if (op === OP.brIf && label(args[0]) === lastBlock && is(lastBlock, OP.block, VOID)) replace(i, i, RETURN_IF);
    else if (op >= OP.br && op <= OP.brTable && args.some((depth) => label(depth) === loop)) {
      // Local 0 will be out of date, so whatever goes to the table must set it first.
      if (op !== OP.br || !is(i - 1, OP.localSet, 0)) return body;
      if (!is(i - 2, OP.i32Const)) continue;
      const target = targets[code[i - 2]?.args[0] ?? -1];
      // A block that has ended can only be reached through the loop.
      if (target === undefined || !open.includes(target)) continue;
      const depth = open.length - 1 - open.indexOf(target);
      if (is(i - 3, OP.if, VOID) && is(i + 1, OP.end)) replace(i - 3, i + 1, [OP.brIf, ...leb128(depth - 1)]);
      else replace(i - 2, i, [OP.br, ...leb128(depth)]);
    }
  }
  return Buffer.concat([...parts, body.subarray(copied)]);
}

/** The index at which the last block that lies in no other opens. */
function lastOutermost(code: Instruction[]): number {
  let [depth, last] = [0, -1];
  for (const [i, { op }] of code.entries()) {
    if (op >= OP.block && op <= OP.if && depth++ === 0) last = i;
    if (op === OP.end) depth--;
  }
  return last;
}
