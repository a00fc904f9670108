import type { Result } from "../../api/result.js";
import type { Preview } from "./preview.js";
import { count } from "./words.js";

export type Tone = "good" | "bad" | "unsure" | "neutral";

/** The answer in a headline and a few facts. */
export interface Verdict {
  tone: Tone;
  headline: string;
  facts: string[];
}

export function verdictOf({ result, view, job }: Preview): Verdict {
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
      const hard = result.violations?.filter((violation) => !violation.soft) ?? [];
      return { tone: "bad", headline: `The plan breaks ${count(hard.length, "rule")}`, facts: facts(result) };
    }
    case "valid":
      if (job.flags.plan) return { tone: "good", headline: "The plan holds", facts: facts(result) };
      return {
        tone: "good",
        headline: "The files are sound",
        facts: [count(Object.keys(result.units ?? {}).length, "unit"), "add an inventory to see if they fit"],
      };
    case "optimal":
      return { tone: "good", headline: "Everything fits", facts: [...facts(result), "proven best"] };
    case "feasible":
      return { tone: "good", headline: "Everything fits", facts: [...facts(result), "not proven best"] };
  }
}

function facts({ units = {}, violations = [], cost }: Result): string[] {
  const hosts = new Set(Object.values(units).map((unit) => unit.host));
  const unmet = violations.filter((violation) => violation.soft).length;
  return [
    `${count(Object.keys(units).length, "unit")} on ${count(hosts.size, "host")}`,
    ...(cost?.moves ? [count(cost.moves, "move")] : []),
    ...(unmet ? [`${count(unmet, "preference")} unmet, penalty ${cost?.penalty ?? 0}`] : []),
  ];
}
