// Compiles the module to the path given.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { compact } from "./compact.js";

const path = String(process.argv[2]);
const linked = `${path}.linked`;

/** Inlining makes the module a fifth larger, so only the packages that take the time get it. */
const HOT = [
  "internal/runtime/...",
  "math",
  "math/bits",
  "math/rand/v2",
  "github.com/irifrance/gini/...",
  "../internal/ground",
  "../solver/internal/search",
];

const inlining = ["-gcflags=all=-l", ...HOT.map((pattern) => `-gcflags=${pattern}=`)];
const flags = ["-trimpath", "-ldflags=-s -w", ...inlining, `-o=${linked}`];
execFileSync(process.env.GO ?? "go", ["build", ...flags], {
  stdio: "inherit",
  env: { ...process.env, GOOS: "js", GOARCH: "wasm" },
});
writeFileSync(path, compact(readFileSync(linked)));
