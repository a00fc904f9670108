import { useSignal } from "@preact/signals";
import { applicationOf } from "../core/layout.js";
import type { Preview, Rule } from "../core/preview.js";
import { count } from "../core/words.js";
import { highlighted, hues, isSelected, pictured, selection, toggleSelection } from "../state/picture.js";
import { LineLink, useFirst } from "./parts.js";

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
        <div class="switch" role="group" aria-label="Highlight by">
          <button aria-pressed={!showRules.value} onClick={() => (showRules.value = false)}>
            {count(applications.length, "application")}
          </button>
          <button aria-pressed={showRules.value} onClick={() => (showRules.value = true)}>
            {count(rules.length, "rule")}
          </button>
        </div>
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
  if (!highlighted.value) return <p class="hint">Choose one to highlight its units</p>;
  const application = preview.view.applications.find(({ name }) => isSelected("application", name));
  return (
    <p class="hint">
      {count(highlighted.value.size, "unit")}
      {application?.needs && `, each ${application.needs}`}
      <LineLink at={application?.at} />
      <button class="quiet" onClick={() => (selection.value = undefined)}>
        Clear
      </button>
    </p>
  );
}

function Applications({ preview, names }: { preview: Preview; names: string[] }) {
  const [shown, more] = useFirst(names, 30);
  const sizes = new Map<string, number>();
  for (const name of Object.keys(preview.result.units ?? {}).map(applicationOf)) {
    sizes.set(name, (sizes.get(name) ?? 0) + 1);
  }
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
              {rule.text}
            </button>
            <LineLink at={rule.at} />
          </li>
        ))}
      </ul>
      {more}
    </>
  );
}
