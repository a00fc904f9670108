import { useSignal } from "@preact/signals";
import { examples } from "berth-examples";
import { Check, Copy, FilePlus2, History, Link, Lock, Trash2, TriangleAlert, Undo2 } from "lucide-preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { toFragment } from "../core/link.js";
import { blankWork, folderOf, isBlank } from "../core/work.js";
import { count, list } from "../core/words.js";
import { deleteSaved, goTo, open, openId, work } from "../state/session.js";
import { loadSaved, saved, type Saved } from "../state/storage.js";
import { DialogButton, IconButton } from "./parts.js";

export function Header() {
  const startAfresh = () => {
    open(blankWork());
    goTo(work.value.files[0]?.name ?? "");
  };
  return (
    <header class="top">
      <img src="logo.svg" alt="" width="28" height="28" />
      <h1>berth</h1>
      <p class="tagline">Where every unit goes, or why it cannot.</p>
      <p class="privacy">
        <Lock size={13} /> Your files never leave this browser
      </p>
      <button onClick={startAfresh}>
        <FilePlus2 size={16} />
        <span class="label">New</span>
      </button>
      <DialogButton icon={History} label="Your work" title="Your work">
        {(close) => <SavedWork close={close} />}
      </DialogButton>
      <DialogButton icon={Link} label="Share" title="Share a link">
        {() => <Share />}
      </DialogButton>
    </header>
  );
}

export function Examples() {
  return (
    <nav class="examples" aria-label="Examples">
      <span>Examples</span>
      {examples.map((example) => (
        <button
          key={example.id}
          aria-current={example.id === openId.value}
          onClick={() => {
            open(example.work, example.id);
          }}
        >
          {example.title}
        </button>
      ))}
    </nav>
  );
}

function SavedWork({ close }: { close: () => void }) {
  useEffect(() => void loadSaved(), []);
  return (
    <>
      <p>Whatever you paste, open or change is kept in this browser until you delete it.</p>
      {saved.value.length === 0 && <p class="muted">Nothing yet.</p>}
      <ul class="choices">
        {saved.value.map((record) => (
          <SavedRow key={record.id} record={record} close={close} />
        ))}
      </ul>
    </>
  );
}

function SavedRow({ record, close }: { record: Saved; close: () => void }) {
  const doomed = useSignal(false);
  const files = record.work.files.filter((file) => !isBlank(file));
  const title = list([...new Set(files.map(({ name }) => folderOf(name) || name))], 3) || "Empty";
  const changed = new Date(record.changed).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
  const lines = files.reduce((sum, { text }) => sum + text.trim().split("\n").length, 0);
  const facts = [record.about, count(lines, "line"), changed, record.id === openId.value && "open now"];
  // The second half of a double click answers no question that the first half raised.
  const once = (act: () => void) => (event: MouseEvent) => {
    if (event.detail < 2) act();
  };
  return (
    <li>
      <button
        class="choice"
        onClick={once(() => {
          open(record.work, record.id);
          close();
        })}
      >
        <strong>{title}</strong>
        <span>{facts.filter(Boolean).join(" · ")}</span>
      </button>
      {doomed.value && (
        <button
          class="danger"
          onClick={once(() => {
            deleteSaved(record.id);
          })}
        >
          Delete for good
        </button>
      )}
      <IconButton
        icon={doomed.value ? Undo2 : Trash2}
        label={`${doomed.value ? "Keep" : "Delete"} ${title}`}
        onClick={once(() => (doomed.value = !doomed.value))}
      />
    </li>
  );
}

function Share() {
  const field = useRef<HTMLInputElement>(null);
  const link = useSignal("");
  const problem = useSignal("");
  const copied = useSignal(false);
  useEffect(() => {
    toFragment(work.value).then(
      (fragment) => (link.value = new URL(`#${fragment}`, location.href).href),
      (error: unknown) => (problem.value = (error as Error).message),
    );
  }, []);
  useLayoutEffect(() => {
    field.current?.focus();
    field.current?.select();
  }, [link.value]);
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(link.value);
      copied.value = true;
    } catch {
      problem.value = "The browser would not copy it. Select the link and copy it yourself.";
    }
  };
  return (
    <>
      <p>
        The link itself holds your {count(work.value.files.length, "file")} and options, after the #. Browsers send that
        part to no server.
      </p>
      <p class="caution">
        <TriangleAlert size={16} />
        Whoever has the link has the files, with any passwords or keys in them.
      </p>
      <div class="copy-row">
        <input
          ref={field}
          readOnly
          aria-label="Link"
          value={link.value}
          onFocus={(event) => {
            event.currentTarget.select();
          }}
        />
        <button class="primary" disabled={!link.value} onClick={() => void copy()}>
          {copied.value ? <Check size={16} /> : <Copy size={16} />}
          {copied.value ? "Copied" : "Copy"}
        </button>
      </div>
      {problem.value && <p role="alert">{problem.value}</p>}
    </>
  );
}
