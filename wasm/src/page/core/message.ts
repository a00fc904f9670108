// The library's messages name the command line's flags. These are the page's words for them.
import { OUTPUTS } from "../../api/lists.js";
import type { Output } from "../../api/types.js";
import { ROLE_LABELS, SETTING_LABELS, WITH_HOSTS, type Settings } from "./work.js";

/** A control of the page. */
export type Target = { setting: keyof Settings } | "role" | "download" | "picture";

export type Piece = string | { label: string; target: Target };

const SETTINGS: Record<string, keyof Settings> = {
  "--objective": "objective",
  "--engine": "engine",
  "--timeout": "seconds",
  "--overcommit": "overcommit",
  "--survive": "survive",
  "--partial": "partial",
  "--max-moves": "maxMoves",
  "--retire": "retire",
  "--stack": "stacks",
  "--stack-per-host": "stackPerHost",
  "--set": "variables",
  "--allow": "allow",
  "--dialect": "dialect",
  "--deployment": "deployment",
};

const LINKS = new Map<string, Piece>([
  ...Object.entries(SETTINGS).map(([flag, setting]) => link(flag, SETTING_LABELS[setting], { setting })),
  ...Object.entries(OUTPUTS).map(([name, { title }]) => link(`-o ${name}`, `Download: ${title}`, "download")),
  link("-o json", "Download: Plan (JSON)", "download"),
  link("`berth solve -o json`", "Download: Plan (JSON)", "download"),
  link("`berth solve`", "Download: Plan (JSON)", "download"),
  link("--out", "Download", "download"),
  link("--pin", "Download: Pin", "download"),
  link("--previous", ROLE_LABELS.previous, "role"),
  link("--plan", ROLE_LABELS.plan, "role"),
  link("--from", ROLE_LABELS.catalogue, "role"),
  link("--with-hosts", WITH_HOSTS, "role"),
  link("--down", "Take down", "picture"),
  link("--drain", "Drain", "picture"),
]);

function link(flag: string, label: string, target: Target): [string, Piece] {
  return [flag, { label, target }];
}

/** Another program's command in backquotes, an option with what is clearly its value, or any other flag. */
const FLAG =
  /`[^`]*`|(?<![\w-])(?:(?<flag>--(?:set|overcommit|max-moves|retire)) (?<value>[^\s,;()]*[\dA-Z=/](?:[^\s,;()]*[^\s,;():])?)|(?<coded>--(?:allow|survive|dialect|engine|pin)) (?<code>[a-z]+(?:-[a-z]+)+|host|zone|none|rancher|swarm|compose|sat)\b|--[a-z][a-z-]*|-o [a-z][a-z-]*)/g;

/** Phrases that need more than a flag's name changed. --with-hosts stands for the link to that use of a file. */
const PHRASES: [RegExp, string][] = [
  [/, or use `berth validate`, which needs none| \(--host\)/, ""],
  [/(-o [a-z-]+) --pin (host|zone)\b/g, "$1, pinned by $2,"],
  [/name (\S+) among the files too/, "use $1 --with-hosts"],
  [/ask about that with --app/, "ask about"],
  [/`berth drill --lose \S+`/, "the failure drill"],
];

/** Cuts a message into text and the controls that it names: "give --set A=1" is "give A=1 under Variables". */
export function pieces(message: string): Piece[] {
  const text = PHRASES.reduce((changed, [phrase, words]) => changed.replace(phrase, words), message);
  const cut: Piece[] = [];
  let end = 0;
  for (const { 0: whole, index, groups = {} } of text.matchAll(FLAG)) {
    const control = LINKS.get(groups.flag ?? groups.coded ?? whole);
    if (!control) continue;
    const value = groups.value ?? groups.code;
    cut.push(text.slice(end, index) + (value ? `${value} under ` : ""), control);
    end = index + whole.length;
  }
  return [...cut, text.slice(end)];
}

/** The same where nothing can be clicked. */
export function inPageWords(message: string): string {
  return pieces(message)
    .map((piece) => (typeof piece === "string" ? piece : `“${piece.label}”`))
    .join("");
}

export function namesOutput(message: string, output: Output): boolean {
  return pieces(message).includes(LINKS.get(`-o ${output}`) as Piece);
}
