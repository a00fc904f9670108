import { Ban, Check, CornerDownRight, Locate, Play, Plus, Power } from "lucide-preact";
import { isChanged, unitsOf, type Box, type Unit } from "../core/layout.js";
import { inPageWords } from "../core/message.js";
import type { Host } from "../core/preview.js";
import { amount, amounts, naturally } from "../core/words.js";
import { alternatives, highlighted, hues, litHosts } from "../state/picture.js";
import { isDraining, lastSound, standing, takenOut, toggleOut, withPlan } from "../state/planning.js";
import { chosenHost, chosenUnit, isSelected, selection, toggleSelection } from "../state/questions.js";
import { useFirst } from "./parts.js";
import { answerOf } from "./Why.js";

export function HostCards({ boxes, step }: { boxes: Box[]; step: number }) {
  const [shown, more] = useFirst(boxes, step);
  return (
    <>
      <div class="hosts">
        {shown.map((box) => (
          <HostCard key={box.name} box={box} />
        ))}
      </div>
      {more}
    </>
  );
}

/** A host's state in the picture: what the user did to it, or else what the files say. */
export function stateOf({ name, host }: Box): Host["state"] | "draining" | "elsewhere" {
  if (takenOut.value.has(name)) return isDraining.value ? "draining" : "down";
  return host?.elsewhere ? "elsewhere" : (host?.state ?? "ready");
}

function HostCard({ box }: { box: Box }) {
  const { host, name } = box;
  const state = stateOf(box);
  const title = !host && /^\d+$/.test(name) ? `machine ${name}` : name;
  const [containers, more] = useFirst(
    [...box.containers].sort(([a], [b]) => naturally(a, b)),
    40,
  );
  // Labels that only repeat what the card says go last, where the line is cut.
  const repeats = ([, value]: [string, string]) => Number([name, host?.zone, host?.elsewhere ?? state].includes(value));
  const labels = Object.entries(host?.labels ?? {}).sort((a, b) => repeats(a) - repeats(b));
  const facts = host && [...(host.tags ?? []), ...labels.map((pair) => pair.join("="))];
  const alternative = alternatives.value.get(name);
  return (
    <div
      class="host"
      role="group"
      aria-label={title}
      data-state={state}
      data-empty={unitsOf(box).length === 0}
      data-changed={isChanged(box)}
      data-lit={litHosts.value?.has(name)}
    >
      <div class="host-head">
        <strong>{title}</strong>
        {state === "ready" ? (
          box.machine !== undefined && <span class="muted">machine {box.machine}</span>
        ) : (
          <span class="kind">{state === "elsewhere" ? host?.elsewhere : state}</span>
        )}
        <HostButton box={box} />
      </div>
      {facts?.length ? (
        <p class="facts" title={facts.join("\n")}>
          {facts.join(" · ")}
        </p>
      ) : null}
      <div class="load">
        <Units units={box.units} />
        {containers.map(([id, units]) => (
          <div key={id} class="container">
            <span>{id}</span>
            <Units units={units} />
          </div>
        ))}
        {more}
        <Units units={box.gone} />
      </div>
      {host && state !== "down" && state !== "elsewhere" && <Bars box={box} host={host} />}
      {alternative && (
        <p class="alternative" data-barred={alternative.blocked_by !== undefined}>
          {alternative.blocked_by ? <Ban size={13} /> : <Check size={13} />}
          {inPageWords(answerOf(alternative).text)}
        </p>
      )}
    </div>
  );
}

/** The heading's button. It takes the host out or, while a unit is chosen, tries that unit there. */
function HostButton({ box: { name, host } }: { box: Box }) {
  const [unit, isOut] = [chosenUnit.value, takenOut.value.has(name)];
  if (!withPlan(lastSound.value) || (host?.state === "down" && !isOut)) return null;
  if (unit && !isOut) {
    if (standing.value?.result.units?.[unit]?.host === name) return null;
    const isChosen = chosenHost.value === name;
    return (
      <button
        class="quiet icon power aim"
        aria-pressed={isChosen}
        aria-label={`Put ${unit} on ${name}`}
        title={`What would it take to put ${unit} here?`}
        onClick={() => (selection.value = { kind: "unit", name: unit, host: isChosen ? undefined : name })}
      >
        <Locate size={14} />
      </button>
    );
  }
  return (
    <button
      class="quiet icon power"
      aria-pressed={isOut}
      aria-label={`Take ${name} down`}
      title={isOut ? "Bring this host back" : "Take this host down, or drain it"}
      onClick={() => {
        toggleOut([name]);
      }}
    >
      <Power size={14} />
    </button>
  );
}

const ARRIVALS = { added: Plus, moved: CornerDownRight, started: Play };

function Units({ units }: { units: Unit[] }) {
  const [shown, more] = useFirst(units, 40);
  return (
    <>
      {shown.map((unit) => (
        <Chip key={unit.name} unit={unit} />
      ))}
      {more}
    </>
  );
}

function Chip({ unit: { name, application, mark, other } }: { unit: Unit }) {
  const shared = {
    class: "unit tinted",
    style: { "--hue": hues.value.get(application) },
    "data-highlighted": highlighted.value?.has(name),
    "data-mark": mark,
  };
  if (mark && mark !== "added" && mark !== "moved" && mark !== "started") {
    return (
      <span {...shared} data-gone>
        <del>{name}</del> {mark === "left" ? `to ${other ?? ""}` : mark}
      </span>
    );
  }
  const Icon = mark && ARRIVALS[mark];
  const news = mark === "moved" ? `moved from ${other ?? ""}` : mark;
  const choose = () => {
    if (standing.value?.result.units?.[name]) toggleSelection("unit", name);
    else toggleSelection("application", application);
  };
  return (
    <button {...shared} aria-pressed={isSelected("unit", name)} title={news} onClick={choose}>
      {Icon && <Icon size={11} />}
      {name}
    </button>
  );
}

function Bars({ box, host }: { box: Box; host: Host }) {
  // A unit on the metal has all that its containers leave, whatever it asked for.
  const bars = [...box.load].filter(([, used]) => !box.isWhole || used > 0);
  if (bars.length === 0) {
    const size = amounts({ cpu: host.total.cpu ?? 0, memory: host.total.memory ?? 0 });
    return box.isWhole ? <p class="whole">{size ? `Taken whole: ${size}` : "Taken whole"}</p> : null;
  }
  return (
    <div class="bars" data-whole={box.isWhole}>
      {bars.map(([resource, used]) => {
        const total = host.total[resource] ?? used;
        const title = `${Math.round((100 * used) / total)}% of ${resource}`;
        return (
          <div
            key={resource}
            title={box.isWhole ? `Containers take ${title}, and the machine the rest` : `${title} in use`}
          >
            <span>{resource}</span>
            <span class="bar" data-tight={used >= 0.9 * total}>
              <span style={{ width: `${100 * Math.min(used / total, 1)}%` }} />
            </span>
            <span>
              {amount(used, resource)} / {amount(total, resource)}
            </span>
          </div>
        );
      })}
    </div>
  );
}
