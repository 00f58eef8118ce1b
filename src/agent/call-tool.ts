import { type JSONSchema7, jsonSchema } from "ai";
import { parseLooseJson } from "./loose-json";
import { isRecord } from "./schema-forms";
import { defineTool, failure, type ToolCall } from "./tool";

// Providers emit calls only to the tools of the request, and adding one part-way would cost the run its cache. So the
// tools of the index are all called through this one, which is unwrapped before anything else sees the call.

export const CALL_TOOL = "call_tool";

const inputWith = (given: JSONSchema7): JSONSchema7 => ({
  type: "object",
  properties: { name: { type: "string" }, arguments: given },
  required: ["name", "arguments"],
});

/** Gemini's schemas have no way to say "any object". */
export const CALL_TOOL_TEXT_INPUT = jsonSchema(inputWith({ type: "string", description: "A JSON object" }));

export const callTool = defineTool({
  name: CALL_TOOL,
  description: "Calls a tool from the index.",
  input: jsonSchema(inputWith({ type: "object", additionalProperties: true })),
  effect: () => ({ kind: "read" }),
  isTrusted: true,
  run: async () => failure('Give the name of a tool from the index, as in {"name": "…", "arguments": {…}}.'),
});

/** The call that a call to `call_tool` stands for. Null if it names no tool. */
export function unwrapCall(call: ToolCall): ToolCall | null {
  const parsed = typeof call.input === "string" ? parseLooseJson(call.input) : { value: call.input };
  if (!("value" in parsed) || !isRecord(parsed.value)) return null;
  const { name, arguments: given, ...beside } = parsed.value;
  if (typeof name !== "string") return null;
  // Some models write the arguments beside the name.
  const input = given === undefined || isRecord(given) ? { ...beside, ...given } : given;
  return { ...call, name, input, isIndirect: true };
}

/** The call as the model made it. Shown a direct call, a model would try one next, which its provider can't emit. */
export function asCalled(call: ToolCall): ToolCall {
  return call.isIndirect ? { ...call, name: CALL_TOOL, input: { name: call.name, arguments: call.input } } : call;
}
