import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { test } from "node:test";
import * as berth from "../dist/npm/index.node.js";
import { launch } from "./harness.js";
import { BUNDLE, gzippedSize, HOSTS, inFolder, packing } from "./problems.js";

const files = { "bundle.yaml": BUNDLE, "hosts.yaml": HOSTS };
const endless = { "site.yaml": packing(12) };

test("the module is at most 4 MB gzipped", () => {
  const size = gzippedSize();
  assert.ok(size <= 4_000_000, `it is ${size} bytes`);
});

test("the API has the functions that it promised", () => {
  assert.deepEqual(Object.keys(berth).sort(), [
    "buy",
    "check",
    "drill",
    "explain",
    "fit",
    "solve",
    "validate",
    "waves",
  ]);
});

test("files may be bytes, as Windows saves them", async () => {
  const saved = Buffer.from(`\uFEFF${BUNDLE.replaceAll("\n", "\r\n")}`, "utf16le");
  assert.equal((await berth.solve({ ...files, "bundle.yaml": saved })).json, (await berth.solve(files)).json);
});

test("bad files are an answer, and bad arguments a TypeError", async () => {
  const { result } = await berth.validate({ "site.yaml": "berth: 1\napplications: {db: {units: many}}" });
  assert.equal(result.status, "invalid");
  assert.match(result.diagnostics[0].at, /^site\.yaml:2:/);
  await assert.rejects(berth.solve({ "site.yaml": 1 }), { name: "TypeError", message: /site\.yaml/ });
  await assert.rejects(berth.solve(files, { timeout: 5 }), { name: "TypeError", message: /no option "timeout"/ });
});

test("calls made together each get their own answer", async () => {
  const sizes = [1, 2, 3];
  const answers = await Promise.all(
    sizes.map((units) => berth.validate({ site: `berth: 1\napplications: {db: {units: ${units}}}` })),
  );
  assert.deepEqual(
    answers.map(({ result }) => Object.keys(result.units).length),
    sizes,
  );
});

test("a signal cancels a run, and the next one works", async () => {
  const controller = new AbortController();
  const options = { engine: "sat", timeoutMs: 3_600_000, signal: controller.signal };
  await assert.rejects(berth.solve(endless, { ...options, onProgress: () => controller.abort() }), {
    name: "AbortError",
  });
  await assert.rejects(berth.solve(endless, options), { name: "AbortError" });
  assert.equal((await berth.solve(files)).result.status, "optimal");
});

test("stop gives the best plan so far", async () => {
  const stop = new AbortController();
  const { result } = await berth.solve(
    { "site.yaml": packing(20) },
    {
      engine: "sat",
      objective: ["hosts"],
      timeoutMs: 3_600_000,
      stop: stop.signal,
      onProgress: ({ best }) => best && stop.abort(),
    },
  );
  assert.equal(result.status, "feasible");
  assert.equal(Object.keys(result.units).length, 60);
});

test("a timeout ends gini's run", async () => {
  assert.equal((await berth.solve(endless, { engine: "sat", timeoutMs: 1000 })).result.status, "unknown");
});

test("the packed package runs its README's example in an empty folder, and has types", async () => {
  const [, example] = /```js\n(.*?)```/s.exec(readFileSync("npm/README.md", "utf8"));
  await inFolder({ "package.json": "{}", "example.mjs": example, "typed.mts": example }, (cwd) => {
    const run = (program, ...args) => execFileSync(program, args, { cwd, encoding: "utf8" }).trim();
    run("npm", "install", "--offline", "--no-audit", "--no-fund", run("npm", "pack", "--silent", resolve("dist/npm")));
    assert.equal(run(process.execPath, "example.mjs"), "infeasible");
    run(resolve("node_modules/.bin/tsc"), "--strict", "--noEmit", "--module", "nodenext", "typed.mts");
  });
});

test("the package gives the same answer in a browser", async (t) => {
  const site = await launch("npm", { "index.html": "<!doctype html>" });
  t.after(() => site.close());
  const page = await site.open();
  const json = await page.evaluate(
    `import("./index.js").then((b) => b.solve(${JSON.stringify(files)})).then((a) => a.json)`,
  );
  assert.equal(json, (await berth.solve(files)).json);
});
