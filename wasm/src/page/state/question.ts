import { batch, effect, signal, untracked, type ReadonlySignal, type Signal } from "@preact/signals";
import type { Progress } from "../../api/types.js";
import { browserPlatform } from "../../worker/platform.browser.js";
import type { Platform, Reply } from "../../worker/protocol.js";
import { Runner } from "../../worker/runner.js";
import type { PageJob } from "../core/job.js";

// A worker from a file would take its security policy from the server. One from a blob inherits the page's.
const starter = URL.createObjectURL(
  new Blob([`import ${JSON.stringify(new URL("./worker.js", import.meta.url))};`], { type: "text/javascript" }),
);
const platform: Platform = browserPlatform(() => new Worker(starter, { type: "module" }));

/** Plans have one worker, and surveys such as a drill another, so that a long one holds nothing up. */
export const planner = new Runner(platform);
export const surveyor = new Runner(platform);

/** A job under way. */
export interface Task {
  label: string;
  started: number;
  progress: Signal<Progress | undefined>;
  stop: AbortController;
}

/** A job that follows the page's state, and what has come of it. */
export interface Question<T> {
  /** The answer to the job as it is now, once that is known. */
  answer: ReadonlySignal<T | undefined>;
  failure: ReadonlySignal<Error | undefined>;
  task: ReadonlySignal<Task | undefined>;
  isPending: ReadonlySignal<boolean>;
  retry: () => void;
}

interface Asking<T> {
  label: string;
  runner: Runner;
  /** Gives nothing while there is nothing to ask. A change to what it reads cancels the job before. */
  job: () => PageJob | undefined;
  read: (job: PageJob, reply: Reply) => T;
  pauseMs?: () => number;
}

/** Has the effect that calls it run again whenever the signal changes. */
export function dependOn(source: ReadonlySignal<unknown>): unknown {
  return source.value;
}

export function question<T>({ label, runner, job, read, pauseMs }: Asking<T>): Question<T> {
  const [answer, failure, task] = [signal<T>(), signal<Error>(), signal<Task>()];
  const [isPending, attempts] = [signal(false), signal(0)];
  const settle = (found?: T, error?: unknown) => {
    batch(() => {
      [answer.value, failure.value, task.value, isPending.value] = [found, error as Error, undefined, false];
    });
  };
  async function ask(asked: PageJob, cancel: AbortSignal): Promise<void> {
    const { progress, stop } = (task.value = {
      label,
      started: Date.now(),
      progress: signal(),
      stop: new AbortController(),
    });
    try {
      const onProgress = (news: Progress) => (progress.value = news);
      settle(read(asked, await runner.run(asked, { signal: cancel, stop: stop.signal, onProgress })));
    } catch (error) {
      if (!cancel.aborted) settle(undefined, error);
    }
  }
  effect(() => {
    dependOn(attempts);
    settle();
    try {
      const asked = job();
      if (!asked) return undefined;
      isPending.value = true;
      const cancel = new AbortController();
      const timer = setTimeout(() => void ask(asked, cancel.signal), untracked(pauseMs ?? (() => 0)));
      return () => {
        clearTimeout(timer);
        cancel.abort();
      };
    } catch (error) {
      settle(undefined, error);
      return undefined;
    }
  });
  return { answer, failure, task, isPending, retry: () => attempts.value++ };
}
