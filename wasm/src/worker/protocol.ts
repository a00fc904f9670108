import type { Files, Flags, OutputFile, Progress } from "../api/types.js";

/** The last is the page's own: it solves, checks or validates, as the files allow. */
export type Command = "solve" | "validate" | "check" | "drill" | "waves" | "explain" | "fit" | "buy" | "preview";

export interface Job {
  command: Command;
  files: Files;
  flags: Flags;
  page?: PageFlags;
}

/** What only the page asks for. */
export interface PageFlags {
  /** Files that their folder does not stand for. */
  unlisted: string[];
  /** Fills {@link Reply.view}. */
  view?: boolean;
  /** An earlier view's plan, to write with no search. */
  found?: unknown;
}

export interface Reply {
  json: string;
  files: OutputFile[];
  /** JSON for the page's picture, if it asked. */
  view: string;
}

export type ToWorker = { kind: "run"; module: WebAssembly.Module; job: Job } | { kind: "stop" };

export type FromWorker =
  | { kind: "progress"; progress: Progress }
  | { kind: "done"; reply: Reply }
  | { kind: "refused"; reason: string }
  | { kind: "died"; reason: string };

/** A worker, in whichever shape the platform has them. */
export interface Thread {
  post(message: ToWorker): void;
  terminate(): void;
  /** Says whether the program should stay alive for the thread's sake. */
  setBusy?(busy: boolean): void;
}

export interface Platform {
  compile(): Promise<WebAssembly.Module>;
  spawn(listen: (message: FromWorker) => void): Thread;
}
