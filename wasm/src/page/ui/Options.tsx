import { ChevronRight, SlidersHorizontal } from "lucide-preact";
import { defaultSettings, SETTING_LABELS, type Settings } from "../core/work.js";
import { changeSettings, work } from "../state/session.js";

const OBJECTIVES = {
  "moves,penalty": "Fewest moves, then preferences",
  "penalty,moves": "Preferences, then fewest moves",
  "moves,penalty,hosts": "Moves, preferences, then fewest hosts",
  "hosts,penalty,moves": "Fewest hosts first",
};

const DIALECTS = { "": "As the files suggest", rancher: "Rancher", swarm: "Swarm", compose: "Docker Compose" };

type TickKey = "stackPerHost" | "partial";
type TextKey = Exclude<keyof Settings, TickKey>;

export function Options() {
  const { settings } = work.value;
  const changed = (Object.keys(SETTING_LABELS) as (keyof Settings)[]).filter(
    (key) => settings[key] !== defaultSettings[key],
  );
  return (
    <details class="options">
      <summary>
        <SlidersHorizontal size={15} />
        <strong>Options</strong>
        <span class="muted">{changed.map((key) => SETTING_LABELS[key]).join(" · ")}</span>
        <ChevronRight size={16} class="chevron" />
      </summary>
      <div class="fields">
        <Choice name="objective" choices={OBJECTIVES} />
        <Choice name="engine" choices={{ auto: "Search and SAT together", sat: "SAT alone (gini)" }} />
        <Text name="overcommit" hint="cpu=4, memory=1.5" />
        <Text name="seconds" hint="seconds; else until the search stalls" />
        <Text name="survive" hint="host, zone or a label" />
        <Tick name="partial" />
        <Text name="maxMoves" hint="any number" />
        <Text name="retire" hint="units to replace: db/1" />
        <Text name="stacks" hint="acme, globex" />
        <Tick name="stackPerHost" />
        <label>
          {SETTING_LABELS.variables}
          <textarea rows={2} spellcheck={false} placeholder="NAME=VALUE, one a line" {...bound("variables")} />
        </label>
        <Text name="allow" hint="codes: moving-data" />
        <Choice name="dialect" choices={DIALECTS} />
        <Text name="deployment" hint="the only one" />
      </div>
    </details>
  );
}

function bound(name: TextKey) {
  return {
    name,
    value: work.value.settings[name],
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) => {
      changeSettings({ [name]: currentTarget.value });
    },
  };
}

function Text({ name, hint }: { name: TextKey; hint: string }) {
  return (
    <label>
      {SETTING_LABELS[name]}
      <input spellcheck={false} autocapitalize="off" autocomplete="off" placeholder={hint} {...bound(name)} />
    </label>
  );
}

function Tick({ name }: { name: TickKey }) {
  return (
    <label class="tick">
      <input
        type="checkbox"
        name={name}
        checked={work.value.settings[name]}
        onChange={(event) => {
          changeSettings({ [name]: event.currentTarget.checked });
        }}
      />
      {SETTING_LABELS[name]}
    </label>
  );
}

function Choice({ name, choices }: { name: TextKey; choices: Record<string, string> }) {
  return (
    <label>
      {SETTING_LABELS[name]}
      <select {...bound(name)}>
        {Object.entries(choices).map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
    </label>
  );
}
