import { Power, Undo2 } from "lucide-preact";
import { damage } from "../core/layout.js";
import { hasPlan, type Preview } from "../core/preview.js";
import { count, list, naturally } from "../core/words.js";
import { down, lastSound, whatIf } from "../state/planning.js";

/** What dies with the hosts that the user took down, and whether it can restart. */
export function WhatIf() {
  if (!lastSound.value) return null;
  const { lost, outage, noQuorum } = damage(lastSound.value.result, down.value);
  const hosts = down.value.size > 3 ? count(down.value.size, "host") : list([...down.value].sort(naturally));
  return (
    <div class="what-if">
      <Power size={18} class="unsure" />
      <div role="status">
        <h3>
          With {hosts} down, {count(lost, "unit dies", "units die")}
        </h3>
        {outage.length > 0 && <p>Nothing is left of {list(outage)}.</p>}
        {noQuorum.length > 0 && <p>Quorum is lost in {list(noQuorum)}.</p>}
        <p>{restart(whatIf.value, lost)}</p>
      </div>
      <button onClick={() => (down.value = new Set())}>
        <Undo2 size={16} /> Bring back
      </button>
    </div>
  );
}

function restart(after: Preview | undefined, lost: number): string {
  if (!after) return "Replanning…";
  if (hasPlan(after)) {
    const moves = after.result.cost?.moves ?? 0;
    if (moves === 0) return "Nothing has to move.";
    return `${lost ? "The rest of the hosts can take over" : "There is still a plan"}, with ${count(moves, "move")} (marked ↳).`;
  }
  if (after.result.status === "infeasible") return "No plan exists on the hosts that are left. The reason is below.";
  const mistake = after.result.diagnostics?.find(({ severity }) => severity === "error");
  return mistake?.text ?? "The search ended before it could say whether they can restart.";
}
