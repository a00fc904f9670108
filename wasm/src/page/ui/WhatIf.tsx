import { Footprints, Undo2 } from "lucide-preact";
import { hasPlan, type Preview } from "../core/preview.js";
import { changeFacts } from "../core/verdict.js";
import { count, list } from "../core/words.js";
import { isDraining, lastSound, takenOut, takeOut, whatIf, whatIsOut } from "../state/planning.js";
import { goToStep, Shortfall } from "./Changes.js";
import { Diagnostics } from "./Findings.js";
import { Switch } from "./parts.js";
import { Progress } from "./Progress.js";

const WAYS: [boolean, string][] = [
  [false, "Dead"],
  [true, "Drain"],
];

/** What goes with the hosts that the user took out, and whether it can run elsewhere. */
export function WhatIf({ isBrief }: { isBrief: boolean }) {
  const [out, after] = [takenOut.value, whatIf.answer.value];

  const { before, outage = [], belowMinimum = [] } = after?.view ?? {};
  const hit = before && Object.values(before).filter(({ host = "" }) => out.has(host)).length;
  const toll = isDraining.value ? `${count(hit ?? 0, "unit")} must leave` : count(hit ?? 0, "unit dies", "units die");
  return (
    <div class="panel what-if">
      <div class="panel-head">
        <h3 aria-live="polite">
          With {whatIsOut.value}
          {hit !== undefined && `, ${toll}`}
        </h3>
        <Switch
          label="How the hosts go"
          choices={WAYS}
          chosen={isDraining.value}
          choose={(draining) => {
            takeOut([...out], draining);
          }}
        />
        <button
          onClick={() => {
            takeOut([]);
          }}
        >
          <Undo2 size={16} /> <span class="label">Bring back</span>
        </button>
      </div>
      {!isBrief && (
        <>
          {outage.length > 0 && <p>Nothing is left of {list(outage)}.</p>}
          {belowMinimum.length > 0 && <p>Too few units are left of {list(belowMinimum)}.</p>}
          {whatIf.isPending.value && <p>Replanning…</p>}
          <Progress of={whatIf} />
          {after && after.result.status !== "invalid" && <Replanned preview={after} />}
        </>
      )}
    </div>
  );
}

/** What came of something that the user tried. */
export function Replanned({ preview }: { preview: Preview }) {
  const { steps } = preview.result;
  return (
    <>
      <div class="panel-head">
        <p role="status">{outcome(preview)}</p>
        {steps && (
          <button
            onClick={() => {
              goToStep(0);
            }}
          >
            <Footprints size={16} /> Walk through {count(steps.length, "step")}
          </button>
        )}
      </div>
      <Shortfall preview={preview} />
      <Diagnostics result={preview.result} known={lastSound.value?.result} />
    </>
  );
}

function outcome(preview: Preview): string {
  const { result } = preview;
  if (result.status === "infeasible") return "No plan exists.";
  if (!hasPlan(preview)) return "The search ended before it could say whether there is a plan.";
  const changes = list(changeFacts(result));
  if (result.status === "broken") return `There is a plan, with ${changes}, but no safe order was found for it.`;
  if (result.pending) return `${count(result.pending.length, "unit")} must wait, with ${changes}.`;
  return `There is a plan, with ${changes}.`;
}
