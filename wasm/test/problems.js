// Inputs that several tests share.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";

export const BUNDLE = `applications:
  db:
    charm: postgresql
    num_units: 3
  web:
    charm: nginx
    num_units: 1
    to: ["lxd:db/0"]
`;

export const HOSTS = `hosts:
  a: {count: 2, zone: east, resources: {cpu: 8}}
  b: {count: 2, zone: north, resources: {cpu: 8}}
  c: {count: 2, zone: west, resources: {cpu: 8}}
`;

/** Files of the manual's, each under its own name. */
export function manual(...paths) {
  return Object.fromEntries(paths.map((path) => [path.split("/").at(-1), readFileSync(`../testdata/${path}`, "utf8")]));
}

/** A plan that says only which host each unit is on. */
export function planOf(hosts) {
  const units = Object.entries(hosts).map(([unit, host]) => [unit, { host }]);
  return JSON.stringify({ version: 1, units: Object.fromEntries(units) });
}

/** Four hosts, of which db can use two. Each holds two units, and no two of db. */
export function site(web = 3) {
  return `berth: 1
hosts:
  a: {zone: east, labels: {disk: ssd}, resources: {cpu: 4}}
  b: {zone: west, labels: {disk: ssd}, resources: {cpu: 4}}
  c: {zone: east, resources: {cpu: 4}}
  d: {zone: west, resources: {cpu: 4}}
applications:
  db: {units: 2, needs: {cpu: 2}}
  web: {units: ${web}, needs: {cpu: 2}}
rules:
  - {affinity: db, hosts: disk=ssd}
  - {anti-affinity: db}
`;
}

export const OFFER = "name,zone,cpu,cost\nsmall,east,2,6\nlarge,west,4,9\n";

export const RUNNING = planOf({ "db/0": "a", "db/1": "b", "web/0": "c", "web/1": "c", "web/2": "d" });

/**
 * Units of many sizes that need a little more than 12 hosts hold. gini cannot count, so on its own it
 * proves that in no time that matters: with 12 hosts it never answers, and with more it never finds the fewest.
 */
export function packing(hosts) {
  const sizes = Array.from({ length: 60 }, (_, i) => 20 + i);
  const room = Math.floor((sizes.reduce((sum, size) => sum + size) - 1) / 12);
  return `berth: 1
hosts: {node: {count: ${hosts}, resources: {cpu: ${room}}}}
applications:
${sizes.map((size) => `  job-${size}: {needs: {cpu: ${size}}}\n`).join("")}`;
}

/** Calls `use` with a new folder that holds the files, and removes it afterwards. */
export async function inFolder(files, use) {
  const folder = mkdtempSync(join(tmpdir(), "berth-"));
  try {
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), text);
    }
    return await use(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** What the command line prints, whatever its exit code. */
export function commandLine(cwd, args) {
  try {
    return execFileSync(resolve("dist/berth"), args, { cwd, encoding: "utf8", stdio: "pipe", maxBuffer: Infinity });
  } catch (error) {
    if (!error.status) throw error;
    return error.stdout;
  }
}

/** The module's size in bytes after `gzip -9`. Node's own zlib makes it about 1% larger. */
export function gzippedSize() {
  return execFileSync("gzip", ["-9", "--stdout", "dist/npm/berth.wasm"], { maxBuffer: Infinity }).length;
}
