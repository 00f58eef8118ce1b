import { APICallError, type ToolSet } from "ai";
import { convertToLanguageModelPrompt, prepareToolsAndToolChoice } from "ai/internal";
import { LRUCache } from "lru-cache";
import { markedSystem, withCacheMarks } from "./cache-marks";
import { CALL_TOOL, CALL_TOOL_TEXT_INPUT } from "./call-tool";
import { draftOf, type Ending, judgeTurn } from "./judge";
import { parseLooseJson } from "./loose-json";
import type { CacheUsage, ModelConfig, Prompt, Usage } from "./model";
import { alternating, fitHistory } from "./model-history";
import { type Images, imagesIn, wayOf, withImages } from "./model-images";
import { providerSettings } from "./model-providers";
import { type Sending, toReplay, withReplays } from "./model-replay";
import { type Finish, type Heard, listen, type Part } from "./model-stream";
import { checkOllamaReadAll } from "./ollama";
import { endOfUnopenedBlock } from "./reasoning-tags";
import { withoutLargeLimits } from "./terse-schema";
import { schemaOf, type ToolCall } from "./tool";

export type TurnRequest = Prompt & {
  model: ModelConfig;
  images?: Images;
  /** Of the tools in the index, so that a call to one that is written as text is known for what it is. */
  indexedNames?: string[];
  /** Left out, the model may write as much as its provider allows. */
  maxOutputTokens?: number;
  signal: AbortSignal;
  /** Called with the whole text so far. */
  onText(text: string): void;
};

type Call = Omit<TurnRequest, "onText"> & {
  /** Stands between the model and the network. */
  fetch?: typeof fetch;
  /** Called at each token, with a way to get the text so far, which is too much work to do each time. */
  onDraft?(read: () => string): void;
};

export type Turn = {
  text: string;
  toolCalls: ToolCall[];
  ending: Ending;
  usage: Usage;
  cache: CacheUsage;
  /** What the provider wants back with the turn, such as its reasoning. */
  replay?: string;
};

type Allowances = Pick<Sending, "reasoning"> & { alternates?: boolean; hasNewerLimit?: boolean; hasNoImages?: boolean };

/** What servers say, before they generate anything, when they want a request in another form. */
const COMPLAINTS: [RegExp, Allowances][] = [
  // Most compatible servers take turns in any order, but some chat templates don't.
  [/roles must alternate|successive user or assistant messages|role .user. after role .tool./i, { alternates: true }],
  // OpenAI's reasoning models take the limit only under a newer name, which other servers may ignore.
  [/use .{0,8}max_completion_tokens/i, { hasNewerLimit: true }],
  [
    /reasoning_content.{0,60}(missing|passed back|required)|(missing|requires).{0,20}reasoning_content/i,
    { reasoning: "always" },
  ],
  [/reasoning_(content|details)|signature.{0,10} in .?thinking|encrypted.content/i, { reasoning: "never" }],
];

/** One streamed call to the model. It runs no tool and retries no fault, so that the caller can record each step. */
export async function takeModelTurn(
  call: Call,
  allowances: Allowances = { hasNoImages: wereImagesRefused(call) },
): Promise<Turn> {
  try {
    return await streamTurn(call, allowances);
  } catch (error) {
    const said = (APICallError.isInstance(error) && error.responseBody) || "";
    const [, wanted = {}] = COMPLAINTS.find(([complaint]) => complaint.test(said)) ?? [];
    const isNew = Object.keys(wanted).some((key) => !(key in allowances));
    if (isNew) return takeModelTurn(call, { ...allowances, ...wanted });
    if (allowances.hasNoImages || imagesIn(call.messages).length === 0 || !mayRefuseImages(error)) throw error;
    const turn = await takeModelTurn(call, { ...allowances, hasNoImages: true });
    for (const key of imageKeysOf(call)) refusedImages.set(key, true);
    return turn;
  }
}

