// Rewrites Go's module into one that does the same, and that gzip makes smaller.
import { leb128, OP, Reader, sized } from "./binary.js";
import { withDirectJumps } from "./jumps.js";
import { stripTraces } from "./strip.js";

const HEADER_BYTES = 8;
const [CODE_SECTION, DATA_SECTION] = [10, 11];
const ACTIVE = 0x00;

export function compact(module: Buffer): Buffer {
  const reader = new Reader(module);
  const parts = [reader.take(HEADER_BYTES)];
  while (!reader.isDone()) {
    const id = reader.byte();
    const section = reader.take(reader.number());
    const rewrite = { [CODE_SECTION]: functions, [DATA_SECTION]: joined }[id];
    parts.push(Buffer.of(id), sized(rewrite?.(new Reader(section)) ?? section));
  }
  return Buffer.concat(parts);
}

function functions(reader: Reader): Buffer {
  const bodies = Array.from({ length: reader.number() }, () => sized(withDirectJumps(reader.take(reader.number()))));
  return Buffer.concat([Buffer.from(leb128(bodies.length)), ...bodies]);
}

/**
 * Go's linker cuts the data into as many as 100,000 segments to leave out runs of zeros. Each carries its address,
 * which gzip cannot shrink, while zeros cost next to nothing. This joins the segments again.
 */
function joined(reader: Reader): Buffer {
  const segments = Array.from({ length: reader.number() }, () => {
    reader.expect(ACTIVE, OP.i32Const);
    const address = reader.number();
    reader.expect(OP.end);
    return { address, data: reader.take(reader.number()) };
  });
  const memory = Buffer.alloc(segments.reduce((end, { address, data }) => Math.max(end, address + data.length), 0));
  for (const { address, data } of segments) memory.set(data, address);
  stripTraces(memory);
  return Buffer.concat([Buffer.of(1, ACTIVE, OP.i32Const, 0, OP.end), sized(memory)]);
}
