import type { OUTPUTS, PINS } from "./lists.js";
import type { Objective, Result } from "./result.js";

/** Contents by file name. Names use forward slashes. */
export type Files = Record<string, string | Uint8Array>;

/** An output that a platform can deploy, or `csv`. */
export type Output = keyof typeof OUTPUTS;

/** The command line's flags. Those that name a file name one of the {@link Files}. */
export interface Flags {
  /** The files or folders to read, in order. By default, every file but `previous`, `plan`, `from` and hidden ones. */
  inputs?: string[];
  /** Fills {@link Answer.files}. */
  output?: Output;
  /** Where units are now: an earlier plan, or a platform's listing such as `juju status`. */
  previous?: string;
  /** The plan that `check`, `drill`, `waves` and `explain` start from. */
  plan?: string;
  /** What a drill loses in turn: `host`, `zone` or a host label. */
  lose?: string;
  /** What to minimise, most important first. */
  objective?: Objective[];
  /** Keep improving for this long, unless a plan is proven best sooner. */
  timeoutMs?: number;
  engine?: "auto" | "sat";
  seed?: number;
  /** Dead hosts. */
  down?: string[];
  /** Hosts that still run, and are to be emptied. */
  drain?: string[];
  /** Where not everything fits, places what does. */
  partial?: boolean;
  /** Accepts only plans that pass a drill of this scope. */
  survive?: string;
  retire?: string[];
  maxMoves?: number;
  /** Multiplies the hosts' resources: `{ cpu: 4 }`. */
  overcommit?: Record<string, number>;
  /** Compose variables, catalog answers or Heat parameters. */
  set?: Record<string, string>;
  stacks?: string[];
  stackPerHost?: boolean;
  pin?: (typeof PINS)[number];
  deployment?: string;
  /** Which program reads the Compose files. */
  dialect?: "rancher" | "swarm" | "compose";
  strict?: boolean;
  /** The codes of warnings to drop, and of refusals to lift. */
  allow?: string[];
  /** For `waves`: the hosts to restart, and the most in one wave. */
  hosts?: string[];
  maxDown?: number;
  /** For `explain`: the unit, and a host to put it on. */
  unit?: string;
  host?: string;
  /** For `fit`: the application. */
  app?: string;
  /** For `buy`: the file that lists the types of host on offer. */
  from?: string;
}

/** How a caller follows and ends a run. */
export interface Controls {
  /** Cancels the run: its promise rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Ends the search early: its promise gives the best plan so far, or `unknown`. */
  stop?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

export type Options = Flags & Controls;

/** News from a long run. */
export interface Progress {
  /** The cost of the best plan so far, once there is one. */
  best?: Record<Objective, number>;
  /** The most units that `fit` has placed so far. */
  units?: number;
  /** The lowest that `buy` has found so far. */
  price?: number;
  /** How far a drill has come. */
  losses?: { done: number; total: number };
}

/** One file of an {@link Output}. */
export interface OutputFile {
  name: string;
  text: string;
  executable: boolean;
}

/** A command's answer. Bad files and impossible rules are answers too: see `result.status`. */
export interface Answer {
  result: Result;
  /** The result as the command line prints it, byte for byte. */
  json: string;
  /** The output asked for; empty without one, or without a plan. */
  files: OutputFile[];
}
