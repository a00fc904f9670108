import type { Result } from "../../api/result.js";
import { isChecked, leftOut, type Preview } from "./preview.js";
import { count } from "./words.js";

export type Tone = "good" | "bad" | "unsure" | "neutral";

/** The answer in a headline and a few facts. */
export interface Verdict {
  tone: Tone;
  headline: string;
  facts: string[];
}

export function verdictOf(preview: Preview): Verdict {
  const { job, result, view } = preview;
  const unread = leftOut(preview).filter((file) => file.kind).length;
  const isUnread = !job.flags.inputs?.length || (result.status === "valid" && !view.files.some((file) => file.read));
  if (isUnread) return { tone: "unsure", headline: "Which file should be read?", facts: ["None is an input yet"] };
  const verdict = byStatus(preview);
  return unread ? { ...verdict, facts: [...verdict.facts, `${count(unread, "file")} left out`] } : verdict;
}

function byStatus(preview: Preview): Verdict {
  const { result, view } = preview;
  const planned = () => [...facts(result), ...(view.before ? changeFacts(result) : [])];
  switch (result.status) {
    case "invalid": {
      const errors = result.diagnostics?.filter((diagnostic) => diagnostic.severity === "error") ?? [];
      return { tone: "bad", headline: `${count(errors.length, "mistake")} to mend`, facts: [] };
    }
    case "infeasible":
      return {
        tone: "bad",
        headline: "No plan exists",
        facts: [view.hosts.length ? "Proven for these hosts" : "Proven for any hardware"],
      };
    case "unknown":
      return {
        tone: "unsure",
        headline: "No answer yet",
        facts: ["The search ended with no plan, and no proof that there is none"],
      };
    case "broken": {
      if (!isChecked(preview)) return { tone: "bad", headline: "No safe order of steps was found", facts: planned() };
      const hard = result.violations?.filter((violation) => !violation.soft) ?? [];
      return { tone: "bad", headline: `The plan breaks ${count(hard.length, "rule")}`, facts: facts(result) };
    }
    case "valid":
      if (isChecked(preview)) return { tone: "good", headline: "The plan holds", facts: facts(result) };
      if (view.applications.length === 0) {
        const hosts = view.hosts.length ? [count(view.hosts.length, "host")] : [];
        return { tone: "unsure", headline: "Nothing to place yet", facts: [...hosts, "add a deployment"] };
      }
      return {
        tone: "good",
        headline: "The files are sound",
        facts: [count(Object.keys(result.units ?? {}).length, "unit"), "add an inventory to see if they fit"],
      };
    case "partial":
      return { tone: "unsure", headline: `${count(result.pending?.length ?? 0, "unit")} must wait`, facts: planned() };
    case "optimal":
      return { tone: "good", headline: "Everything fits", facts: [...planned(), "proven best"] };
    case "feasible":
      return { tone: "good", headline: "Everything fits", facts: [...planned(), "not proven best"] };
  }
}

function facts({ units = {}, violations = [], cost }: Result): string[] {
  const hosts = new Set(Object.values(units).map((unit) => unit.host));
  const unmet = violations.filter((violation) => violation.soft).length;
  return [
    `${count(Object.keys(units).length, "unit")} on ${count(hosts.size, "host")}`,
    ...(unmet ? [`${count(unmet, "preference")} unmet, penalty ${cost?.penalty ?? 0}`] : []),
  ];
}

/** "2 added", "1 moved", or "no changes". */
export function changeFacts({ changes = [] }: Result): string[] {
  const tallies = Object.entries({ add: "added", move: "moved", remove: "removed" }).flatMap(([action, word]) => {
    const n = changes.filter((change) => change.action === action).length;
    return n ? count(n, word, word) : [];
  });
  return tallies.length ? tallies : ["no changes"];
}
