import { CornerDownRight, Power } from "lucide-preact";
import { unitsOf, type Box, type Unit } from "../core/layout.js";
import { hasPlan, type Host } from "../core/preview.js";
import { naturally } from "../core/words.js";
import { highlighted, hues, pictured, toggleSelection } from "../state/picture.js";
import { down, toggleDown } from "../state/planning.js";
import { useFirst } from "./parts.js";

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

function HostCard({ box }: { box: Box }) {
  const { host, name } = box;
  const takenDown = down.value.has(name);
  const state = takenDown ? "down" : (host?.state ?? "ready");
  const planned = pictured.value !== undefined && hasPlan(pictured.value);
  const title = !host && /^\d+$/.test(name) ? `machine ${name}` : name;
  const [containers, more] = useFirst(
    [...box.containers].sort(([a], [b]) => naturally(a, b)),
    40,
  );
  const facts = host && [...Object.entries(host.labels ?? {}).map((pair) => pair.join("=")), ...(host.tags ?? [])];
  return (
    <div class="host" role="group" aria-label={title} data-state={state} data-empty={unitsOf(box).length === 0}>
      <div class="host-head">
        <strong>{title}</strong>
        {state === "ready" ? (
          box.machine !== undefined && <span class="muted">machine {box.machine}</span>
        ) : (
          <span class="kind">{state}</span>
        )}
        {planned && (takenDown || state !== "down") && (
          <button
            class="quiet icon power"
            aria-pressed={takenDown}
            aria-label={`Take ${name} down`}
            title={takenDown ? "Bring this host back" : "Take this host down"}
            onClick={() => {
              toggleDown([name]);
            }}
          >
            <Power size={14} />
          </button>
        )}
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
        <Units units={box.lost} lost />
      </div>
      {host && state !== "down" && <Bars use={host.use} />}
    </div>
  );
}

function Units({ units, lost }: { units: Unit[]; lost?: boolean }) {
  const [shown, more] = useFirst(units, 40);
  const Chip = lost ? "del" : "span";
  return (
    <>
      {shown.map(({ name, application, from }) => (
        <Chip
          key={name}
          class="unit tinted"
          style={{ "--hue": hues.value.get(application) }}
          data-highlighted={highlighted.value?.has(name)}
          data-moved={from !== undefined}
          title={from && `moves here from ${from}`}
          onClick={() => {
            toggleSelection("application", application);
          }}
        >
          {from !== undefined && <CornerDownRight size={11} role="img" aria-label={`moved from ${from}:`} />}
          {name}
        </Chip>
      ))}
      {more}
    </>
  );
}

function Bars({ use }: { use: Host["use"] }) {
  if (use.length === 0) return null;
  return (
    <div class="bars">
      {use.map(({ resource, share, used, total }) => (
        <div key={resource} title={`${Math.round(100 * share)}% of ${resource} in use`}>
          <span>{resource}</span>
          <span class="bar" data-tight={share >= 0.9}>
            <span style={{ width: `${100 * Math.min(share, 1)}%` }} />
          </span>
          <span>
            {used} / {total}
          </span>
        </div>
      ))}
    </div>
  );
}