/** By image and not only by model, since a model that takes images may refuse one, and others must still be shown. */
const refusedImages = new LRUCache<string, true>({ max: 1000, ttl: 10 * 60_000 });

const imageKeysOf = ({ model, messages }: Call): string[] =>
  imagesIn(messages).map((image) => `${model.baseUrl} ${model.name} ${image}`);

function wereImagesRefused(call: Call): boolean {
  const keys = imageKeysOf(call);
  return keys.length > 0 && keys.every((key) => refusedImages.has(key));
}

/** No provider says which models take images, and each refuses one in its own words. llama.cpp and Ollama answer 500. */
function mayRefuseImages(error: unknown): boolean {
  if (!APICallError.isInstance(error)) return false;
  const { statusCode = 0, responseBody = "" } = error;
  return (
    [400, 413, 415, 422].includes(statusCode) || (statusCode !== 429 && /image|vision|multi-?modal/i.test(responseBody))
  );
}

/** For each model, how many turns in a row began inside reasoning. Its drafts then wait for that to end. */
const unopenedTurns = new Map<string, number>();

async function streamTurn(call: Call, allowances: Allowances): Promise<Turn> {
  const { alternates, hasNewerLimit, hasNoImages, reasoning } = allowances;
  const { model, system, tools, images, maxOutputTokens, signal } = call;
  const toolNames = [...tools.map(({ name }) => name), ...(call.indexedNames ?? [])];
  const offersTools = tools.length > 0;
  const way = hasNoImages ? "refused" : wayOf(model, offersTools);
  const fitted = fitHistory(withImages(call.messages, { images, way, alternates }), model, offersTools);
  const preamble = model.provider === "anthropic" ? await preambleOf(call) : "";
  const sending = { model, preamble, offersTools, reasoning };
  const { messages, boundTo } = withReplays(alternates ? alternating(fitted) : fitted, sending);
  // A call with no tools is a summary or a check, which nothing follows, and writing to the cache costs extra.
  const marksCache = model.provider === "anthropic" && offersTools;
  // Only the turns of this run have parts.
  const historyLength =
    fitted.findLastIndex(({ role, content }) => role === "assistant" && typeof content === "string") + 1;

  const heard: Heard = { parts: [], reasoningDetails: [] };
  const modelKey = `${model.baseUrl} ${model.name}`;
  const unopened = unopenedTurns.get(modelKey) ?? 0;
  function readDraft(): string {
    const text = textOf(heard.parts);
    return unopened > 1 && !endOfUnopenedBlock(text) ? "" : draftOf(text, toolNames);
  }

  const { model: remote, ...provider } = await providerSettings(model, call.fetch);
  const limit = hasNewerLimit
    ? { providerOptions: { compatible: { max_completion_tokens: maxOutputTokens } } }
    : { maxOutputTokens };
  const prompt = {
    system: marksCache && system ? markedSystem(system) : system,
    messages: marksCache ? withCacheMarks(messages, historyLength) : messages,
  };
  // Not `streamText`, whose dozen more streams cost most of a call's processor time, and which would parse a call's
  // arguments more strictly than we do.
  const { stream } = await remote.doStream({
    ...provider,
    ...(maxOutputTokens && limit),
    prompt: await convertToLanguageModelPrompt({ prompt, supportedUrls: {}, download: undefined }),
    ...(await prepareToolsAndToolChoice({
      tools: await toolSetOf(call),
      toolChoice: undefined,
      activeTools: undefined,
    })),
    abortSignal: signal,
    includeRawChunks: model.provider === "compatible",
  });
  const { finishReason, usage: counted } = await listen(stream, heard, () => call.onDraft?.(readDraft));
  if (heard.isOllama) await checkOllamaReadAll({ ...call, messages });

  const toolCalls = heard.parts.filter((one) => one.type === "call").map(toToolCall);
  const said = heard.parts.filter((one) => one.type === "text");
  const answers = said.filter(({ metadata }) => metadata?.openai?.phase !== "commentary");
  const isCommentary = said.length > 0 && answers.length === 0;
  const written = textOf(toolCalls.length > 0 || isCommentary ? said : answers);
  const raw = heard.finishReason ?? finishReason.raw;
  const finish = { unified: finishReason.unified, raw, upstream: heard.upstreamFinishReason };
  const { text, ending } = judgeTurn(
    { text: written, hasCalls: toolCalls.length > 0, isCommentary, finish },
    toolNames,
  );
  unopenedTurns.set(modelKey, endOfUnopenedBlock(written) ? unopened + 1 : 0);

  const shown = ending.kind === "markup" ? `${text}\n${ending.markup}` : text;
  const replay = offersTools ? toReplay(heard, shown, model, boundTo) : undefined;
  const usage = usageOf(counted, heard);
  return { text, toolCalls, ending, usage, cache: cacheUsageOf(counted, heard, usage), replay };
}

