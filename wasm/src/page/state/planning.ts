import { batch, computed, effect, signal, untracked } from "@preact/signals";
import type { Result } from "../../api/result.js";
import type { Job } from "../../worker/protocol.js";
import { jobFor } from "../core/job.js";
import { hasPlan, toPreview, withPlanAs, type Preview } from "../core/preview.js";
import type { Work } from "../core/work.js";
import { visit, work } from "./session.js";
import { perform } from "./tasks.js";

const TYPING_PAUSE_MS = 250;
/** How long the last answer stays on show while the next is worked out. */
const STALE_MS = 1000;

const answered = signal<{ work: Work; preview: Preview }>();
/** The last answer, which may be for the files as they were a moment ago. */
export const latest = computed(() => answered.value?.preview);
/** The answer for the files as they are now, once it is known. */
export const current = computed(() => (answered.value?.work === work.value ? latest.value : undefined));
/** The last answer without mistakes, which stays in sight while one is being mended. */
export const lastSound = signal<Preview>();
/** Why there is no answer. */
export const failure = signal<Error>();
export const attempts = signal(0);

/** The hosts that the user has taken down, and the plan without them. */
export const down = signal<ReadonlySet<string>>(new Set());
export const whatIf = signal<Preview>();

/** What the drill should lose, and what it found. */
export const drillScope = signal<string>();
export const drilled = signal<Result>();

/** Takes hosts down or, if they all are, brings them back. */
export function toggleDown(hosts: string[]): void {
  const next = new Set(down.value);
  const allDown = hosts.every((host) => next.has(host));
  for (const host of hosts) next[allDown ? "delete" : "add"](host);
  down.value = next;
}

/** Keeps the answers in step with the work. Whatever a change makes stale is cancelled. */
export function startPlanning(): void {
  visit.subscribe(() => {
    batch(() => {
      answered.value = lastSound.value = drillScope.value = undefined;
      down.value = new Set();
    });
  });
  effect(() => plan(work.value, attempts.value));
  effect(() => replan(current.value, down.value));
  effect(() => drill(current.value, drillScope.value));
}

function plan(asked: Work, attempt: number): () => void {
  const pause = answered.peek() || lastSound.peek() || attempt > 0 ? TYPING_PAUSE_MS : 0;
  return later(pause, async (cancel) => {
    failure.value = undefined;
    const job = jobFor("preview", asked);
    const expiry = setTimeout(() => (answered.value = undefined), STALE_MS);
    const planning = job.flags.inputs?.length ? previewOf("Planning", job, cancel) : Promise.resolve(undefined);
    const preview = await planning.finally(() => {
      clearTimeout(expiry);
    });
    const hosts = new Set(preview?.view.hosts.map((host) => host.name));
    batch(() => {
      answered.value = preview && { work: asked, preview };
      if (preview?.result.status === "invalid") return;
      lastSound.value = preview;
      down.value = new Set([...down.value].filter((host) => preview && hasPlan(preview) && hosts.has(host)));
    });
  });
}

function replan(before: Preview | undefined, hosts: ReadonlySet<string>): (() => void) | undefined {
  whatIf.value = undefined;
  if (!before || !hasPlan(before) || hosts.size === 0) return undefined;
  const job = withPlanAs("previous", before);
  const others = job.flags.objective?.filter((objective) => objective !== "moves") ?? [];
  job.flags = { ...job.flags, down: [...hosts], objective: ["moves", ...others] };
  return later(0, async (cancel) => {
    whatIf.value = await previewOf("Replanning", job, cancel);
  });
}

function drill(before: Preview | undefined, lose: string | undefined): (() => void) | undefined {
  drilled.value = undefined;
  if (!before || !hasPlan(before) || !lose) return undefined;
  const { files, flags } = withPlanAs("plan", before);
  return later(0, async (cancel) => {
    const reply = await perform("Drilling", { command: "drill", files, flags: { ...flags, lose } }, cancel);
    drilled.value = JSON.parse(reply.json) as Result;
  });
}

async function previewOf(label: string, job: Job, cancel: AbortSignal): Promise<Preview> {
  return toPreview(job, await perform(label, job, cancel));
}

/** Starts a step after a pause, and gives the function that cancels it. */
function later(pause: number, step: (cancel: AbortSignal) => Promise<void>): () => void {
  const controller = new AbortController();
  const timer = setTimeout(() => {
    step(controller.signal).catch((error: unknown) => {
      if (!controller.signal.aborted) failure.value = error as Error;
    });
  }, pause);
  return () => {
    clearTimeout(timer);
    untracked(() => {
      controller.abort();
    });
  };
}
