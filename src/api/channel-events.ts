import { receiveEvent } from "@/features/bots/server/webhook";
import { readBody } from "./body";
import { type Handler, handler } from "./http";

/** A chat service sends no cookie or key: its signature is the credential. */
export const handleChannelEvent: Handler<{ id: string }> = handler(async (request, { id }) =>
  receiveEvent(id, request.headers, await readBody(request)),
);
