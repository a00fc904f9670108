import { ArrowLeftToLine, CircleX, EyeOff, FileUp, FolderUp, Plus, Trash2, TriangleAlert, Zap } from "lucide-preact";
import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { parsePlace } from "../core/place.js";
import { leftOut } from "../core/preview.js";
import { folderOf, nameProblem, ROLE_LABELS, shortName, WITH_HOSTS, type WorkFile } from "../core/work.js";
import { attachEditor } from "../editor/attach.js";
import { takePicked } from "../state/intake.js";
import { complain } from "../state/notice.js";
import { conflictPlaces } from "../state/picture.js";
import { latest } from "../state/planning.js";
import { activeFile, activeName, addBlankFile, changeFile, moveEarlier, removeFile, work } from "../state/session.js";
import { Options } from "./Options.js";
import { IconButton } from "./parts.js";

export function FilesPane({ notices }: { notices: ComponentChildren }) {
  const editor = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => attachEditor(editor.current as HTMLElement), []);
  return (
    <section class="files" aria-label="Files">
      <div class="tab-bar">
        <Tabs />
        <IconButton icon={Plus} label="Add an empty file" onClick={addBlankFile} />
        <Picker icon={FileUp} label="Open files" />
        <Picker icon={FolderUp} label="Open a folder" folder />
      </div>
      <div class="editor" id="editor" role="tabpanel" aria-label={activeFile.value.name} ref={editor} />
      {notices}
      <FileBar file={activeFile.value} />
      <Options />
    </section>
  );
}

function Tabs() {
  const { files } = work.value;
  const index = files.indexOf(activeFile.value);
  const tabs = useRef<HTMLDivElement>(null);
  const unread = new Set(latest.value && leftOut(latest.value).map(({ name }) => name));
  useEffect(() => {
    const [strip, tab] = [tabs.current, tabs.current?.children[index] as HTMLElement | undefined];
    if (!strip || !tab) return;
    strip.scrollTop = tab.offsetTop + (tab.offsetHeight - strip.clientHeight) / 2;
    if (strip.contains(document.activeElement)) tab.focus();
  }, [index]);
  const onKeyDown = (event: KeyboardEvent) => {
    const next = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    activeName.value = files.at(next % files.length)?.name ?? "";
  };
  return (
    <div class="tabs" role="tablist" aria-label="Files" ref={tabs} onKeyDown={onKeyDown}>
      {files.map(({ name }, i) => (
        <button
          key={name}
          role="tab"
          title={name}
          aria-controls="editor"
          aria-selected={i === index}
          tabIndex={i === index ? 0 : -1}
          onClick={() => (activeName.value = name)}
        >
          {shortName(name, files)}
          {unread.has(name) ? <EyeOff size={14} role="img" aria-label="is left out" /> : <TabMark name={name} />}
        </button>
      ))}
    </div>
  );
}

function TabMark({ name }: { name: string }) {
  const own = latest.value?.result.diagnostics?.filter(({ at }) => parsePlace(at).file === name) ?? [];
  if (own.some(({ severity }) => severity === "error")) {
    return <CircleX size={14} class="bad" role="img" aria-label="has mistakes" />;
  }
  if (conflictPlaces.value.some(({ file }) => file === name)) {
    return <Zap size={14} class="bad" role="img" aria-label="has lines in the conflict" />;
  }
  return own.length ? <TriangleAlert size={14} class="unsure" role="img" aria-label="has warnings" /> : null;
}

function Picker({ icon, label, folder }: { icon: LucideIcon; label: string; folder?: boolean }) {
  const pick = () => {
    const input = Object.assign(document.createElement("input"), {
      type: "file",
      multiple: true,
      webkitdirectory: folder ?? false,
      onchange: () => {
        takePicked([...(input.files ?? [])]);
      },
    });
    input.click();
  };
  return <IconButton icon={icon} label={label} onClick={pick} />;
}

type Use = Pick<WorkFile, "role" | "withHosts">;

const valueOf = ({ role, withHosts }: Use) => (withHosts ? `${role}+hosts` : role);

function usesOf(file: WorkFile, hasUnitsAndHosts: boolean): Use[] {
  return (Object.keys(ROLE_LABELS) as WorkFile["role"][]).flatMap((role) => {
    if (role === "folder" && !folderOf(file.name)) return [];
    const canBeBoth = (role === "previous" || role === "plan") && (hasUnitsAndHosts || file.withHosts);
    return (canBeBoth ? [undefined, true] : [undefined]).map((withHosts) => ({ role, withHosts }));
  });
}

function FileBar({ file }: { file: WorkFile }) {
  const { kind, listsHosts, placesUnits } = latest.value?.view.files.find(({ name }) => name === file.name) ?? {};
  const uses = usesOf(file, Boolean(listsHosts && placesUnits));
  const rename = (input: HTMLInputElement) => {
    const name = input.value.trim();
    const problem = name !== file.name && nameProblem(work.value, name);
    if (problem) complain(problem);
    else changeFile(file.name, { name });
    input.value = activeFile.value.name;
  };
  return (
    <div class="file-bar">
      <input
        key={file.name}
        aria-label="File name"
        title="Rename"
        spellcheck={false}
        defaultValue={file.name}
        onChange={(event) => {
          rename(event.currentTarget);
        }}
      />
      {kind && <span class="kind">{kind}</span>}
      <select
        aria-label="Use of this file"
        value={valueOf(file)}
        onChange={(event) => {
          changeFile(file.name, uses[event.currentTarget.selectedIndex] ?? {});
        }}
      >
        {uses.map((use) => (
          <option key={valueOf(use)} value={valueOf(use)}>
            {ROLE_LABELS[use.role] + (use.withHosts ? `, ${WITH_HOSTS}` : "")}
          </option>
        ))}
      </select>
      {file !== work.value.files[0] && (
        <IconButton
          icon={ArrowLeftToLine}
          label="Read this file earlier"
          onClick={() => {
            moveEarlier(file.name);
          }}
        />
      )}
      <IconButton
        icon={Trash2}
        label="Remove this file"
        onClick={() => {
          removeFile(file.name);
        }}
      />
    </div>
  );
}
