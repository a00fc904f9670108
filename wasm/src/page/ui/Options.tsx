import { ChevronRight, SlidersHorizontal } from "lucide-preact";
import { defaultSettings, type Settings } from "../core/work.js";
import { changeSettings, work } from "../state/session.js";

const LABELS: Record<keyof Settings, string> = {
  objective: "Objective",
  engine: "Engine",
  seconds: "Time limit in seconds",
  overcommit: "Overcommit",
  stacks: "Stacks",
  deployment: "juju-deployer deployment",
  stackPerHost: "One stack per host",
  variables: "Variables and parameters",
};

const OBJECTIVES = {
  "moves,penalty": "Fewest moves, then preferences",
  "penalty,moves": "Preferences, then fewest moves",
  "moves,penalty,hosts": "Moves, preferences, then fewest hosts",
  "hosts,penalty,moves": "Fewest hosts first",
};

type TextKey = Exclude<keyof Settings, "stackPerHost">;

export function Options() {
  const { settings } = work.value;
  const changed = (Object.keys(LABELS) as (keyof Settings)[]).filter((key) => settings[key] !== defaultSettings[key]);
  return (
    <details class="options">
      <summary>
        <SlidersHorizontal size={15} />
        <strong>Options</strong>
        <span class="muted">{changed.map((key) => LABELS[key]).join(" · ")}</span>
        <ChevronRight size={16} class="chevron" />
      </summary>
      <div class="fields">
        <Choice name="objective" choices={OBJECTIVES} />
        <Choice name="engine" choices={{ auto: "Search and SAT together", sat: "SAT alone (gini)" }} />
        <Text name="overcommit" hint="cpu=4, memory=1.5" />
        <Text name="seconds" hint="until the search stalls" />
        <Text name="stacks" hint="acme, globex" />
        <label class="tick">
          <input
            type="checkbox"
            checked={settings.stackPerHost}
            onChange={(event) => {
              changeSettings({ stackPerHost: event.currentTarget.checked });
            }}
          />
          {LABELS.stackPerHost}
        </label>
        <label>
          {LABELS.variables}
          <textarea rows={2} spellcheck={false} placeholder="NAME=VALUE, one a line" {...bound("variables")} />
        </label>
        <Text name="deployment" hint="the only one" />
      </div>
    </details>
  );
}

function bound(name: TextKey) {
  return {
    value: work.value.settings[name],
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) => {
      changeSettings({ [name]: currentTarget.value });
    },
  };
}

function Text({ name, hint }: { name: TextKey; hint: string }) {
  return (
    <label>
      {LABELS[name]}
      <input spellcheck={false} autocapitalize="off" placeholder={hint} {...bound(name)} />
    </label>
  );
}

function Choice({ name, choices }: { name: TextKey; choices: Record<string, string> }) {
  return (
    <label>
      {LABELS[name]}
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
