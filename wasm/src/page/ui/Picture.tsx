import { Power } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { unitsOf, type Box, type Zone } from "../core/layout.js";

import { count } from "../core/words.js";
import { pictured, zones } from "../state/picture.js";
import { isDraining, lastSound, takenOut, toggleOut, withPlan } from "../state/planning.js";
import { HeatMap } from "./HeatMap.js";
import { HostCards } from "./HostCard.js";

/** Past this many hosts, cards no longer give an overview. */
const MOST_CARDS = 120;

export function Picture() {
  const hosts = pictured.value?.view.hosts.length ?? 0;
  if (hosts === 0) {
    return (
      <div class="zone">
        <div class="zone-head">
          <h3>{count(zones.value[0]?.boxes.length ?? 0, "machine")}</h3>
          <span class="muted">not yet on hosts</span>
        </div>
        <HostCards boxes={zones.value[0]?.boxes ?? []} step={MOST_CARDS} />
      </div>
    );
  }
  if (hosts > MOST_CARDS) return <HeatMap frame={ZoneFrame} />;
  return (
    <div class="zones">
      {zones.value.map((zone) => (
        <ZoneFrame key={zone.name} zone={zone}>
          <HostCards boxes={zone.boxes} step={MOST_CARDS} />
        </ZoneFrame>
      ))}
    </div>
  );
}

function ZoneFrame({ zone, children }: { zone: Zone; children: ComponentChildren }) {
  const title = zone.name || (zones.value.length > 1 ? "No zone" : "Hosts");
  const live = zone.boxes.filter(isUp).map((box) => box.name);
  const isDown = live.length > 0 && live.every((host) => takenOut.value.has(host));
  const planned = withPlan(lastSound.value) !== undefined;
  const units = zone.boxes.reduce((sum, box) => sum + unitsOf(box).length, 0);
  return (
    <div class="zone" role="group" aria-label={zone.name ? `Zone ${zone.name}` : title} data-down={isDown}>
      <div class="zone-head">
        <h3>{title}</h3>
        <span class="muted">
          {count(zone.boxes.length, "host")}
          {planned && ` · ${isDown && !isDraining.value ? "down" : count(units, "unit")}`}
        </span>
        {planned && zone.name && live.length > 0 && (
          <button
            class="quiet icon power"
            aria-pressed={isDown}
            aria-label={`Take zone ${zone.name} down`}
            title={isDown ? "Bring this zone back" : "Take this zone down, or drain it"}
            onClick={() => {
              toggleOut(live);
            }}
          >
            <Power size={15} />
          </button>
        )}
      </div>
      {children}
    </div>
  );
}

/** Whether the files have the host up, whatever the user has done to it since. */
function isUp({ name, host }: Box): boolean {
  return host?.state !== "down" || takenOut.value.has(name);
}
