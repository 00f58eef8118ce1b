import protobuf from "protobufjs/light.js";
import { MAX_EVENT_BYTES } from "../bot/socket";

const CONTROL = 0;
const PIECES_KEPT_MS = 10_000;

/** Its other fields are only sent back as they came. */
type Frame = { headers: { key: string; value: string }[]; payload: Uint8Array };

const frameType = protobuf.Root.fromJSON({
  nested: {
    Header: {
      edition: "proto2",
      fields: {
        key: { id: 1, type: "string", rule: "required" },
        value: { id: 2, type: "string", rule: "required" },
      },
    },
    Frame: {
      edition: "proto2",
      fields: {
        seqId: { id: 1, type: "uint64", rule: "required" },
        logId: { id: 2, type: "uint64", rule: "required" },
        service: { id: 3, type: "int32", rule: "required" },
        method: { id: 4, type: "int32", rule: "required" },
        headers: { id: 5, type: "Header", rule: "repeated" },
        payloadEncoding: { id: 6, type: "string" },
        payloadType: { id: 7, type: "string" },
        payload: { id: 8, type: "bytes" },
        logIdNew: { id: 9, type: "string" },
      },
    },
  },
}).lookupType("Frame");

export function decodeFrame(data: Uint8Array): Frame {
  try {
    const frame = frameType.decode(data) as unknown as Frame;
    // One that is left out comes as an empty array, which is no bytes.
    if (frame.payload.length === 0) frame.payload = new Uint8Array();
    return frame;
  } catch (cause) {
    throw new Error("The service sent a frame that can't be read.", { cause });
  }
}

export function headerOf(frame: Frame, key: string): string | undefined {
  return frame.headers.find((header) => header.key === key)?.value;
}

export function pingFrame(service: number): Uint8Array {
  const headers = [{ key: "type", value: "ping" }];
  return frameType.encode({ seqId: 0, logId: 0, service, method: CONTROL, headers }).finish();
}

/** Without one, Feishu sends the event again. `answer` is for a callback. */
export function acknowledgement(frame: Frame, answer?: object): Uint8Array {
  const data = answer && Buffer.from(JSON.stringify(answer)).toString("base64");
  return frameType.encode({ ...frame, payload: Buffer.from(JSON.stringify({ code: 200, data })) }).finish();
}

/** A large event comes in numbered pieces, in any order. The function returned gives its text on the last of them. */
export function createJoiner(): (frame: Frame) => string | null {
  const events = new Map<string | undefined, { pieces: Map<number, Uint8Array>; since: number }>();
  let heldBytes = 0;
  const release = (id: string | undefined): void => {
    for (const piece of events.get(id)?.pieces.values() ?? []) heldBytes -= piece.length;
    events.delete(id);
  };

  return (frame) => {
    for (const [id, { since }] of events) if (Date.now() - since > PIECES_KEPT_MS) release(id);
    const id = headerOf(frame, "message_id");
    const position = Number(headerOf(frame, "seq") ?? 0);
    const event = events.get(id) ?? { pieces: new Map<number, Uint8Array>(), since: Date.now() };
    heldBytes += frame.payload.length - (event.pieces.get(position)?.length ?? 0);
    if (heldBytes > MAX_EVENT_BYTES) throw new Error("The service sent an event that is too large.");
    events.set(id, event);
    event.pieces.set(position, frame.payload);
    if (event.pieces.size < Number(headerOf(frame, "sum") ?? 1)) return null;
    release(id);
    return Buffer.concat([...event.pieces].sort(([a], [b]) => a - b).map(([, piece]) => piece)).toString();
  };
}
