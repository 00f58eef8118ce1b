import { type ModelRequest, withoutBriefing } from "./mock-model";

// Pieces for scripting the mock model through a tool loop.

export const call = (name: string, input: object = {}) => ({ toolCalls: [{ name, input }] });

/** A call to a tool of the index, as a real model has to make it. */
export const callIndexed = (name: string, input: object = {}) => call("call_tool", { name, arguments: input });

/** The text of each message, without the briefings. */
export const textsIn = ({ body }: ModelRequest) =>
  body.messages.map(({ content }) => content && withoutBriefing(content));

/** The results of the current run's tool calls, as the model sees them but for the briefings and the untrusted tags. */
export const resultsIn = ({ body }: ModelRequest) =>
  body.messages
    .filter(({ role }) => role === "tool")
    .map(({ content }) => withoutBriefing(content).replace(/^<untrusted>\n(.*)\n<\/untrusted>$/s, "$1"));

export const isSummary = ({ system }: ModelRequest) => system.includes("Summarise the material");

/** Gives one reply for each tool result so far, so it behaves the same when a step is taken again. */
export const inTurn =
  (...replies: unknown[]) =>
  (request: ModelRequest) => {
    const results = resultsIn(request);
    const reply = replies[results.length];
    return typeof reply === "function" ? reply(results, request) : reply;
  };
