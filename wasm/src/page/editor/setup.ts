import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { bracketMatching, HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, lintKeymap } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import * as view from "@codemirror/view";
import { tags } from "@lezer/highlight";
import type { WorkFile } from "../core/work.js";
import { clashLines } from "./marks.js";

const colours = HighlightStyle.define([
  { tag: tags.propertyName, color: "var(--code-key)" },
  { tag: [tags.string, tags.labelName, tags.typeName], color: "var(--code-string)" },
  { tag: [tags.comment, tags.punctuation, tags.meta], color: "var(--muted)" },
]);

/** An edit that takes away more than this share of a text replaces it. */
const MOST_OF_IT = 0.8;

/** A fresh editor state for a file. YAML's grammar also serves JSON. */
export function stateFor(file: WorkFile, onChange: (text: string, replacesAll: boolean) => void): EditorState {
  return EditorState.create({
    doc: file.text,
    extensions: [
      lintGutter(),
      view.lineNumbers(),
      view.highlightActiveLine(),
      view.highlightActiveLineGutter(),
      view.highlightSpecialChars(),
      view.placeholder("Paste a deployment, an inventory or rules"),
      view.keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
      history(),
      bracketMatching(),
      yaml(),
      syntaxHighlighting(colours),
      clashLines,
      view.EditorView.contentAttributes.of({ "aria-label": `Text of ${file.name}`, tabindex: "0" }),
      view.EditorView.updateListener.of((update) => {
        if (!update.docChanged) return;
        let removed = 0;
        update.changes.iterChangedRanges((from, to) => (removed += to - from));
        onChange(update.state.doc.toString(), removed > MOST_OF_IT * update.startState.doc.length);
      }),
    ],
  });
}
