import type { Objective } from "../../api/result.js";
import type { Flags } from "../../api/types.js";
import type { Command, Job } from "../../worker/protocol.js";
import { folderOf, isBlank, isListed, SETTING_LABELS, type Settings, type Work, type WorkFile } from "./work.js";

/** An option that cannot be understood as it was typed. */
export class SettingError extends Error {
  constructor(
    readonly setting: keyof Settings,
    takes: string,
    typed: string,
  ) {
    super(`${SETTING_LABELS[setting]} takes ${takes}, not “${typed.trim()}”`);
  }
}

/** A job of the page's, which always has its own flags. The catalogue is for the one command that takes it. */
export type PageJob = Required<Job> & { catalogue?: string };

/** The job that answers a command for the work as it stands. */
export function jobFor(command: Command, { files, settings }: Work): PageJob {
  const filled = files.filter((file) => !isBlank(file));
  const named = (role: WorkFile["role"]) => filled.find((file) => file.role === role)?.name;
  const members = inFolders(filled);
  const inputs = filled.flatMap((file) => {
    if (members.has(file)) return folderOf(file.name);
    return file.role === "input" || file.withHosts ? file.name : [];
  });
  return {
    command,
    files: Object.fromEntries(files.map((file) => [file.name, file.text])),
    flags: { ...flagsFor(settings), inputs: [...new Set(inputs)], previous: named("previous"), plan: named("plan") },
    page: { unlisted: files.filter((file) => !members.has(file)).map((file) => file.name) },
    catalogue: named("catalogue"),
  };
}

/**
 * The files that are read by naming their folder. That takes in inputs which are all of a folder, in its order,
 * as work of version 1 has them.
 */
function inFolders(files: WorkFile[]): Set<WorkFile> {
  const isWhole = (folder: string) => {
    const listed = files.filter(({ name }) => folderOf(name) === folder && isListed(name));
    return listed.every(({ name, role }, i) => role === "input" && name > (listed[i - 1]?.name ?? ""));
  };
  const whole = new Set([...new Set(files.map(({ name }) => folderOf(name)))].filter((name) => name && isWhole(name)));
  return new Set(files.filter(({ name, role }) => role === "folder" || (whole.has(folderOf(name)) && isListed(name))));
}

function flagsFor(settings: Settings): Flags {
  const { seconds, maxMoves } = settings;
  if (!/^\s*\d{0,9}\s*$/.test(maxMoves)) throw new SettingError("maxMoves", "a whole number", maxMoves);
  const factors = pairs("overcommit", settings.overcommit.split(","), "RESOURCE=FACTOR");
  return {
    objective: settings.objective.split(",") as Objective[],
    engine: settings.engine,
    timeoutMs: seconds.trim() ? 1000 * positive("seconds", seconds) : undefined,
    overcommit: Object.fromEntries(factors.map(([name, factor]) => [name, positive("overcommit", factor)])),
    stacks: words(settings.stacks),
    stackPerHost: settings.stackPerHost,
    set: Object.fromEntries(pairs("variables", settings.variables.split("\n"), "NAME=VALUE")),
    deployment: settings.deployment.trim(),
    partial: settings.partial || undefined,
    survive: settings.survive.trim() || undefined,
    maxMoves: maxMoves.trim() ? Number(maxMoves) : undefined,
    retire: words(settings.retire),
    allow: words(settings.allow),
    dialect: settings.dialect || undefined,
  };
}

function words(text: string): string[] {
  return text.split(/[\s,]+/).filter(Boolean);
}

function pairs(setting: keyof Settings, items: string[], form: string): [string, string][] {
  return items
    .filter((item) => item.trim())
    .map((item) => {
      const [, name, value = ""] = /^\s*([^=\s]+)\s*=(.*)$/.exec(item) ?? [];
      if (!name) throw new SettingError(setting, form, item);
      return [name, value.trim()];
    });
}

function positive(setting: keyof Settings, text: string): number {
  const value = Number(text);
  if (value > 0 && Number.isFinite(value)) return value;
  throw new SettingError(setting, "a number above 0", text);
}
