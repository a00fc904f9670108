import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";

export const goRoot = forWasm(process.env.GO ?? "go", "env", "GOROOT");

/** The licences of what is in the module, and of the npm packages that some bundled files belong to. */
export function notices(bundled: string[]): string {
  const folders = new Map<string, string>();
  for (const file of bundled) {
    const [folder, name] = /^.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(file) ?? [];
    if (name && folder) folders.set(name, folder);
  }
  const packages = [...folders].map(([name, folder]) => `==== ${name}\n\n${licence(folder)}`);
  return [forWasm("../scripts/notices", "."), ...packages].join("\n\n");
}

function licence(folder: string): string {
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
  if (files.length === 0) throw new Error(`${folder} has no licence file`);
  return files.map((file) => readFileSync(`${folder}/${file}`, "utf8")).join("\n");
}

function forWasm(program: string, ...args: string[]): string {
  return execFileSync(program, args, { encoding: "utf8", env: { ...process.env, GOOS: "js", GOARCH: "wasm" } }).trim();
}
