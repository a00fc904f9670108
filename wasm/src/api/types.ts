import type { OUTPUTS, PINS } from "./lists.js";
import type { Objective, Result } from "./result.js";

/** Contents by file name. Names use forward slashes. */
export type Files = Record<string, string | Uint8Array>;

/** An output that a platform can deploy, or `csv`. */
export type Output = keyof typeof OUTPUTS;

/** The command line's flags. Those that name a file name one of the {@link Files}. */
export interface Flags {
  /** The files or folders to read, in order. By default, every file but `previous`, `plan` and hidden ones. */
  inputs?: string[];
  /** Fills {@link Answer.files}. */
  output?: Output;
  /** An earlier plan or a `juju status`: where units are now. */
  previous?: string;
  /** The plan to check or to drill. */
  plan?: string;
  /** What a drill loses in turn: `host`, `zone` or a host label. */
  lose?: string;
  /** What to minimise, most important first. */
  objective?: Objective[];
  /** Keep improving for this long, unless a plan is proven best sooner. */
  timeoutMs?: number;
  engine?: "auto" | "sat";
  seed?: number;
  down?: string[];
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
  strict?: boolean;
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
