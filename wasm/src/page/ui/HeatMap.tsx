import { useComputed, useSignal, type Signal } from "@preact/signals";
import type { ComponentChildren, FunctionComponent } from "preact";
import { useMemo } from "preact/hooks";
import { fullness, gains, isChanged, unitsOf, type Box, type Zone } from "../core/layout.js";
import { count } from "../core/words.js";
import { alternatives, highlighted, litHosts, zones } from "../state/picture.js";
import { reveal } from "./focus.js";
import { HostCards, stateOf } from "./HostCard.js";
import { useFirst } from "./parts.js";

/** A cell's pitch and side, in the map's own units. */
const [PITCH, SIDE] = [10, 8.5];
const LEVELS = [0.25, 0.5, 0.75, 0.9, Infinity];
const FULLEST = 3;
/** The classes of path, from the bottom up. */
const LAYERS = ["track", "faded", ...LEVELS.map((_, level) => `level-${level}`), "marked", "down", "halo", "sign"];

/** Many hosts, a cell each. A cell fills from the bottom, so height says what colour says. */
export function HeatMap({ frame: Frame }: { frame: FunctionComponent<{ zone: Zone; children: ComponentChildren }> }) {
  const query = useSignal("");
  const opened = useSignal<string>();
  const boxes = useComputed(() => zones.value.flatMap((zone) => zone.boxes));
  const found = useComputed(() => search(boxes.value, query.value));
  const marked = useComputed(() => {
    const chosen = found.value ?? chosenAmong(boxes.value);
    return chosen && new Set(chosen);
  });
  const changed = useComputed(() => boxes.value.filter(isChanged));
  const fullest = useComputed(() =>
    boxes.value
      .filter((box) => (marked.value?.has(box) ?? true) && fullness(box))
      .sort((a, b) => (fullness(b) ?? 0) - (fullness(a) ?? 0))
      .slice(0, FULLEST),
  );
  const [shown, more] = useFirst(zones.value, 24);
  const columns = Math.ceil(Math.sqrt(1.3 * Math.max(...shown.map((zone) => zone.boxes.length))));
  const listed = changed.value.length > 0 && !marked.value ? changed.value : fullest.value;
  return (
    <div class="heat">
      <div class="section-head">
        <input
          type="search"
          aria-label="Find a host, zone, label or unit"
          placeholder="Find a host, zone, label or unit"
          onInput={(event) => {
            opened.value = undefined;
            query.value = event.currentTarget.value;
            if (found.value) reveal(".heat > .hosts .host");
          }}
        />
        <p class="muted" role="status">
          {marked.value ? `${count(marked.value.size, "host")} marked` : "Choose a cell to open its host"}
        </p>
        {changed.value.length > 0 && <p>+ gains units · − only loses some</p>}
        <Key />
      </div>
      {found.value && <HostCards boxes={found.value} step={FULLEST} />}
      <div class="zones">
        {shown.map((zone) => (
          <Frame key={zone.name} zone={zone}>
            <Cells zone={zone} columns={columns} marked={marked.value} opened={opened} />
            <div class="opened-host" aria-live="polite">
              {zone.boxes.some(({ name }) => name === opened.value) && (
                <HostCards boxes={zone.boxes.filter(({ name }) => name === opened.value)} step={1} />
              )}
            </div>
          </Frame>
        ))}
      </div>
      {more}
      {!found.value && listed.length > 0 && (
        <>
          <h3>{listed === changed.value ? "Hosts that change" : "Fullest hosts"}</h3>
          <HostCards boxes={listed.filter(({ name }) => name !== opened.value)} step={FULLEST} />
        </>
      )}
    </div>
  );
}

/** The hosts of the chosen wave, those that the chosen unit could move to, or those that hold chosen units. */
function chosenAmong(boxes: Box[]): Box[] | undefined {
  const [lit, units] = [litHosts.value, highlighted.value];
  if (lit) return boxes.filter(({ name }) => lit.has(name));
  if (alternatives.value.size > 0) return boxes.filter(({ name }) => !alternatives.value.get(name)?.blocked_by);
  return units && boxes.filter((box) => unitsOf(box).some(({ name }) => units.has(name)));
}

function search(boxes: Box[], query: string): Box[] | undefined {
  const wanted = query.trim().toLowerCase();
  if (!wanted) return undefined;
  const words = (box: Box) =>
    [
      box.name,
      box.host?.zone ?? "",
      ...Object.entries({ ...box.host?.labels, zone: box.host?.zone }).map((pair) => pair.join("=")),
      ...(box.host?.tags ?? []),
      ...unitsOf(box).map(({ name }) => name),
    ].map((word) => word.toLowerCase());
  const partly = boxes.filter((box) => words(box).some((word) => word.includes(wanted)));
  const exactly = partly.filter((box) => words(box).includes(wanted));
  return exactly.length ? exactly : partly;
}

