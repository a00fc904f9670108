import { signal, type Signal } from "@preact/signals";
import type { Progress } from "../../api/types.js";
import { browserPlatform } from "../../worker/platform.browser.js";
import type { Job, Reply } from "../../worker/protocol.js";
import { Runner } from "../../worker/runner.js";

export interface Task {
  label: string;
  started: number;
  progress: Signal<Progress | undefined>;
  stop: AbortController;
}

/** The jobs under way; the first is the one that the worker has. */
export const tasks = signal<Task[]>([]);

// A worker from a file would take its security policy from the server. One from a blob inherits the page's.
const starter = URL.createObjectURL(
  new Blob([`import ${JSON.stringify(new URL("./worker.js", import.meta.url))};`], { type: "text/javascript" }),
);
const runner = new Runner(browserPlatform(() => new Worker(starter, { type: "module" })));

/** Runs a job where the user can see its progress and stop it. */
export async function perform(label: string, job: Job, cancel?: AbortSignal): Promise<Reply> {
  const task: Task = { label, started: Date.now(), progress: signal(), stop: new AbortController() };
  tasks.value = [...tasks.peek(), task];
  try {
    return await runner.run(job, {
      signal: cancel,
      stop: task.stop.signal,
      onProgress: (progress) => (task.progress.value = progress),
    });
  } finally {
    tasks.value = tasks.peek().filter((other) => other !== task);
  }
}
