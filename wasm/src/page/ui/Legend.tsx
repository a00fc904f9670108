import { useSignal } from "@preact/signals";
import { applicationOf } from "../core/layout.js";
import { inPageWords } from "../core/message.js";
import type { Preview, Rule } from "../core/preview.js";
import { amounts, count, list } from "../core/words.js";
import { highlighted, hues, pictured } from "../state/picture.js";
import { standing } from "../state/planning.js";
import { chosenUnit, isSelected, selection, toggleSelection } from "../state/questions.js";

import { LineLink, Switch, useFirst } from "./parts.js";

/** The applications and the rules, each of which highlights its units when chosen. */
export function Legend() {
  const showRules = useSignal(false);
  const filter = useSignal("");
  const preview = pictured.value;
  if (!preview?.result.units || preview.view.applications.length === 0) return null;
  const { applications, rules } = preview.view;
  const matches = (text: string) => text.toLowerCase().includes(filter.value.trim().toLowerCase());
  return (
    <div class="legend">
      <div class="section-head">
        <Switch
          label="Highlight by"
          choices={[
            [false, count(applications.length, "application")],
            [true, count(rules.length, "rule")],
          ]}
          chosen={showRules.value}
          choose={(chosen) => (showRules.value = chosen)}
        />
        {Math.max(applications.length, rules.length) > 30 && (
          <input
            type="search"
            aria-label="Filter applications and rules"
            placeholder="Filter"
            value={filter.value}
            onInput={(event) => (filter.value = event.currentTarget.value)}
          />
        )}
        <Selected preview={preview} />
      </div>
      {showRules.value ? (
        <Rules rules={rules.filter((rule) => matches(`${rule.id} ${rule.text}`))} />
      ) : (
        <Applications preview={preview} names={applications.map(({ name }) => name).filter(matches)} />
      )}
    </div>
  );
}

function Selected({ preview }: { preview: Preview }) {
  if (!highlighted.value || chosenUnit.value) {
    return <p class="hint">Choose one to highlight it{standing.value && ", or a unit to ask why it is there"}</p>;
  }
  const application = preview.view.applications.find(({ name }) => isSelected("application", name));
  return (
    <p class="hint">
      {count(highlighted.value.size, "unit")}
      {application && amounts(application.needs) && `, each ${amounts(application.needs)}`}
      <LineLink at={application?.at} />
      {application && standing.value && (
        <button
          class="quiet more"
          onClick={() => (selection.value = { kind: "application", name: application.name, fit: true })}
        >
          How many fit?
        </button>
      )}
      <button class="quiet" onClick={() => (selection.value = undefined)}>
        Clear
      </button>
    </p>
  );
}

function Applications({ preview, names }: { preview: Preview; names: string[] }) {
  const { units = {}, pending = [] } = preview.result;
  const sizes = new Map<string, number>();
  for (const name of [...Object.keys(units), ...pending].map(applicationOf))
    sizes.set(name, (sizes.get(name) ?? 0) + 1);
  const [shown, more] = useFirst(
    names.filter((name) => sizes.has(name)),
    30,
  );
  // Such as Juju's subordinates, which run inside other applications' units.
  const others = names.filter((name) => !sizes.has(name));
  return (
    <div class="applications">
      {shown.map((name) => (
        <button
          key={name}
          class="tinted"
          style={{ "--hue": hues.value.get(name) }}
          aria-pressed={isSelected("application", name)}
          onClick={() => {
            toggleSelection("application", name);
          }}
        >
          {name} <span>×{(sizes.get(name) ?? 0).toLocaleString("en")}</span>
        </button>
      ))}
      {more}
      {others.length > 0 && <p class="muted">With no units of their own: {list(others, 12)}</p>}
    </div>
  );
}

function Rules({ rules }: { rules: Rule[] }) {
  const [shown, more] = useFirst(rules, 6);
  return (
    <>
      <ul class="rules">
        {shown.map((rule) => (
          <li key={rule.id}>
            <button
              class="quiet"
              aria-pressed={isSelected("rule", rule.id)}
              onClick={() => {
                toggleSelection("rule", rule.id);
              }}
            >
              <span class="kind">{rule.weight ? `soft ${rule.weight}` : "hard"}</span>
              {inPageWords(rule.text)}
            </button>
            <LineLink at={rule.at} />
          </li>
        ))}
      </ul>
      {more}
    </>
  );
}
