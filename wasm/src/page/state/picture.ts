// What the picture draws and marks.
import { computed, signal } from "@preact/signals";
import type { Alternative } from "../../api/result.js";
import { applicationOf, layOut } from "../core/layout.js";
import { parsePlace } from "../core/place.js";
import { isDraining, lastSound, takenOut, whatIf, withPlan } from "./planning.js";
import { chosenUnit, isSelected, selection, waves, whatItTakes, why } from "./questions.js";

/** The answer to the last thing that the user tried, or else to the files. */
export const pictured = computed(() => {
  const tried = withPlan(whatItTakes.answer.value) ?? whatIf.answer.value;
  return tried && tried.result.status !== "invalid" ? tried : lastSound.value;
});

/** The step that the picture has come to, counted from 0. Without one it shows all the changes. */
export const step = signal<number>();
pictured.subscribe(() => (step.value = undefined));

export const zones = computed(() => {
  const dead = isDraining.value ? new Set<string>() : takenOut.value;
  return pictured.value ? layOut(pictured.value, dead, step.value) : [];
});

/** The names of the selected units; undefined when there are none to tell from the others. */
export const highlighted = computed(() => {
  if (!pictured.value) return undefined;
  const { view, result } = pictured.value;
  if (chosenUnit.value) return new Set([chosenUnit.value]);
  const rule = view.rules.find(({ id }) => isSelected("rule", id));
  if (rule) return new Set(rule.groups.flatMap((group) => view.groups[group] ?? []));
  const application = view.applications.find(({ name }) => isSelected("application", name));
  const units = Object.keys(result.units ?? {});
  return application && new Set(units.filter((unit) => applicationOf(unit) === application.name));
});

/** The hosts of the selected wave. */
export const litHosts = computed(() => {
  const hosts = selection.value?.kind === "wave" && waves.answer.value?.result.waves?.[Number(selection.value.name)];
  return hosts ? new Set(hosts) : undefined;
});

/** By host, what moving the chosen unit there would do to the plan on show. */
export const alternatives = computed(() => {
  const groups = withPlan(whatItTakes.answer.value) ? [] : (why.answer.value?.result.alternatives ?? []);
  return new Map<string, Alternative>(groups.flatMap((group) => group.hosts.map((host) => [host, group] as const)));
});

/** The lines of the conflict on show. */
export const conflictPlaces = computed(() => {
  const conflict = (whatItTakes.answer.value ?? pictured.value)?.result.conflict ?? [];
  return conflict.map((member) => parsePlace(member.at));
});

const GOLDEN_ANGLE = 137.508;

/** Each application's hue, as far as can be from those before it. */
export const hues = computed(
  () => new Map(pictured.value?.view.applications.map(({ name }, i) => [name, (250 + i * GOLDEN_ANGLE) % 360])),
);
