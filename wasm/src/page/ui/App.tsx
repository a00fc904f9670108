import { useSignal } from "@preact/signals";
import { FolderDown, X } from "lucide-preact";
import { takeDropped } from "../state/intake.js";
import { notice } from "../state/notice.js";
import { isUnsaved } from "../state/storage.js";
import { Answer } from "./Answer.js";
import { FilesPane } from "./FilesPane.js";
import { Examples, Header } from "./Header.js";
import { IconButton } from "./parts.js";

export function App() {
  const dragging = useSignal(false);
  // Files are caught on their way down, before the editor pastes them as text.
  const withFiles = (act: (transfer: DataTransfer) => void) => (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    act(event.dataTransfer);
  };
  return (
    <div
      class="app"
      onDragOverCapture={withFiles(() => (dragging.value = true))}
      onDropCapture={withFiles((transfer) => {
        dragging.value = false;
        takeDropped(transfer);
      })}
    >
      <Header />
      <Examples />
      <main>
        <FilesPane notices={<Notice />} />
        <Answer />
      </main>
      {dragging.value && (
        <div class="drop" onDragLeave={() => (dragging.value = false)}>
          <FolderDown size={40} />
          Drop files or a folder. They stay in this browser.
        </div>
      )}
    </div>
  );
}

function Notice() {
  const shown = notice.value;
  const isHeeded = useSignal(false);
  const dismiss = () => (notice.value = undefined);
  return (
    <div class="notices" role="alert">
      {isUnsaved.value && !isHeeded.value && (
        <div class="notice" data-error>
          <p>This browser will not keep your work, so a reload would lose it. Share makes a link that holds it.</p>
          <IconButton icon={X} label="Dismiss the warning" onClick={() => (isHeeded.value = true)} />
        </div>
      )}
      {shown && (
        <div class="notice" data-error={shown.isError}>
          <p>{shown.text}</p>
          {shown.action && (
            <button
              onClick={() => {
                dismiss();
                shown.action?.act();
              }}
            >
              {shown.action.label}
            </button>
          )}
          <IconButton icon={X} label="Dismiss" onClick={dismiss} />
        </div>
      )}
    </div>
  );
}
