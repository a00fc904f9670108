// Go's -s and -w leave each function's name and line numbers in the data, for stack traces, which the worker never shows.
// The layout is that of pcHeader and _func in Go's runtime package, whose magic number changes when they do.
import { Reader } from "./binary.js";

const MAGIC = Buffer.of(0xf1, 0xff, 0xff, 0xff, 0, 0, 1, 8);
const HEADER = { functions: 8, names: 32, units: 40, tables: 56, index: 64 };
const FUNCTION = {
  name: 4,
  stack: 16,
  files: 20,
  lines: 24,
  tableCount: 28,
  unit: 32,
  firstLine: 36,
  dataCount: 43,
  tables: 44,
};
/** What only traces of arguments read, and preemption by signal, which WebAssembly lacks: see internal/abi. */
const UNUSED = { tables: [0, 3], data: [5, 6] };
const NO_DATA = 0xffffffff;

/** The runtime tells its own functions by name. */
const NEEDED_NAME = /^(runtime|reflect)\./;

/** Blanks names and line numbers in a module's memory. The tables that the collector needs stay. */
export function stripTraces(memory: Buffer): void {
  const start = memory.indexOf(MAGIC);
  if (start < 0 || start !== memory.lastIndexOf(MAGIC)) throw new Error("the table of functions has an unknown form");
  const all = memory.subarray(start);
  const part = (from: number, to?: number) => all.subarray(all.readUInt32LE(from), to && all.readUInt32LE(to));
  const index = part(HEADER.index);
  const names = new Pool(part(HEADER.names, HEADER.units), (bytes) => bytes.indexOf(0) + 1);
  const tables = new Pool(part(HEADER.tables, HEADER.index), tableLength);

  for (let i = 0; i < all.readUInt32LE(HEADER.functions); i++) {
    const record = index.subarray(index.readUInt32LE(8 * i + 4));
    const keep = (pool: Pool, field: number) => record.writeUInt32LE(pool.keep(record.readUInt32LE(field)), field);
    for (const field of [FUNCTION.files, FUNCTION.lines, FUNCTION.unit, FUNCTION.firstLine])
      record.writeUInt32LE(0, field);
    if (NEEDED_NAME.test(names.at(record.readUInt32LE(FUNCTION.name)).toString())) keep(names, FUNCTION.name);
    else record.writeUInt32LE(0, FUNCTION.name);
    keep(tables, FUNCTION.stack);
    const [tableCount, dataCount] = [record.readUInt32LE(FUNCTION.tableCount), record.readUInt8(FUNCTION.dataCount)];
    for (let n = 0; n < tableCount; n++) {
      if (UNUSED.tables.includes(n)) record.writeUInt32LE(0, FUNCTION.tables + 4 * n);
      else keep(tables, FUNCTION.tables + 4 * n);
    }
    for (const n of UNUSED.data.filter((n) => n < dataCount)) {
      record.writeUInt32LE(NO_DATA, FUNCTION.tables + 4 * (tableCount + n));
    }
  }
}

/** A table is pairs of numbers. It ends where a pair other than the first would start with 0. */
function tableLength(bytes: Buffer): number {
  const reader = new Reader(bytes);
  for (let isFirst = true; reader.number() !== 0 || isFirst; isFirst = false) reader.number();
  return reader.at;
}

/** Entries that are known by their offsets, where 0 is none. Those that are kept move to the front, and zeros follow. */
class Pool {
  readonly #original: Buffer;
  readonly #moved = new Map([[0, 0]]);
  #end = 1;

  constructor(
    private readonly bytes: Buffer,
    private readonly lengthOf: (bytes: Buffer) => number,
  ) {
    this.#original = Buffer.from(bytes);
    bytes.fill(0);
  }

  at(offset: number): Buffer {
    const rest = this.#original.subarray(offset);
    return rest.subarray(0, this.lengthOf(rest));
  }

  /** Gives the entry's new offset. */
  keep(offset: number): number {
    const moved = this.#moved.get(offset) ?? this.#end;
    if (!this.#moved.has(offset)) this.#end += this.at(offset).copy(this.bytes, moved);
    this.#moved.set(offset, moved);
    return moved;
  }
}
