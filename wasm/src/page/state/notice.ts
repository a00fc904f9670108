import { signal } from "@preact/signals";

export interface Notice {
  text: string;
  isError?: boolean;
  action?: { label: string; act: () => void };
}

/** A message about something that the user just did. */
export const notice = signal<Notice>();

/** The label of the button whose dialog is open. */
export const dialog = signal<string>();

export function complain(error: unknown): void {
  notice.value = { text: error instanceof Error ? error.message : String(error), isError: true };
}
