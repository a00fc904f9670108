import { computed, signal } from "@preact/signals";
import { applicationOf, layOut } from "../core/layout.js";
import { parsePlace } from "../core/place.js";
import { hasPlan } from "../core/preview.js";
import { down, lastSound, whatIf } from "./planning.js";
import { visit } from "./session.js";

/** The preview that the picture draws: with hosts down, the new plan if there is one. */
export const pictured = computed(() => (whatIf.value && hasPlan(whatIf.value) ? whatIf.value : lastSound.value));

export const zones = computed(() =>
  pictured.value ? layOut(pictured.value, lastSound.value?.result, down.value) : [],
);

/** The result whose conflict is on show, if any. */
export const conflicted = computed(() =>
  [whatIf.value, lastSound.value].map((shown) => shown?.result).find((result) => result?.status === "infeasible"),
);

export const selection = signal<{ kind: "application" | "rule"; name: string }>();
visit.subscribe(() => (selection.value = undefined));

export function isSelected(kind: "application" | "rule", name: string): boolean {
  return selection.value?.kind === kind && selection.value.name === name;
}

export function toggleSelection(kind: "application" | "rule", name: string): void {
  selection.value = isSelected(kind, name) ? undefined : { kind, name };
}

const selectedRule = computed(() => pictured.value?.view.rules.find((rule) => isSelected("rule", rule.id)));

/** The names of the selected units; undefined when nothing is selected. */
export const highlighted = computed(() => {
  if (!pictured.value) return undefined;
  const { view, result } = pictured.value;
  if (selectedRule.value) return new Set(selectedRule.value.groups.flatMap((group) => view.groups[group] ?? []));
  const application = view.applications.find(({ name }) => isSelected("application", name));
  const units = Object.keys(result.units ?? {});
  return application && new Set(units.filter((unit) => applicationOf(unit) === application.name));
});

/** The lines of the conflict on show. */
export const conflictPlaces = computed(() => conflicted.value?.conflict?.map((member) => parsePlace(member.at)) ?? []);

const GOLDEN_ANGLE = 137.508;

/** Each application's hue, as far as can be from those before it. */
export const hues = computed(
  () => new Map(pictured.value?.view.applications.map(({ name }, i) => [name, (250 + i * GOLDEN_ANGLE) % 360])),
);
