import { ChevronRight, Footprints, Hourglass } from "lucide-preact";
import type { Action } from "../../api/result.js";
import { applicationOf } from "../core/layout.js";
import { isChecked, type Preview } from "../core/preview.js";
import { changeFacts } from "../core/verdict.js";
import { SETTING_LABELS } from "../core/work.js";
import { count, list } from "../core/words.js";
import { hues, pictured, step } from "../state/picture.js";
import { changeSettings } from "../state/session.js";
import { Conflict } from "./Findings.js";
import { reveal } from "./focus.js";
import { Message } from "./Message.js";
import { useFirst } from "./parts.js";

/** What does not fit, and why. */
export function Shortfall({ preview }: { preview: Preview }) {
  const { result, view, job } = preview;
  const [pending, more] = useFirst(result.pending ?? [], 40);
  const couldBePartial =
    result.status === "infeasible" && view.hosts.length > 0 && !job.flags.partial && !job.flags.unit;
  return (
    <>
      {pending.length > 0 && (
        <div class="card waiting" role="group" aria-label="Waiting">
          <h3>
            <Hourglass size={15} class="unsure" /> Waiting
          </h3>
          {pending.map((name) => (
            <span key={name} class="unit tinted" style={{ "--hue": hues.value.get(applicationOf(name)) }}>
              {name}
            </span>
          ))}
          {more}
        </div>
      )}
      <Conflict result={result} {...(result.pending && { when: "for all units", gain: "places them all" })} />
      {result.other_conflicts?.map((other, i) => (
        <Conflict key={i} result={other} when="either" />
      ))}
      {couldBePartial && (
        <button
          class="alone"
          onClick={() => {
            changeSettings({ partial: true });
          }}
        >
          <Hourglass size={15} /> {SETTING_LABELS.partial}
        </button>
      )}
    </>
  );
}

export function goToStep(index: number | undefined): void {
  step.value = index;
  if (index !== undefined) reveal('.host[data-changed="true"], .zones');
}

/** A replan's steps, each of which the picture can show. Where there is no order, its changes. */
export function Changes({ preview }: { preview: Preview }) {
  const { changes = [], steps } = preview.result;
  const [shown, more] = useFirst(steps ?? [], 6);
  if (changes.length === 0 || isChecked(preview)) return null;
  const isPictured = preview === pictured.value;
  return (
    <details class="card steps" open>
      <summary>
        <Footprints size={16} />
        <strong>{steps ? count(steps.length, "step") : count(changes.length, "change")}</strong>
        <span class="muted">{changeFacts(preview.result).join(" · ")}</span>
        <ChevronRight size={16} class="chevron" />
      </summary>
      {!steps && <Actions actions={changes} />}
      <ol>
        {shown.map((actions, index) => (
          <li key={index}>
            <button
              aria-pressed={isPictured && step.value === index}
              disabled={!isPictured}
              onClick={() => {
                goToStep(step.value === index ? undefined : index);
              }}
            >
              Step {index + 1}
            </button>
            <Actions actions={actions} />
          </li>
        ))}
      </ol>
      {more}
    </details>
  );
}

export function Actions({ actions }: { actions: Action[] }) {
  const [shown, more] = useFirst(actions, 4);
  const down = actions.filter(({ action, interrupts }) => interrupts && action !== "remove").map(({ unit }) => unit);
  const data = actions.flatMap(({ unit, from = "", left_behind: what }) =>
    what ? `${what} of ${unit}, on ${from}` : [],
  );
  const below = [...new Set(actions.flatMap((action) => action.below_minimum ?? []))];
  return (
    <div class="actions">
      <ul>
        {shown.map(({ action, unit, alias, from, to, reason }) => (
          <li key={unit}>
            {action} <strong>{unit}</strong>
            {alias && ` (${alias})`}
            {from && ` ${action === "stop" ? "on" : "from"} ${from}`}
            {to && ` ${action === "move" ? "to" : "on"} ${to}`}
            {reason && (
              <span class="muted">
                {" · "}
                <Message text={reason} />
              </span>
            )}
          </li>
        ))}
      </ul>
      {more}
      {down.length > 0 && <p class="muted">Down meanwhile: {list(down)}</p>}
      {data.length > 0 && <p class="bad">Left behind: {list(data)}</p>}
      {below.length > 0 && <p class="bad">Below a minimum: {list(below)}</p>}
    </div>
  );
}
