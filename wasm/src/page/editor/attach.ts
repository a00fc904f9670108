import type { EditorState } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { effect } from "@preact/signals";
import type { WorkFile } from "../core/work.js";
import { conflictPlaces } from "../state/picture.js";
import { planning } from "../state/planning.js";
import { activeFile, changeText, destination, visit } from "../state/session.js";
import { mark, rangeOf } from "./marks.js";
import { stateFor } from "./setup.js";

/** A file as the editor knows it, with its cursor and its history. */
interface Buffer {
  text: string;
  state: EditorState;
}

/** Puts an editor in an element and keeps it in step with the session. The result undoes that. */
export function attachEditor(parent: HTMLElement): () => void {
  const view = new EditorView({ parent });
  const buffers = new Map<string, Buffer>();
  let shown: Buffer | undefined;
  let shownVisit = visit.value;

  function show(file: WorkFile): void {
    if (shownVisit !== visit.value) buffers.clear();
    shownVisit = visit.value;
    let buffer = buffers.get(file.name);
    if (buffer?.text !== file.text) buffers.set(file.name, (buffer = bufferFor(file)));
    if (buffer === shown) return;
    if (shown) shown.state = view.state;
    shown = buffer;
    view.setState(buffer.state);
    view.dispatch({ effects: EditorView.scrollIntoView(view.state.selection.main, { y: "nearest" }) });
  }

  const stop = effect(() => {
    const file = activeFile.value;
    show(file);
    // Until the next answer comes, the editor moves the old marks along with the text.
    const preview = planning.answer.value;
    if (preview) mark(view, file.name, preview.result, preview.result.status === "invalid" ? [] : conflictPlaces.value);
    const place = destination.value;
    if (place?.file !== file.name) return;
    destination.value = undefined;
    const { from } = rangeOf(view.state.doc, place);
    view.dispatch({ selection: { anchor: from }, effects: EditorView.scrollIntoView(from, { y: "center" }) });
    view.focus();
    parent.scrollIntoView({ block: "nearest" });
  });
  return () => {
    stop();
    view.destroy();
  };
}

function bufferFor(file: WorkFile): Buffer {
  const buffer: Buffer = {
    text: file.text,
    state: stateFor(file, (text, replacesAll) => {
      buffer.text = text;
      changeText(file.name, text, replacesAll);
    }),
  };
  return buffer;
}
