import type { ModelMessage } from "ai";
import { asCalled } from "@/agent/call-tool";
import type { PastMessage } from "@/agent/model";
import { IMAGE_TOKENS, MOST_IMAGES, namingImages } from "@/agent/model-images";
import { assistantMessage, toolMessage } from "@/agent/model-messages";
import { estimateTokens, trimEvenly, trimToTokens } from "@/agent/tokens";
import { escapeTags, markUntrusted } from "@/agent/untrusted";
import { describeTurn, noticeOfEdit, type TurnSteps, turnsOf } from "@/ledger/read-steps";
import type { BriefingLine, Step } from "@/ledger/steps";
import { briefingText, toldIn, withBriefing } from "./briefing";

// Decides what the model is sent, as a pure function. The stored history and steps always stay whole.

// However large the window, a run in an old conversation should cost what one in a young conversation does.
const NOTICE_TOKENS = 1000;
const HISTORY_MESSAGES = 40;
const HISTORY_TOKENS = 24_000;
const RESULT_TOKENS = 25_000;
const SUMMARY_TOKENS = 1500;
const ANSWER_TOKENS = 8000;
/** For a message's role and framing. */
const OVERHEAD_TOKENS = 12;
/** For the headings around the summaries. */
const HEADING_TOKENS = 100;

const MARKUP_NUDGE = `[You wrote a tool call as text, so it was not made and nobody has seen that message. Make the \
call properly, through the tool-calling interface. If you only meant to show it, put it in a code block and explain it below.]`;

const NO_ROOM_FOR_IMAGE = "\n[An image is not shown, as your context has no room for it in this turn.]";

type ContextSources = {
  windowTokens: number;
  /** The size of what is sent with every call: the system prompt and the tools' descriptions. */
  fixedTokens: number;
  prompt: string;
  requestImages?: string[];
  /** What this turn is about to be told. Room is left for it, and the caller adds it. */
  news?: BriefingLine[];
  conversationSummary: string | null;
  history: PastMessage[];
  steps: Step[];
};

export type SummaryNeeded = {
  kind: "summarise";
  material: string;
  maxTokens: number;
  covers: { throughPosition: bigint } | { throughStep: number };
};

type FittedContext =
  { kind: "send"; messages: ModelMessage[] } | SummaryNeeded | { kind: "tooLong"; neededTokens: number };

type Rendered = { messages: ModelMessage[]; tokens: number };

const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);
const sizeOf = (text: string): number => estimateTokens(text) + OVERHEAD_TOKENS;

export function fitContext(sources: ContextSources): FittedContext {
  const { windowTokens, fixedTokens, prompt, news, conversationSummary, history, steps } = sources;
  const workSummary = steps.findLast((step) => step.kind === "summary" && step.content.throughStep !== undefined);
  const { text: workSoFar, throughStep: summarised = -1 } = workSummary?.kind === "summary" ? workSummary.content : {};
  const turns = turnsOf(steps.slice(summarised + 1));
  // What is told before each turn, and before this one. Like the prompt, a briefing is never summarised.
  const briefings = [...turns.map(({ step }) => step.content.briefing), news];
  const told = briefingText(toldIn(steps.slice(0, summarised + 1)));

  const neededTokens =
    fixedTokens +
    sizeOf(prompt + told + briefingText(briefings[0])) +
    HEADING_TOKENS +
    Math.ceil(Math.min(ANSWER_TOKENS, windowTokens / 8));
  if (neededTokens > windowTokens) return { kind: "tooLong", neededTokens };
  const asked = imagesWithin((windowTokens - neededTokens) / 2, [sources.requestImages]);
  const free = windowTokens - neededTokens - asked.tokens;

  const maxTokens = Math.floor(Math.min(SUMMARY_TOKENS, free / 10));
  const summarise = (
    earlier: string | null | undefined,
    parts: string[],
    covers: SummaryNeeded["covers"],
  ): SummaryNeeded => {
    const evenly = trimEvenly([...(earlier ? [`Summary so far: ${earlier}`] : []), ...parts], free - parts.length);
    return { kind: "summarise", material: trimToTokens(evenly.join("\n\n"), free), maxTokens, covers };
  };

  const historyRoom = Math.min(HISTORY_TOKENS, free * 0.3);
  const past = history.map(({ role, text }) => ({ role, content: trimToTokens(text, historyRoom / 2) || "…" }));
  const pastSizes = past.map(({ content }) => sizeOf(content));
  if (history.length > HISTORY_MESSAGES || sum(pastSizes) > historyRoom) {
    // Down to half, so that it is a while before the next summary.
    const older = history.slice(
      0,
      history.length - Math.min(HISTORY_MESSAGES / 2, newestThatFit(pastSizes, historyRoom / 2)),
    );
    const throughPosition = older.at(-1)?.position ?? 0n;
    return summarise(
      conversationSummary,
      older.map(({ role, text }) => `${role}: ${text}`),
      { throughPosition },
    );
  }

  const turnRoom = free - sum(pastSizes) - 2 * maxTokens;
  const rendered = turns.map((turn) => render(turn, turnRoom / 2));
  const turnSizes = rendered.map(({ tokens }, place) => tokens + estimateTokens(briefingText(briefings[place + 1])));
  if (sum(turnSizes) > turnRoom) {
    // The model has yet to read the last turn's results, so that one is kept if it possibly can be.
    const kept = Math.max(newestThatFit(turnSizes, turnRoom / 2), Math.min(1, newestThatFit(turnSizes, turnRoom)));
    const older = turns.slice(0, turns.length - kept);
    return summarise(workSoFar, older.flatMap(describeTurn), {
      throughStep: (older.at(-1)?.results.at(-1) ?? older.at(-1)?.step)?.index ?? summarised,
    });
  }

  // As the user's words and not the system's, since a summary can carry whatever a fetched page said.
  const preface = (heading: string, text: string | null | undefined): ModelMessage[] =>
    text ? [{ role: "user", content: `[${heading}]\n${trimToTokens(escapeTags(text), maxTokens)}` }] : [];
  const opening: ModelMessage[] = [
    ...preface("A summary of the earlier conversation", conversationSummary),
    ...past,
    ...preface("A summary of the work that you have already done on the next message", workSoFar),
    namingImages({ role: "user", content: prompt + asked.notes[0] + told }, asked.images[0]),
  ];
  const messages = rendered.reduce(
    (soFar, turn, place) => [...withBriefing(soFar, briefings[place]), ...turn.messages],
    opening,
  );
  return { kind: "send", messages };
}

