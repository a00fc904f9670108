// Bundles the page into dist/page and the npm package into dist/npm, around dist/berth.wasm.
import { build, type BuildOptions, type Plugin } from "esbuild";
import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { examples } from "../examples/catalogue.js";

import { goRoot, notices } from "./notices.js";

const common = {
  bundle: true,
  format: "esm",
  target: "es2022",
  metafile: true,
  logLevel: "warning",
  alias: { "go-wasm-exec": `${goRoot}/lib/wasm/wasm_exec.js` },
} satisfies BuildOptions;

const examplesModule: Plugin = {
  name: "examples",
  setup(bundler) {
    bundler.onResolve({ filter: /^berth-examples$/ }, ({ path }) => ({ path, namespace: "examples" }));
    bundler.onLoad({ filter: /./, namespace: "examples" }, () => ({
      contents: JSON.stringify({ examples }),
      loader: "json",
    }));
  },
};

const page = await build({
  ...common,
  entryPoints: { main: "src/page/main.tsx", worker: "src/worker/main.browser.ts" },
  outdir: "dist/page",
  minify: true,
  loader: { ".woff2": "file" },
  plugins: [examplesModule],
});
copy("dist/page", "src/page/index.html", "src/page/logo.svg");
writeFileSync("dist/page/THIRD-PARTY-NOTICES", notices(Object.keys(page.metafile.inputs)));

await build({
  ...common,
  entryPoints: { index: "src/api/index.ts", worker: "src/worker/main.browser.ts" },
  outdir: "dist/npm",
});
await build({
  ...common,
  entryPoints: { "index.node": "src/api/index.ts", "worker.node": "src/worker/main.node.ts" },
  outdir: "dist/npm",
  platform: "node",
});
copy("dist/npm", "npm/README.md");
writeFileSync("dist/npm/THIRD-PARTY-NOTICES", notices([]));
const manifest = JSON.parse(readFileSync("npm/package.template.json", "utf8")) as object;
const version = /\bv(\d[\w.-]*)/.exec(execFileSync("dist/berth", ["--version"], { encoding: "utf8" }))?.[1] ?? "0.0.0";
writeFileSync("dist/npm/package.json", JSON.stringify({ ...manifest, version }, null, 2));

for (const folder of ["dist/page", "dist/npm"]) copy(folder, "dist/berth.wasm");

function copy(folder: string, ...files: string[]): void {
  for (const file of files) copyFileSync(file, `${folder}/${basename(file)}`);
}
