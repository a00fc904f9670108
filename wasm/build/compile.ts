// Compiles the module to the path given.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { goRoot } from "./notices.js";

/** Inlining makes the module a fifth larger, so only the packages that take the time get it. */
const HOT = [
  "runtime",
  "internal/runtime/...",
  "math",
  "math/bits",
  "math/rand/v2",
  "github.com/irifrance/gini/...",
  "../internal/ground",
  "../solver/internal/search",
];

// text/template looks methods up by any name, so the linker keeps every exported method of every type. Rancher's
// templates can call only Stack, and a copy of the lookup that says so lets the linker drop the others.
const ANY_METHOD = "method := ptr.MethodByName(fieldName); method.IsValid()";
const ONE_METHOD = 'method := ptr.MethodByName("Stack"); fieldName == "Stack" && method.IsValid()';

const folder = mkdtempSync(join(tmpdir(), "berth-"));
try {
  // Go refuses overlays in the module cache, which is where it keeps a toolchain that it fetched itself.
  const root = join(folder, "go");
  symlinkSync(goRoot, root);
  const [original, copy, overlay] = [`${root}/src/text/template/exec.go`, `${folder}/exec.go`, `${folder}/overlay`];
  writeFileSync(copy, readFileSync(original, "utf8").replace(ANY_METHOD, ONE_METHOD));
  writeFileSync(overlay, JSON.stringify({ Replace: { [original]: copy } }));
  const inlining = ["-gcflags=all=-l", ...HOT.map((pattern) => `-gcflags=${pattern}=`)];
  const flags = ["-trimpath", "-ldflags=-s -w", `-overlay=${overlay}`, ...inlining, `-o=${String(process.argv[2])}`];
  execFileSync(`${root}/bin/go`, ["build", ...flags], {
    stdio: "inherit",
    env: { ...process.env, GOROOT: root, GOOS: "js", GOARCH: "wasm" },
  });
} finally {
  rmSync(folder, { recursive: true });
}
