// Go's linker cuts a module's data into as many as 100,000 segments to leave out runs of zeros. Each carries its
// address, which gzip cannot shrink, while zeros cost next to nothing. This joins the segments again.

const HEADER_BYTES = 8;
const DATA_SECTION = 11;
const [ACTIVE, I32_CONST, END] = [0x00, 0x41, 0x0b];

/** The same module, with its memory filled from one segment. */
export function compact(module: Buffer): Buffer {
  const reader = new Reader(module);
  const parts = [reader.take(HEADER_BYTES)];
  while (!reader.isDone()) {
    const id = reader.number();
    const read = reader.take(reader.number());
    const body = id === DATA_SECTION ? joined(new Reader(read)) : read;
    parts.push(Buffer.of(id, ...leb128(body.length)), body);
  }
  return Buffer.concat(parts);
}

function joined(reader: Reader): Buffer {
  const segments = Array.from({ length: reader.number() }, () => {
    reader.expect(ACTIVE, I32_CONST);
    const address = reader.number();
    reader.expect(END);
    return { address, data: reader.take(reader.number()) };
  });
  const memory = Buffer.alloc(segments.reduce((end, { address, data }) => Math.max(end, address + data.length), 0));
  for (const { address, data } of segments) memory.set(data, address);
  return Buffer.concat([Buffer.of(1, ACTIVE, I32_CONST, 0, END, ...leb128(memory.length)), memory]);
}

function leb128(value: number): number[] {
  return value < 0x80 ? [value] : [0x80 | (value & 0x7f), ...leb128(value >>> 7)];
}

class Reader {
  #at = 0;

  constructor(private readonly bytes: Buffer) {}

  isDone(): boolean {
    return this.#at >= this.bytes.length;
  }

  take(length: number): Buffer {
    return this.bytes.subarray(this.#at, (this.#at += length));
  }

  /** Reads a LEB128 number that is not negative. */
  number(): number {
    const byte = this.bytes.readUInt8(this.#at++);
    return byte < 0x80 ? byte : (byte & 0x7f) + 0x80 * this.number();
  }

  expect(...wanted: number[]): void {
    if (!this.take(wanted.length).equals(Buffer.from(wanted))) throw new Error("a data segment has an unknown form");
  }
}
