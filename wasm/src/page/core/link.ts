import { strFromU8, strToU8 } from "fflate";
import * as v from "valibot";
import { workSchema, type Work } from "./work.js";

// A fragment is "v1." and then the work as JSON, in zlib format, in base64url.
const VERSION = 1;
/** Firefox opens no address much longer than this. */
export const MAX_LINK_CHARACTERS = 1_000_000;
export const MAX_LINKED_BYTES = 16 << 20;

/** Why a link cannot be made or opened, in words for its user. */
export class LinkError extends Error {}

export async function toFragment(work: Work): Promise<string> {
  const json = new Blob([JSON.stringify(work)]);
  if (json.size <= MAX_LINKED_BYTES) {
    const packed = await new Response(json.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
    const base64 = btoa(strFromU8(new Uint8Array(packed), true));
    const fragment = `v${VERSION}.${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
    if (fragment.length <= MAX_LINK_CHARACTERS) return fragment;
  }
  throw new LinkError("These files are too large for a link. Send the files themselves.");
}

export async function fromFragment(fragment: string): Promise<Work> {
  if (fragment.length > MAX_LINK_CHARACTERS) throw tooLarge();
  const [, version, payload = ""] = /^v(\d+)\.(.*)$/.exec(fragment) ?? [];
  if (Number(version) > VERSION) throw new LinkError("This link was made by a later version of berth.");
  try {
    const packed = strToU8(atob(payload.replaceAll("-", "+").replaceAll("_", "/")), true);
    return v.parse(workSchema, JSON.parse(await inflate(new Blob([packed]))));
  } catch (cause) {
    if (cause instanceof LinkError) throw cause;
    throw new LinkError("This link is damaged. It may have been cut short when it was sent.", { cause });
  }
}

async function inflate(packed: Blob): Promise<string> {
  const reader = packed.stream().pipeThrough(new DecompressionStream("deflate")).getReader();
  const chunks: BlobPart[] = [];
  let size = 0;
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    size += next.value.length;
    if (size > MAX_LINKED_BYTES) {
      await reader.cancel();
      throw tooLarge();
    }
    chunks.push(next.value);
  }
  return new Blob(chunks).text();
}

function tooLarge(): LinkError {
  return new LinkError("This link is too large to open. Ask for the files themselves.");
}
