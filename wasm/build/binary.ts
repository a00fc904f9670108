// The parts of WebAssembly's binary format that the build needs.

export function leb128(value: number): number[] {
  return value < 0x80 ? [value] : [0x80 | (value & 0x7f), ...leb128(value >>> 7)];
}

/** Bytes with their length in front. */
export function sized(bytes: Buffer): Buffer {
  return Buffer.concat([Buffer.from(leb128(bytes.length)), bytes]);
}

/** Items with their number in front. */
export function vector(items: Uint8Array[]): Buffer {
  return Buffer.concat([Buffer.from(leb128(items.length)), ...items]);
}

export class Reader {
  at = 0;

  constructor(readonly bytes: Buffer) {}

  isDone(): boolean {
    return this.at >= this.bytes.length;
  }

  take(length: number): Buffer {
    return this.bytes.subarray(this.at, (this.at += length));
  }

  byte(): number {
    return this.bytes.readUInt8(this.at++);
  }

  /** Reads a LEB128 number. Its value is right only if it is not negative. */
  number(): number {
    const byte = this.byte();
    return byte < 0x80 ? byte : (byte & 0x7f) + 0x80 * this.number();
  }

  vector<T>(read: () => T): T[] {
    return Array.from({ length: this.number() }, read);
  }

  expect(...wanted: number[]): void {
    if (!this.take(wanted.length).equals(Buffer.from(wanted))) throw new Error("the module has an unknown form");
  }
}

export const OP = {
  block: 0x02,
  loop: 0x03,
  if: 0x04,
  end: 0x0b,
  br: 0x0c,
  brIf: 0x0d,
  brTable: 0x0e,
  return: 0x0f,
  call: 0x10,
  localGet: 0x20,
  localSet: 0x21,
  i32Const: 0x41,
};

/** The type of a block that leaves no value. */
export const VOID = 0x40;

export interface Instruction {
  op: number;
  args: number[];
  /** Its offset in the function. */
  at: number;
}

export function instructionsOf(body: Buffer): Instruction[] {
  const reader = new Reader(body);
  for (let locals = 2 * reader.number(); locals > 0; locals--) reader.number();
  const code: Instruction[] = [];
  while (!reader.isDone()) {
    const [at, op] = [reader.at, reader.byte()];
    code.push({ op, args: operands(op, reader), at });
  }
  return code;
}

/** Reads an instruction's operands. It refuses any instruction that Go does not emit. */
function operands(op: number, reader: Reader): number[] {
  const within = (first: number, last: number) => op >= first && op <= last;
  if (within(0x45, 0xc4) || [0x00, 0x01, 0x05, OP.end, OP.return, 0x1a, 0x1b].includes(op)) return [];
  if (within(0x20, 0x24) || within(0x3f, 0x42) || within(OP.block, OP.if) || [OP.br, OP.brIf, OP.call].includes(op)) {
    return [reader.number()];
  }
  if (within(0x28, 0x3e) || op === 0x11) return [reader.number(), reader.number()];
  if (op === OP.brTable) return Array.from({ length: reader.number() + 1 }, () => reader.number());
  if (within(0x43, 0x44)) return [...reader.take(op === 0x43 ? 4 : 8)];
  // Conversions, then memory.copy and memory.fill.
  const extended = op === 0xfc ? reader.number() : Infinity;
  if (extended < 8 || extended === 10 || extended === 11) return [...reader.take(extended < 8 ? 0 : 12 - extended)];
  throw new Error(`the module has the unknown instruction 0x${op.toString(16)}`);
}
