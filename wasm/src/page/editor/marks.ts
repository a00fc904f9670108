import { setDiagnostics, type Diagnostic } from "@codemirror/lint";
import { StateEffect, StateField, type Line, type Text } from "@codemirror/state";
import { Decoration, EditorView, type DecorationSet } from "@codemirror/view";
import type { Result } from "../../api/result.js";
import { inPageWords } from "../core/message.js";
import { parsePlace, spanAt, type Place } from "../core/place.js";

const setClashes = StateEffect.define<DecorationSet>();
const clash = Decoration.line({ class: "cm-clash" });

/** Marks the lines of a conflict. */
export const clashLines = StateField.define({
  create: () => Decoration.none,
  update: (marks, { effects, changes }) => effects.find((effect) => effect.is(setClashes))?.value ?? marks.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

/** Underlines the diagnostics and marks the conflict's lines, for those that are in this file. */
export function mark(view: EditorView, file: string, result: Result | undefined, clashes: Place[]): void {
  const { doc } = view.state;
  const diagnostics = (result?.diagnostics ?? []).flatMap(({ at, severity, text, code }): Diagnostic[] => {
    const place = parsePlace(at);
    return place.file === file ? [{ ...rangeOf(doc, place), severity, message: inPageWords(text), source: code }] : [];
  });
  const lines = clashes.filter((place) => place.file === file).map((place) => lineOf(doc, place).from);
  const marks = Decoration.set(
    [...new Set(lines)].map((from) => clash.range(from)),
    true,
  );
  view.dispatch(setDiagnostics(view.state, diagnostics), { effects: setClashes.of(marks) });
}

export function rangeOf(doc: Text, place: Place): { from: number; to: number } {
  const line = lineOf(doc, place);
  const [from, to] = spanAt(line.text, place.column);
  return { from: line.from + from, to: line.from + to };
}

function lineOf(doc: Text, { line }: Place): Line {
  return doc.line(Math.min(Math.max(line, 1), doc.lines));
}
