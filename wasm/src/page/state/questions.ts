// What the user can ask about a plan.
import { computed, signal } from "@preact/signals";
import { about, drawn, fromRunning, toFinished, toPreview } from "../core/preview.js";
import { planned, planning, standing, whatIf } from "./planning.js";
import { planner, question, surveyor } from "./question.js";
import { visit } from "./session.js";

/** What the user has chosen to look at. With a unit, `host` is where it should go; `fit` asks how many would. */
export type Selection =
  | { kind: "application"; name: string; fit?: true }
  | { kind: "unit"; name: string; host?: string }
  | { kind: "rule" | "wave"; name: string };

export const selection = signal<Selection>();

export function isSelected(kind: Selection["kind"], name: string): boolean {
  return selection.value?.kind === kind && selection.value.name === name;
}

export function toggleSelection(kind: Selection["kind"], name: string): void {
  selection.value = isSelected(kind, name) ? undefined : { kind, name };
}

/** The chosen unit, while the plan has it. */
export const chosenUnit = computed(() => {
  const chosen = selection.value;
  return chosen?.kind === "unit" && standing.value?.result.units?.[chosen.name] ? chosen.name : undefined;
});

export const chosenHost = computed(() => (selection.value?.kind === "unit" ? selection.value.host : undefined));

export const why = question({
  label: "Explaining",
  runner: planner,
  job() {
    const unit = chosenUnit.value;
    return unit && standing.value ? about(standing.value, "explain", { unit }) : undefined;
  },
  read: toFinished,
});

/** The best plan with the chosen unit on the chosen host. */
export const whatItTakes = question({
  label: "Replanning",
  runner: planner,
  job() {
    const [unit, host] = [chosenUnit.value, chosenHost.value];
    return unit && host && standing.value ? drawn(about(standing.value, "explain", { unit, host })) : undefined;
  },
  read: toPreview,
});

export const howMany = question({
  label: "Counting",
  runner: surveyor,
  job() {
    const chosen = selection.value;
    if (chosen?.kind !== "application" || !chosen.fit || !standing.value) return undefined;
    // By default nothing may move, but the plan on show may have had to move some units.
    const { job, result } = standing.value;
    return fromRunning(standing.value, "fit", { app: chosen.name, maxMoves: job.flags.maxMoves ?? result.cost?.moves });
  },
  read: toFinished,
});

/** The cheapest hosts to add, once a file lists some on offer. */
export const purchase = question({
  label: "Pricing",
  runner: surveyor,
  job() {
    const preview = whatIf.answer.value ?? planning.answer.value;
    const from = preview?.job.catalogue;
    // Hosts that are bought may be what makes a plan possible, so this needs none.
    return from && preview.view.applications.length > 0 ? fromRunning(preview, "buy", { from }) : undefined;
  },
  read: toFinished,
});

export const drillScope = signal<string>();

export const drill = question({
  label: "Drilling",
  runner: surveyor,
  job() {
    const lose = drillScope.value;
    return lose && planned.value ? about(planned.value, "drill", { lose }) : undefined;
  },
  read: toFinished,
});

export const wantsWaves = signal(false);

export const waves = question({
  label: "Grouping",
  runner: surveyor,
  job: () => (wantsWaves.value && planned.value ? about(planned.value, "waves", {}) : undefined),
  read: toFinished,
});

visit.subscribe(() => {
  selection.value = drillScope.value = undefined;
  wantsWaves.value = false;
});
