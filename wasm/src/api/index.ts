import { platform } from "#platform";
import type { Command } from "../worker/protocol.js";
import { Runner } from "../worker/runner.js";
import type { Result } from "./result.js";
import type { Answer, Files, Options } from "./types.js";

export type { Action, Alternative, Change, Cost, Loss, Objective, Result, Status } from "./result.js";
export type { Answer, Files, Options, Output, OutputFile, Progress } from "./types.js";

const runner = new Runner(platform);

/**
 * Says where every unit goes or, if nowhere, which rules clash and what would mend that.
 *
 * @example
 * const { result } = await solve({ "bundle.yaml": bundle, "machines.json": machines });
 * console.log(result.status, result.units);
 */
export function solve(files: Files, options: Options = {}): Promise<Answer> {
  return run("solve", files, options);
}

/** Says whether the files are sound and the rules agree. With hosts, also whether they fit. */
export function validate(files: Files, options: Options = {}): Promise<Answer> {
  return run("validate", files, options);
}

/** Lists the rules that a plan or a `juju status` breaks. */
export function check(files: Files, options: Options & { plan: string }): Promise<Answer> {
  return run("check", files, options);
}

/** Loses each host, zone or rack in turn, and says what dies and whether it can restart. */
export function drill(files: Files, options: Options & { lose: string }): Promise<Answer> {
  return run("drill", files, options);
}

/** Puts the hosts in the fewest groups that can each be restarted while every application stays up. */
export function waves(files: Files, options: Options = {}): Promise<Answer> {
  return run("waves", files, options);
}

/** Says what keeps a unit from each other host or, given a `host`, what it would take to put it there. */
export function explain(files: Files, options: Options & { unit: string }): Promise<Answer> {
  return run("explain", files, options);
}

/** Finds the most units that an application can have, and what stops one more. */
export function fit(files: Files, options: Options & { app: string }): Promise<Answer> {
  return run("fit", files, options);
}

/** Finds the cheapest hosts to add, of the types in the file `from`. */
export function buy(files: Files, options: Options & { from: string }): Promise<Answer> {
  return run("buy", files, options);
}

async function run(command: Command, files: Files, options: Options): Promise<Answer> {
  for (const [name, data] of Object.entries<unknown>(files)) {
    if (typeof data !== "string" && !(data instanceof Uint8Array)) {
      throw new TypeError(`the file ${name} must be a string or a Uint8Array`);
    }
  }
  const { signal, stop, onProgress, ...flags } = options;
  const reply = await runner.run({ command, files, flags }, { signal, stop, onProgress });
  return { result: JSON.parse(reply.json) as Result, json: reply.json, files: reply.files };
}
