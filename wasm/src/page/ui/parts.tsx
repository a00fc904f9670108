import { useSignal } from "@preact/signals";
import { X, type LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { parsePlace } from "../core/place.js";
import { shortName } from "../core/work.js";
import { dialog as openDialog } from "../state/notice.js";
import { goTo, work } from "../state/session.js";

export function IconButton(props: { icon: LucideIcon; label: string; onClick: (event: MouseEvent) => void }) {
  return (
    <button class="quiet icon" aria-label={props.label} title={props.label} onClick={props.onClick}>
      <props.icon size={16} />
    </button>
  );
}

/** A button that shows a place in the editor. It is nothing where the place is in no open file. */
export function LineLink({ at }: { at?: string }) {
  const { file, line } = parsePlace(at);
  const { files } = work.value;
  if (!at || !files.some(({ name }) => name === file)) return null;
  return (
    <button
      class="line-link"
      onClick={() => {
        openDialog.value = undefined;
        goTo(at);
      }}
    >
      {shortName(file, files) + (line ? `:${line}` : "")}
    </button>
  );
}

/** The first of some items, and a button for as many again. */
export function useFirst<T>(items: readonly T[], step: number): [T[], ComponentChildren] {
  const steps = useSignal(1);
  const shown = items.slice(0, step * steps.value);
  const hidden = items.length - shown.length;
  const more = hidden > 0 && (
    <button class="quiet more" onClick={() => (steps.value *= 2)}>
      Show more ({hidden.toLocaleString("en")} left)
    </button>
  );
  return [shown, more];
}

interface SwitchProps<T> {
  label: string;
  choices: [value: T, text: string][];
  chosen: T;
  choose: (value: T) => void;
}

/** A row of buttons, of which one may be pressed. */
export function Switch<T>({ label, choices, chosen, choose }: SwitchProps<T>) {
  return (
    <div class="switch" role="group" aria-label={label}>
      {choices.map(([value, text]) => (
        <button
          key={value}
          aria-pressed={value === chosen}
          onClick={() => {
            choose(value);
          }}
        >
          {text}
        </button>
      ))}
    </div>
  );
}

interface DialogButtonProps {
  icon: LucideIcon;
  label: string;
  title: string;
  class?: string;
  children: (close: () => void) => ComponentChildren;
}

/** A button and the modal dialog that it opens. */
export function DialogButton(props: DialogButtonProps) {
  const isOpen = openDialog.value === props.label;
  const dialog = useRef<HTMLDialogElement>(null);
  const close = () => dialog.current?.close();
  useLayoutEffect(() => {
    if (!isOpen) return undefined;
    dialog.current?.showModal();
    return () => {
      if (openDialog.peek() === props.label) openDialog.value = undefined;
    };
  }, [isOpen]);
  return (
    <>
      <button class={props.class} aria-haspopup="dialog" onClick={() => (openDialog.value = props.label)}>
        <props.icon size={16} />
        <span class="label">{props.label}</span>
      </button>
      {isOpen && (
        <dialog
          ref={dialog}
          aria-label={props.title}
          onClose={() => (openDialog.value = undefined)}
          onMouseDown={(event) => {
            if (event.target === dialog.current) close();
          }}
        >
          <div class="dialog-body">
            <h2>{props.title}</h2>
            {props.children(close)}
            <IconButton icon={X} label="Close" onClick={close} />
          </div>
        </dialog>
      )}
    </>
  );
}
