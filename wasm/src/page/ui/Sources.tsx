// What the answer rests on, where that may not be what the user thinks.
import { EyeOff, Lightbulb } from "lucide-preact";
import { leftOut, type Preview } from "../core/preview.js";
import { isBlank, ROLE_LABELS, type WorkFile } from "../core/work.js";
import { list } from "../core/words.js";
import { changeFile, removeExample, work } from "../state/session.js";
import { LineLink, useFirst } from "./parts.js";

/** Says so while the user's own files are read beside an example's. */
export function ExampleRemains() {
  const { files } = work.value;
  const names = files.filter((file) => file.example).map((file) => file.name);
  if (names.length === 0 || files.every((file) => file.example ?? isBlank(file))) return null;
  return (
    <div class="card section-head remains">
      <Lightbulb size={16} class="unsure" />
      <p>Still read from the example: {list(names)}.</p>
      <button onClick={removeExample}>Remove</button>
    </div>
  );
}

/** The files that berth could read and did not, each with a way to have it read. */
export function LeftOut({ preview }: { preview: Preview }) {
  const hasInputs = Boolean(preview.job.flags.inputs?.length);
  const isIdle = ({ name }: { name: string }) =>
    work.value.files.some((file) => file.name === name && file.role !== "input");
  const files = (hasInputs ? leftOut(preview).filter(({ kind }) => kind) : preview.view.files).filter(isIdle);
  const [shown, more] = useFirst(files, 8);
  if (files.length === 0) return null;
  return (
    <div class="card left-out">
      <h3>
        <EyeOff size={16} class="unsure" /> {hasInputs ? "Left out" : "Choose what to read"}
      </h3>
      <ul class="findings">
        {shown.map(({ name, kind }) => {
          const role: WorkFile["role"] = kind === "plan" && hasInputs ? "previous" : "input";
          return (
            <li key={name}>
              <p>
                <LineLink at={name} /> {kind}
              </p>
              <button
                aria-label={`${ROLE_LABELS[role]}: ${name}`}
                onClick={() => {
                  changeFile(name, { role });
                }}
              >
                {ROLE_LABELS[role]}
              </button>
            </li>
          );
        })}
      </ul>
      {more}
    </div>
  );
}
