import * as v from "valibot";
import { EXTENSIONS } from "../../api/lists.js";

const text = v.optional(v.string(), "");

/** The options as they were typed. Saved work and share links hold these, so a field may only be added. */
const settingsSchema = v.object({
  objective: v.optional(v.string(), "moves,penalty"),
  engine: v.optional(v.picklist(["auto", "sat"]), "auto"),
  seconds: text,
  overcommit: text,
  stacks: text,
  stackPerHost: v.optional(v.boolean(), false),
  variables: text,
  deployment: text,
});

const fileSchema = v.object({
  name: v.pipe(v.string(), v.nonEmpty()),
  text: v.string(),
  role: v.optional(v.picklist(["input", "previous", "plan", "referenced"]), "input"),
});

export const workSchema = v.object({
  files: v.pipe(
    v.array(fileSchema),
    v.nonEmpty(),
    v.check((files) => new Set(files.map((file) => file.name)).size === files.length),
  ),
  settings: v.optional(settingsSchema, {}),
});

/** Everything that decides a plan: what is saved, and what a link shares. */
export type Work = v.InferOutput<typeof workSchema>;
export type WorkFile = Work["files"][number];
export type Settings = Work["settings"];

export const defaultSettings = v.parse(settingsSchema, {});

export function blankWork(): Work {
  return { files: [{ name: "bundle.yaml", text: "", role: "input" }], settings: defaultSettings };
}

export function isBlank(file: WorkFile): boolean {
  return !/\S/.test(file.text);
}

/** Adds files, each in place of any of its name. Blank tabs make way. */
export function withFiles(work: Work, added: WorkFile[]): Work {
  const byName = new Map(work.files.filter((file) => !isBlank(file)).map((file) => [file.name, file]));
  for (const file of added) byName.set(file.name, { ...file, role: byName.get(file.name)?.role ?? file.role });
  return { ...work, files: [...byName.values()] };
}

/** Says what is wrong with a new name for one of the files, if anything. */
export function nameProblem(work: Work, name: string): string | undefined {
  if (work.files.some((file) => file.name === name)) return `There is already a file called ${name}.`;
  if (name === "-" || name.split("/").some((part) => ["", ".", ".."].includes(part))) {
    return "A name looks like hosts.yaml or shop/compose.yaml.";
  }
  return undefined;
}

export function baseName(name: string): string {
  return name.slice(name.lastIndexOf("/") + 1);
}

/** Whether a folder that is given as an input stands for this file in it. */
export function isListed(name: string): boolean {
  const base = baseName(name).toLowerCase();
  return !base.startsWith(".") && EXTENSIONS.some((extension) => base.endsWith(extension));
}
