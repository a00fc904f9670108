// The plan for the files, and the plan with some hosts taken out.
import { batch, computed, effect, signal } from "@preact/signals";
import { jobFor } from "../core/job.js";
import { drawn, hasPlan, replan, toPreview, type Preview } from "../core/preview.js";
import { isBlank } from "../core/work.js";
import { count, list, naturally } from "../core/words.js";
import { dependOn, planner, question } from "./question.js";
import { example, visit, work } from "./session.js";
import { describe } from "./storage.js";

const TYPING_PAUSE_MS = 250;
/** How long the last answer stays on show while the next is worked out. */
const STALE_MS = 1000;

/** The last answer, which may be for the files as they were a moment ago. */
export const latest = signal<Preview>();
/** The last answer without mistakes, which stays in sight while one is being mended. */
export const lastSound = signal<Preview>();

export const planning = question({
  label: "Planning",
  runner: planner,
  job() {
    dependOn(visit); // opening clears the answer, even where it is the same work again
    return work.value.files.every(isBlank) ? undefined : drawn(jobFor("preview", work.value));
  },
  read: toPreview,
  pauseMs: () => ((latest.value ?? lastSound.value) ? TYPING_PAUSE_MS : 0),
});

/** The plan for the files as they are now, if there is one. */
export const planned = computed(() => withPlan(planning.answer.value));

export function withPlan(preview?: Preview): Preview | undefined {
  return preview && hasPlan(preview) ? preview : undefined;
}

effect(() => {
  const preview = planning.answer.value;
  if (!preview) return;
  latest.value = preview;
  if (preview.result.status === "invalid") return;
  lastSound.value = preview;
  const { applications, hosts } = preview.view;
  const names = applications.map(({ name }) => name);
  describe([list(names, 4), hosts.length && count(hosts.length, "host")].filter(Boolean).join(" · "));
});

effect(() => {
  const expiry = planning.task.value && setTimeout(() => (latest.value = undefined), STALE_MS);
  return () => {
    clearTimeout(expiry);
  };
});

const chosenHosts = signal<string[]>([]);
/** Whether the hosts that the user has taken out still run, or are dead. */
export const isDraining = signal(false);

/** The hosts that the user has taken out, of those that the plan has. */
export const takenOut = computed<ReadonlySet<string>>(() => {
  const hosts = new Set(withPlan(lastSound.value)?.view.hosts.map((host) => host.name));
  return new Set(chosenHosts.value.filter((host) => hosts.has(host)));
});

/** "a and b down", "12 hosts drained". */
export const whatIsOut = computed(() => {
  const hosts = [...takenOut.value].sort(naturally);
  return `${hosts.length > 3 ? count(hosts.length, "host") : list(hosts)} ${isDraining.value ? "drained" : "down"}`;
});

export function takeOut(hosts: string[], draining = false): void {
  batch(() => {
    chosenHosts.value = hosts;
    isDraining.value = draining;
  });
}

/** Takes hosts out or, if they all are, brings them back. */
export function toggleOut(hosts: string[]): void {
  const next = new Set(takenOut.value);
  const areOut = hosts.every((host) => next.has(host));
  for (const host of hosts) next[areOut ? "delete" : "add"](host);
  takeOut([...next], isDraining.value && next.size > 0);
}

export const whatIf = question({
  label: "Replanning",
  runner: planner,
  job() {
    if (!planned.value || takenOut.value.size === 0) return undefined;
    return drawn(replan(planned.value, { [isDraining.value ? "drain" : "down"]: [...takenOut.value] }));
  },
  read: toPreview,
});

/** The plan that the user is looking at, with any hosts out. Questions about a unit are about this one. */
export const standing = computed(() => (takenOut.value.size ? withPlan(whatIf.answer.value) : planned.value));

visit.subscribe(() => {
  latest.value = lastSound.value = undefined;
  takeOut(example.value?.drain ?? [], example.value?.drain !== undefined);
});
