import type { Controls } from "../api/types.js";
import type { FromWorker, Job, Platform, Reply, Thread } from "./protocol.js";

/** How long a worker may take to hear that it should stop, before it is replaced. */
const GRACE_MS = { cancelled: 300, stopped: 20_000 };

/** Runs jobs one after another in a worker, and replaces the worker when it dies. */
export class Runner {
  #module?: Promise<WebAssembly.Module>;
  #thread?: Thread;
  #listen?: (message: FromWorker) => void;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly platform: Platform) {}

  run(job: Job, controls: Controls = {}): Promise<Reply> {
    const turn = this.#queue.then(async () => {
      const module = await this.#compile();
      controls.signal?.throwIfAborted();
      return this.#perform(module, job, controls);
    });
    this.#queue = turn.catch(() => undefined);
    return new Promise((resolve, reject) => {
      const forget = whenAborted(controls.signal, () => {
        reject(controls.signal?.reason as Error);
      });
      turn.then(resolve, reject).finally(forget);
    });
  }

  #compile(): Promise<WebAssembly.Module> {
    return (this.#module ??= this.platform.compile().catch((cause: unknown) => {
      this.#module = undefined;
      throw new Error(`The planner could not be loaded: ${String(cause)}`, { cause });
    }));
  }

  async #perform(module: WebAssembly.Module, job: Job, controls: Controls): Promise<Reply> {
    const thread = (this.#thread ??= this.#spawn());
    const cleanups: (() => void)[] = [];
    const stopWithin = (ms: number) => () => {
      thread.post({ kind: "stop" });
      const timer = setTimeout(() => {
        this.#lose(thread, "it did not stop when asked");
      }, ms);
      cleanups.push(() => {
        clearTimeout(timer);
      });
    };
    try {
      thread.setBusy?.(true);
      thread.post({ kind: "run", module, job });
      cleanups.push(whenAborted(controls.signal, stopWithin(GRACE_MS.cancelled)));
      cleanups.push(whenAborted(controls.stop, stopWithin(GRACE_MS.stopped)));
      return await this.#reply(controls);
    } finally {
      for (const cleanup of cleanups) cleanup();
      this.#listen = undefined;
      thread.setBusy?.(false);
    }
  }

  #reply({ onProgress, signal }: Controls): Promise<Reply> {
    return new Promise((resolve, reject) => {
      this.#listen = (message) => {
        if (message.kind === "done") resolve(message.reply);
        else if (message.kind === "refused") reject(new TypeError(message.reason));
        else if (message.kind === "died") reject(new Error(`The planner broke off: ${message.reason}`));
        else if (!signal?.aborted) onProgress?.(message.progress);
      };
    });
  }

  #spawn(): Thread {
    const thread = this.platform.spawn((message) => {
      if (thread !== this.#thread) return;
      if (message.kind === "died") this.#lose(thread, message.reason);
      else this.#listen?.(message);
    });
    return thread;
  }

  #lose(thread: Thread, reason: string): void {
    thread.terminate();
    this.#thread = undefined;
    this.#listen?.({ kind: "died", reason });
  }
}

/** Calls `act` when the signal is aborted, or now if it has been. The result stops listening. */
function whenAborted(signal: AbortSignal | undefined, act: () => void): () => void {
  if (signal?.aborted) act();
  else signal?.addEventListener("abort", act, { once: true });
  return () => signal?.removeEventListener("abort", act);
}
