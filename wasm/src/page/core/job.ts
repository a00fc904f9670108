import type { Objective } from "../../api/result.js";
import type { Flags } from "../../api/types.js";
import type { Command, Job } from "../../worker/protocol.js";
import { baseName, isBlank, isListed, type Settings, type Work, type WorkFile } from "./work.js";

/** An option that cannot be understood as it was typed. */
export class SettingError extends Error {}

/** The job that answers a command for the work as it stands. */
export function jobFor(command: Command, { files, settings }: Work): Job {
  const named = (role: WorkFile["role"]) =>
    files.filter((file) => file.role === role && !isBlank(file)).map((file) => file.name);
  return {
    command,
    files: Object.fromEntries(files.map((file) => [file.name, file.text])),
    flags: {
      ...flagsFor(settings),
      inputs: asFolders(named("input"), files),
      previous: named("previous")[0],
      plan: named("plan")[0],
    },
  };
}

/** Names a folder in place of its files where that means the same, so that other tools' files in it only draw a warning. */
function asFolders(inputs: string[], files: WorkFile[]): string[] {
  const folderOf = (name: string) => name.slice(0, -baseName(name).length);
  const listed = files
    .map(({ name }) => name)
    .filter(isListed)
    .sort();
  const within = (names: string[], folder: string) => names.filter((name) => folderOf(name) === folder).join("\n");
  const whole = new Set(
    [...new Set(inputs.map(folderOf))].filter((folder) => folder && within(inputs, folder) === within(listed, folder)),
  );
  return [...new Set(inputs.map((name) => (whole.has(folderOf(name)) ? folderOf(name) : name)))];
}

function flagsFor(settings: Settings): Flags {
  const factors = pairs(settings.overcommit.split(","), "Overcommit takes RESOURCE=FACTOR");
  return {
    objective: settings.objective.split(",") as Objective[],
    engine: settings.engine,
    timeoutMs: settings.seconds.trim() ? 1000 * positive(settings.seconds, "The time limit") : undefined,
    overcommit: Object.fromEntries(factors.map(([name, factor]) => [name, positive(factor, "An overcommit")])),
    stacks: settings.stacks.split(/[\s,]+/).filter(Boolean),
    stackPerHost: settings.stackPerHost,
    set: Object.fromEntries(pairs(settings.variables.split("\n"), "Variables take NAME=VALUE")),
    deployment: settings.deployment.trim(),
  };
}

function pairs(items: string[], form: string): [string, string][] {
  return items
    .filter((item) => item.trim())
    .map((item) => {
      const [, name, value = ""] = /^\s*([^=\s]+)\s*=(.*)$/.exec(item) ?? [];
      if (!name) throw new SettingError(`${form}, not “${item.trim()}”.`);
      return [name, value.trim()];
    });
}

function positive(text: string, what: string): number {
  const value = Number(text);
  if (value > 0 && Number.isFinite(value)) return value;
  throw new SettingError(`${what} must be a number above 0, not “${text.trim()}”.`);
}