function newestThatFit(sizes: number[], room: number): number {
  let total = 0;
  const firstTooMany = sizes.toReversed().findIndex((size) => {
    total += size;
    return total > room;
  });
  return firstTooMany < 0 ? sizes.length : firstTooMany;
}

/** The first images of these lists that fit, and for each list what to say of the rest. */
function imagesWithin(room: number, lists: (string[] | undefined)[]) {
  let left = Math.min(MOST_IMAGES, Math.floor(room / IMAGE_TOKENS));
  const images = lists.map((list = []) => {
    const kept = list.slice(0, left);
    left -= kept.length;
    return kept;
  });
  const notes = lists.map((list = [], place) => (list.length > (images[place]?.length ?? 0) ? NO_ROOM_FOR_IMAGE : ""));
  return { images, notes, tokens: images.flat().length * IMAGE_TOKENS };
}

/** The turn's results share `resultRoom`. */
function render({ step: { content }, results }: TurnSteps, resultRoom: number): Rendered {
  const { images, notes, tokens } = imagesWithin(
    resultRoom * 0.8,
    results.map((step) => step.content.result?.images),
  );
  const texts = trimEvenly(
    results.map((step) => trimToTokens(escapeTags(step.content.result?.text ?? ""), RESULT_TOKENS)),
    resultRoom - tokens,
  ).map((text, place) => (results[place]?.content.result?.isUntrusted ? markUntrusted(text) : text));
  // Outside the tag, since these are the owner's words.
  const notices = results.map((step) => escapeTags(trimToTokens(noticeOfEdit(step), NOTICE_TOKENS)));
  const answers = results.map(({ content: { call, result } }, place) =>
    toolMessage(call, {
      text: `${notices[place] && `[${notices[place]}]\n`}${texts[place]}${notes[place]}`,
      isError: Boolean(result?.isError),
      images: images[place],
    }),
  );
  const { markup, replay, feedback } = content;
  const text = markup ? `${content.text}\n${markup}`.trim() : content.text;
  const callTexts = content.toolCalls.map((call) => JSON.stringify(asCalled(call)));
  const nudges = markup ? [MARKUP_NUDGE] : feedback ? [feedback] : [];
  const nudged = nudges.map((nudge): ModelMessage => ({ role: "user", content: nudge }));
  return {
    messages: [assistantMessage({ ...content, text }), ...answers, ...nudged],
    tokens: tokens + sum([replay ?? text, ...callTexts, ...notices.filter(Boolean), ...texts, ...nudges].map(sizeOf)),
  };
}
