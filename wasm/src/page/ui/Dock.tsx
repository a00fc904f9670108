// The answers to clicks on the picture. They stay in view, however far it has been scrolled.
import { ChevronLeft, ChevronRight, X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { count, list, naturally } from "../core/words.js";
import { litHosts, pictured, step } from "../state/picture.js";
import { takenOut } from "../state/planning.js";
import { chosenUnit, selection, waves } from "../state/questions.js";
import { Actions, goToStep } from "./Changes.js";
import { IconButton } from "./parts.js";
import { goToWave } from "./Waves.js";
import { WhatIf } from "./WhatIf.js";
import { HowMany, Why } from "./Why.js";

export function Dock() {
  const chosen = selection.value;
  const steps = pictured.value?.result.steps ?? [];
  let top: ComponentChildren;
  if (step.value !== undefined) {
    top = (
      <Walker noun="Step" index={step.value} total={steps.length} goTo={goToStep}>
        <Actions actions={steps[step.value] ?? []} />
      </Walker>
    );
  } else if (litHosts.value) {
    const total = waves.answer.value?.result.waves?.length ?? 0;
    top = (
      <Walker noun="Wave" index={Number(chosen?.name)} total={total} goTo={goToWave}>
        <p>
          Restart {count(litHosts.value.size, "host")} together: {list([...litHosts.value].sort(naturally), 8)}.
        </p>
      </Walker>
    );
  } else if (chosenUnit.value) {
    top = <Why unit={chosenUnit.value} />;
  } else if (chosen?.kind === "application" && chosen.fit) {
    top = <HowMany application={chosen.name} />;
  }
  if (!top && takenOut.value.size === 0) return null;
  return (
    <div class="dock">
      {top}
      {takenOut.value.size > 0 && <WhatIf isBrief={top !== undefined} />}
    </div>
  );
}

interface WalkerProps {
  noun: string;
  index: number;
  total: number;
  goTo: (index: number | undefined) => void;
  children: ComponentChildren;
}

function Walker({ noun, index, total, goTo, children }: WalkerProps) {
  const by = (offset: number) => () => {
    goTo((index + offset + total) % total);
  };
  return (
    <div class="panel walker" role="group" aria-label={`${noun}s`}>
      <div class="panel-head">
        <h3 aria-live="polite">
          {noun} {index + 1} of {total}
        </h3>
        <IconButton icon={ChevronLeft} label={`Previous ${noun.toLowerCase()}`} onClick={by(-1)} />
        <IconButton icon={ChevronRight} label={`Next ${noun.toLowerCase()}`} onClick={by(1)} />
        <IconButton
          icon={X}
          label={`Leave the ${noun.toLowerCase()}s`}
          onClick={() => {
            goTo(undefined);
          }}
        />
      </div>
      {children}
    </div>
  );
}