function Cells(props: { zone: Zone; columns: number; marked?: Set<Box>; opened: Signal<string | undefined> }) {
  const { zone, columns, marked, opened } = props;
  const paths = useMemo(() => draw(zone.boxes, columns, marked), [zone, columns, marked]);
  const index = zone.boxes.findIndex(({ name }) => name === opened.value);
  const open = (next: number) => {
    opened.value = zone.boxes[next]?.name ?? opened.value;
    reveal(".opened-host .host");
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns, Enter: 0 }[event.key];
    if (step === undefined) return;
    event.preventDefault();
    open(index < 0 ? 0 : index + step);
  };
  const onClick = (event: MouseEvent) => {
    const { left, top, width } = (event.currentTarget as Element).getBoundingClientRect();
    const cell = (offset: number) => Math.floor((offset * columns) / width);
    open(cell(event.clientY - top) * columns + cell(event.clientX - left));
  };
  const [x, y] = corner(index, columns);
  return (
    <svg
      class="cells"
      viewBox={`0 0 ${PITCH * columns} ${PITCH * Math.ceil(zone.boxes.length / columns)}`}
      role="application"
      aria-label={`How full each host of ${zone.name || "the inventory"} is. Arrow keys open a host.`}
      tabindex={0}
      onKeyDown={onKeyDown}
      onClick={onClick}
    >
      {paths.map(([kind, path]) => (
        <path key={kind} class={kind} d={path} />
      ))}
      {index >= 0 && <rect class="opened" x={x} y={y} width={SIDE} height={SIDE} />}
    </svg>
  );
}

function corner(index: number, columns: number): [number, number] {
  const margin = (PITCH - SIDE) / 2;
  return [PITCH * (index % columns) + margin, PITCH * Math.floor(index / columns) + margin];
}

/** One path for each class of cell, so that the page has a few elements however many hosts there are. */
function draw(boxes: Box[], columns: number, marked?: Set<Box>): [kind: string, path: string][] {
  const paths = new Map<string, string>();
  const add = (kind: string, path: string) => paths.set(kind, (paths.get(kind) ?? "") + path);
  const mostUnits = boxes.reduce((most, box) => Math.max(most, unitsOf(box).length), 1);
  boxes.forEach((box, index) => {
    const [x, y] = corner(index, columns);
    const filled = (share: number) => `M${x} ${y + SIDE}h${SIDE}v${(-SIDE * share).toFixed(1)}h-${SIDE}z`;
    const state = stateOf(box);
    if (state === "down") {
      add("down", `M${x + 1} ${y + 1}l${SIDE - 2} ${SIDE - 2}m0 -${SIDE - 2}l-${SIDE - 2} ${SIDE - 2}`);
      return;
    }
    if (state === "elsewhere") {
      add("faded", filled(1));
      return;
    }
    if (isChanged(box)) for (const kind of ["halo", "sign"]) add(kind, sign(x, y, gains(box)));
    const share = Math.min(fullness(box) ?? unitsOf(box).length / mostUnits, 1);
    add("track", filled(1));
    // A host that is taken whole is not short of anything.
    const level = box.isWhole ? LEVELS.length - 2 : LEVELS.findIndex((top) => share < top);
    add(marked?.has(box) === false ? "faded" : `level-${level}`, filled(share));
    if (state === "draining") add("down", filled(1));
    if (marked?.has(box)) add("marked", filled(1));
  });
  return [...paths].sort(([a], [b]) => LAYERS.indexOf(a) - LAYERS.indexOf(b));
}

/** A plus on a cell where units arrive, and a minus where they only go. */
function sign(x: number, y: number, isPlus: boolean): string {
  const [middle, arm] = [SIDE / 2, 2.25];
  const across = `M${x + middle - arm} ${y + middle}h${2 * arm}`;
  return isPlus ? `${across}M${x + middle} ${y + middle - arm}v${2 * arm}` : across;
}

function Key() {
  return (
    <p class="hint">
      empty
      <svg class="cells key" viewBox={`0 0 ${PITCH * LEVELS.length} ${PITCH}`} aria-hidden="true">
        {LEVELS.map((top, level) => {
          const height = SIDE * Math.min(top - 0.1, 1);
          return (
            <g key={level} transform={`translate(${PITCH * level})`}>
              <rect class="track" width={SIDE} height={SIDE} />
              <rect class={`level-${level}`} y={SIDE - height} width={SIDE} height={height} />
            </g>
          );
        })}
      </svg>
      full
    </p>
  );
}
