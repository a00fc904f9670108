import { useSignal } from "@preact/signals";
import { X, type LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { parsePlace } from "../core/place.js";
import { baseName } from "../core/work.js";
import { goTo, work } from "../state/session.js";

export function IconButton(props: { icon: LucideIcon; label: string; onClick: () => void }) {
  return (
    <button class="quiet icon" aria-label={props.label} title={props.label} onClick={props.onClick}>
      <props.icon size={16} />
    </button>
  );
}

/** A button that shows a place in the editor. It is nothing where the place is in no open file. */
export function LineLink({ at }: { at?: string }) {
  const { file, line } = parsePlace(at);
  if (!at || !work.value.files.some(({ name }) => name === file)) return null;
  return (
    <button
      class="line-link"
      onClick={() => {
        goTo(at);
      }}
    >
      {line ? `${baseName(file)}:${line}` : baseName(file)}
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

interface DialogButtonProps {
  icon: LucideIcon;
  label: string;
  title: string;
  class?: string;
  children: (close: () => void) => ComponentChildren;
}

/** A button and the modal dialog that it opens. */
export function DialogButton(props: DialogButtonProps) {
  const isOpen = useSignal(false);
  const dialog = useRef<HTMLDialogElement>(null);
  const close = () => dialog.current?.close();
  useEffect(() => {
    if (isOpen.value) dialog.current?.showModal();
  }, [isOpen.value]);
  return (
    <>
      <button class={props.class} aria-haspopup="dialog" onClick={() => (isOpen.value = true)}>
        <props.icon size={16} />
        <span class="label">{props.label}</span>
      </button>
      {isOpen.value && (
        <dialog
          ref={dialog}
          aria-label={props.title}
          onClose={() => (isOpen.value = false)}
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
