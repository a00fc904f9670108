import { Lightbulb } from "lucide-preact";
import { hasPlan } from "../core/preview.js";
import { isBlank } from "../core/work.js";
import { conflicted, zones } from "../state/picture.js";
import { down, failure, lastSound, latest } from "../state/planning.js";
import { example, visit, work } from "../state/session.js";
import { Banner } from "./Banner.js";
import { Drill } from "./Drill.js";
import { Conflict, Diagnostics, Violations } from "./Findings.js";
import { Legend } from "./Legend.js";
import { Picture } from "./Picture.js";
import { WhatIf } from "./WhatIf.js";

export function Answer() {
  if (work.value.files.every(isBlank)) return <Welcome />;
  const sound = lastSound.value;
  const stale = failure.value !== undefined || latest.value !== sound;
  return (
    <section class="answer" aria-label="Answer" key={visit.value}>
      <div class="pinned">
        <Banner />
        {!stale && down.value.size > 0 && <WhatIf />}
      </div>
      {example.value && (
        <p class="blurb">
          <Lightbulb size={16} /> {example.value.blurb}
        </p>
      )}
      {latest.value && <Diagnostics result={latest.value.result} />}
      {sound && (
        <div class="sound" inert={stale}>
          {conflicted.value && <Conflict result={conflicted.value} />}
          <Violations />
          <Legend />
          {zones.value.length > 0 && <Picture />}
          {hasPlan(sound) && <Drill preview={sound} />}
        </div>
      )}
    </section>
  );
}

function Welcome() {
  return (
    <section class="answer welcome" aria-label="Answer">
      <h2>Will it fit, and where does it go?</h2>
      <ol>
        <li>
          <strong>Paste or drop a deployment.</strong> A Juju bundle, a Rancher or Swarm stack, a Heat template or a
          berth file. It is checked as you type.
        </li>
        <li>
          <strong>Add your hosts</strong> in another tab, as printed by <code>maas machines read</code>,{" "}
          <code>juju status</code>, <code>docker node inspect</code>, Rancher or OpenStack.
        </li>
        <li>
          <strong>See the plan</strong>, or the few lines that clash and what would mend them.
        </li>
      </ol>
      <p class="muted">The whole planner runs in this tab. Nothing is uploaded.</p>
    </section>
  );
}