async function toolSetOf({ model, tools }: Call): Promise<ToolSet> {
  // OpenAI's default is strict, which turns every optional argument into a required one.
  const strict = model.provider === "openai" ? false : undefined;
  const entries = tools.map(async (tool) => {
    const schema = model.provider === "google" && tool.name === CALL_TOOL ? CALL_TOOL_TEXT_INPUT : schemaOf(tool);
    const inputSchema = model.provider === "compatible" ? await withoutLargeLimits(schema) : schema;
    return [tool.name, { description: tool.description, inputSchema, strict }];
  });
  return Object.fromEntries(await Promise.all(entries));
}

async function preambleOf({ system, tools }: Call): Promise<string> {
  const described = tools.map(async (tool) => [tool.name, tool.description, await schemaOf(tool).jsonSchema]);
  return JSON.stringify([system, await Promise.all(described)]);
}

/** OpenAI's parts are whole messages. The other providers' are pieces of one. */
function textOf(parts: Part[]): string {
  const texts = parts.flatMap((part) =>
    part.type === "text" ? [part.metadata?.openai ? `${part.text}\n\n` : part.text] : [],
  );
  return texts.join("");
}

/** Arguments that can't be parsed stay as text, so that the call is refused with the cause. */
function toToolCall({ id, name, input, metadata }: Part & { type: "call" }): ToolCall {
  const parsed = parseLooseJson(input.trim() || "{}");
  return { id, name, input: "value" in parsed ? parsed.value : input, ...(metadata && { providerMetadata: metadata }) };
}

function usageOf(counted: Finish["usage"], { usage }: Heard): Usage {
  const [inputTokens, outputTokens] = [counted.inputTokens.total, counted.outputTokens.total];
  // No call has an input of 0. Some proxies send zeros in place of a count, and Kimi puts its count in the choice.
  const [input, output] = inputTokens ? [inputTokens, outputTokens] : [usage?.prompt_tokens, usage?.completion_tokens];
  return input
    ? { inputTokens: tokenCount(input), outputTokens: tokenCount(output) }
    : { inputTokens: null, outputTokens: null };
}

/** Both counts are parts of the input, whatever a server claims. */
function cacheUsageOf({ inputTokens: counted }: Finish["usage"], { usage }: Heard, { inputTokens }: Usage): CacheUsage {
  const read = counted.cacheRead || usage?.cached_tokens;
  const readTokens = Math.min(tokenCount(read) ?? 0, inputTokens ?? 0);
  const writtenTokens = Math.min(tokenCount(counted.cacheWrite) ?? 0, (inputTokens ?? 0) - readTokens);
  return { readTokens, writtenTokens };
}

/** A count that no real call could have is treated as not reported. */
function tokenCount(reported: number | undefined): number | null {
  return reported !== undefined && Number.isInteger(reported) && reported >= 0 && reported < 20_000_000
    ? reported
    : null;
}
