// The module's size, and its time beside the command line's on the example of 1,000 hosts.
import { readFileSync } from "node:fs";
import { solve } from "../dist/npm/index.node.js";
import { commandLine, gzippedSize } from "./problems.js";

const ROUNDS = 15;
const FOLDER = "examples/fleet";
const names = ["fleet.yaml", "racks.yaml"];
const files = Object.fromEntries(names.map((name) => [name, readFileSync(`${FOLDER}/${name}`)]));

async function time(run) {
  const start = performance.now();
  await run();
  return performance.now() - start;
}

const [native, module] = [[], []];
for (let round = 0; round < ROUNDS; round++) {
  native.push(await time(() => commandLine(FOLDER, ["solve", ...names, "-o=json"])));
  module.push(await time(() => solve(files)));
}
const median = (times) => times.toSorted((a, b) => a - b)[ROUNDS >> 1];
const line = (label, ms) => `${label}: ${ms.toFixed(0)} ms, ${(ms / median(native)).toFixed(1)} times native`;
const bytes = readFileSync("dist/npm/berth.wasm");
console.log(`module: ${bytes.length} bytes, ${gzippedSize()} gzipped`);
console.log(`native, median of ${ROUNDS}: ${median(native).toFixed(0)} ms`);
console.log(line(`module, median of ${ROUNDS}`, median(module)));
console.log(line("module, first call, which compiles it", module[0]));
