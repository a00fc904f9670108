import { signal } from "@preact/signals";

/** A message about something that the user just did. */
export const notice = signal<{ text: string; isError?: boolean; action?: { label: string; act: () => void } }>();

export function complain(error: unknown): void {
  notice.value = { text: error instanceof Error ? error.message : String(error), isError: true };
}
