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
  partial: v.optional(v.boolean(), false),
  survive: text,
  maxMoves: text,
  retire: text,
  allow: text,
  dialect: v.optional(v.picklist(["", "rancher", "swarm", "compose"]), ""),
});

const fileSchema = v.object({
  name: v.pipe(v.string(), v.nonEmpty()),
  text: v.string(),
  role: v.optional(v.picklist(["input", "folder", "previous", "plan", "catalogue", "referenced"]), "input"),
  /** It says where units are, and is an input too, for its hosts. */
  withHosts: v.optional(v.boolean()),
  /** The example that it came from, until the user replaces its text. */
  example: v.optional(v.string()),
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

export const ROLE_LABELS: Record<WorkFile["role"], string> = {
  input: "Read as input",
  folder: "Read with its folder",
  previous: "Where units are now",
  plan: "A plan to check",
  catalogue: "Hosts on offer",
  referenced: "Only if referred to",
};

export const WITH_HOSTS = "with its hosts";

export const SETTING_LABELS: Record<keyof Settings, string> = {
  objective: "Objective",
  engine: "Engine",
  overcommit: "Overcommit",
  seconds: "Time limit",
  survive: "Survive losing each",
  partial: "Place what fits",
  maxMoves: "Most moves",
  retire: "Retire",
  stacks: "Stacks",
  stackPerHost: "One stack per host",
  variables: "Variables",
  allow: "Allow",
  dialect: "Compose dialect",
  deployment: "juju-deployer deployment",
};

export function blankWork(): Work {
  return { files: [{ name: "bundle.yaml", text: "", role: "input" }], settings: defaultSettings };
}

export function isBlank(file: WorkFile): boolean {
  return !/\S/.test(file.text);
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

/** The folder that holds a file, with its slash; empty for none. */
export function folderOf(name: string): string {
  return name.slice(0, name.lastIndexOf("/") + 1);
}

/** As little of the end of a file's path as tells it from the others. */
export function shortName(name: string, files: WorkFile[]): string {
  const parts = name.split("/");
  const endings = parts.map((_, i) => parts.slice(-1 - i).join("/"));
  const isShared = (ending: string) =>
    files.some((file) => file.name !== name && `/${file.name}`.endsWith(`/${ending}`));
  return endings.find((ending) => !isShared(ending)) ?? name;
}

/** Whether a folder that is given as an input stands for this file in it. */
export function isListed(name: string): boolean {
  const base = baseName(name).toLowerCase();
  return !base.startsWith(".") && EXTENSIONS.some((extension) => base.endsWith(extension));
}
