// Rewrites Go's module into one that does the same, and that gzip makes smaller.
import { leb128, OP, Reader, sized, vector } from "./binary.js";
import { withDirectJumps } from "./jumps.js";
import { alikeTogether, withCallsRenumbered } from "./order.js";
import { stripTraces } from "./strip.js";

const HEADER_BYTES = 8;
const SECTION = { imports: 2, signatures: 3, exports: 7, table: 9, code: 10, data: 11 };
/** How a segment of the table or the memory starts, before its address. */
const SEGMENT = [0x00, OP.i32Const];
const FUNCTION_KIND = 0;

type Sections = Map<number, Buffer>;

export function compact(module: Buffer): Buffer {
  const reader = new Reader(module);
  const header = reader.take(HEADER_BYTES);
  const sections: [number, Buffer][] = [];
  while (!reader.isDone()) sections.push([reader.byte(), reader.take(reader.number())]);
  const byId: Sections = new Map(sections);
  const read = (id: number) => new Reader(byId.get(id) as Buffer);
  const rewritten = withFunctionsRewritten(read).set(SECTION.data, joined(read(SECTION.data)));
  return Buffer.concat([
    header,
    ...sections.flatMap(([id, bytes]) => [Buffer.of(id), sized(rewritten.get(id) ?? bytes)]),
  ]);
}

/** The code, and the sections that number functions. Imports, which in Go are all functions, take the first numbers. */
function withFunctionsRewritten(read: (id: number) => Reader): Sections {
  const [code, signatures] = [read(SECTION.code), read(SECTION.signatures)];
  const bodies = code.vector(() => withDirectJumps(code.take(code.number())));
  const types = signatures.vector(() => signatures.number());
  const [order, imported] = [alikeTogether(bodies), read(SECTION.imports).number()];
  const numbers = new Map(order.map((from, to) => [imported + from, imported + to]));
  const renumbered = (index: number) => numbers.get(index) ?? index;
  const encoded = (value: number) => Buffer.from(leb128(value));

  const exports = read(SECTION.exports);
  const exported = exports.vector(() => {
    const [name, kind, index] = [exports.take(exports.number()), exports.byte(), exports.number()];
    return Buffer.concat([sized(name), Buffer.of(kind), encoded(kind === FUNCTION_KIND ? renumbered(index) : index)]);
  });
  const table = read(SECTION.table);
  table.expect(1, ...SEGMENT);
  table.number();
  table.expect(OP.end);
  const tableStart = table.bytes.subarray(0, table.at);
  return new Map([
    [SECTION.code, vector(order.map((i) => sized(withCallsRenumbered(bodies[i] as Buffer, renumbered))))],
    [SECTION.signatures, vector(order.map((i) => encoded(types[i] as number)))],
    [SECTION.exports, vector(exported)],
    [SECTION.table, Buffer.concat([tableStart, vector(table.vector(() => encoded(renumbered(table.number()))))])],
  ]);
}

/**
 * Go's linker cuts the data into as many as 100,000 segments to leave out runs of zeros. Each carries its address,
 * which gzip cannot shrink, while zeros cost next to nothing. This joins the segments again.
 */
function joined(reader: Reader): Buffer {
  const segments = reader.vector(() => {
    reader.expect(...SEGMENT);
    const address = reader.number();
    reader.expect(OP.end);
    return { address, data: reader.take(reader.number()) };
  });
  const memory = Buffer.alloc(segments.reduce((end, { address, data }) => Math.max(end, address + data.length), 0));
  for (const { address, data } of segments) memory.set(data, address);
  stripTraces(memory);
  return Buffer.concat([Buffer.of(1, ...SEGMENT, 0, OP.end), sized(memory)]);
}
