import { createHash } from "node:crypto";
import { z } from "zod";
import { tableOptionsSchema } from "@/server/documents/table/options";
import { parseTable } from "@/server/documents/table/table";
import { MAX_ARGUMENT_DEPTH } from "../../limits";
import type { Asking, Request } from "./protocol";
import { tableWriter } from "./write-table";

/** What a script awaits. It is settled by the reply to `ask`, by `convert` from that reply, or by `convert` alone. */
export type Pending = { ask?(): Promise<Asking>; convert?(json: string): Promise<string> };

function isTooDeep(value: unknown, depth = 0): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth >= MAX_ARGUMENT_DEPTH || Object.values(value).some((inner) => isTooDeep(inner, depth + 1));
}

/** As a CSV file of no rows is. */
const isBlank = (bytes: Uint8Array): boolean => !new TextDecoder().decode(bytes).trim();

function tableReader(given: unknown): (bytes: Uint8Array) => Promise<string> {
  const { data: options, error } = tableOptionsSchema.safeParse(given);
  if (error) throw new TypeError(`The options are not valid.\n${z.prettifyError(error)}`);
  return (bytes) =>
    parseTable(bytes, options).then(
      (value) => JSON.stringify({ value }),
      ({ message }: Error) =>
        JSON.stringify({ error: `The table can't be read. ${message}`, data: { isEmpty: isBlank(bytes) } }),
    );
}

/** Throws at once for what is wrong with a request, so that the error has its line. A file is made when its turn comes. */
export function readRequest(values: unknown[]): Pending {
  const [kind, target, given] = values;
  if (typeof target !== "string") throw new TypeError("The first argument must be a string.");
  if (isTooDeep(given)) throw new RangeError(`The arguments are nested more than ${MAX_ARGUMENT_DEPTH} deep.`);
  // Of what was asked, since the same sheets don't always make the same bytes.
  const asking = (request: Request): Asking => {
    // A file's text is hashed as bytes, since one more copy of it could fill the heap and end the process.
    const hash =
      kind === "write" && "content" in request
        ? createHash("sha256")
            .update(JSON.stringify([kind, target]))
            .update(request.content)
        : createHash("sha256").update(JSON.stringify(values));
    return { request, fingerprint: hash.digest("base64url") };
  };

  switch (kind) {
    case "ask":
      if (!target.trim()) throw new TypeError("ask needs a prompt.");
      return { ask: async () => asking({ kind, prompt: target.toWellFormed() }) };
    case "parseCsv": {
      const read = tableReader(given);
      return { convert: () => read(Buffer.from(target)) };
    }
    case "readTable": {
      const read = tableReader(given);
      return {
        ask: async () => asking({ kind: "readBytes", path: target }),
        async convert(json) {
          const { value } = JSON.parse(json) as { value?: string };
          return value === undefined ? json : read(Buffer.from(value, "base64"));
        },
      };
    }
    case "writeTable": {
      const write = tableWriter(target, given);
      return { ask: async () => asking({ kind: "write", path: target, content: await write() }) };
    }
    case "write":
      if (typeof given !== "string") throw new TypeError("files.write takes a string. Use JSON.stringify for data.");
      if (!given.isWellFormed()) throw new TypeError("The text has half of a character, so nothing was written.");
      return { ask: async () => asking({ kind, path: target, content: new TextEncoder().encode(given) }) };
    default:
      return { ask: async () => asking({ kind: "tool", name: target, input: given }) };
  }
}
