import { pieces, type Target } from "../core/message.js";
import { parsePlace } from "../core/place.js";
import { dialog } from "../state/notice.js";
import { latest } from "../state/planning.js";
import { activeName } from "../state/session.js";
import { reveal } from "./focus.js";

/** A message of the library's, in which each flag has become a link to the page's own control. */
export function Message({ text, at }: { text: string; at?: string }) {
  return (
    <>
      {pieces(text).map((piece, i) =>
        typeof piece === "string" ? (
          piece
        ) : (
          <button
            key={i}
            class="text-link"
            onClick={() => {
              lead(piece.target, parsePlace(at).file);
            }}
          >
            {piece.label}
          </button>
        ),
      )}
    </>
  );
}

/** Goes to a control. The role is that of the file which the message is about, if that could say where units are. */
export function lead(target: Target, about?: string): void {
  dialog.value = target === "download" ? "Download" : undefined;
  if (target === "download") {
    reveal("dialog select", true);
  } else if (target === "picture") {
    reveal(".what-if button, .power", true);
  } else if (target === "role") {
    const files = latest.value?.view.files.filter((file) => file.placesUnits) ?? [];
    activeName.value = (files.find(({ name }) => name === about) ?? files[0])?.name ?? activeName.value;
    reveal(".file-bar select", true);
  } else {
    reveal(`.options [name="${target.setting}"]`, true);
  }
}
