// Parsers of what a model writes, and of what goes to and comes from a chat.
import assert from "node:assert/strict";
import { jsonSchema } from "ai";
import fc from "fast-check";
import { z } from "zod";
import { ADAPTERS } from "@/adapters/adapters";
import { acknowledgement, createJoiner, decodeFrame, headerOf } from "@/adapters/feishu/frames";
import { MARKDOWN, pipeTable } from "@/adapters/text/dialects";
import { type Page, render } from "@/adapters/text/render";
import { splitMessage, withinBytes } from "@/adapters/text/split";
import { findCallMarkup } from "@/agent/call-markup";
import { parseLooseJson } from "@/agent/loose-json";
import { saysNoNews } from "@/agent/no-news";
import { checkInput, readCall } from "@/agent/read-call";
import { endOfUnopenedBlock, withoutReasoning, withoutReasoningSoFar } from "@/agent/reasoning-tags";
import { tersely } from "@/agent/terse-schema";
import { intentOfReply, requestCommandIn } from "@/features/approvals/chat-answers";
import { isBlankChecklist } from "@/features/heartbeat/checklist";
import { newTaskSchema } from "@/features/tasks/schema";
import { readAnswer } from "@/features/tasks/server/sentence/answer";
import { mutated, mutatedBytes, mutatedJson, soupOf } from "./inputs";
import { target, unlessRefused } from "./target";

// The letters mark the text, since no renderer adds, escapes or drops them.
const MARKUP = [
  ...[
    "甲",
    "乙丙",
    "丁。",
    "word ",
    "\n",
    "\n\n",
    "    ",
    "# ",
    "\n- ",
    "\n1. ",
    "\n> ",
    "**",
    "*",
    "_",
    "~~",
    "`",
    "\n```\n",
  ],
  ...[
    "\n---\n",
    "[戊](https://a.test/x)",
    "![己](a.png)",
    "[^1]",
    "<b>",
    "<br>",
    "&amp;",
    "@everyone",
    "https://a.test/a_b ",
  ],
  ...["\n\n| a | b |\n|-|-|\n| 庚 | 辛 |\n", "\n- [ ] ", "👩‍👩‍👧"],
];
const markdown = mutated(soupOf(MARKUP, 60), MARKUP, 12_000).map((text) => text.toWellFormed());
const marksIn = (text: string) => text.replace(/[^甲乙丙丁戊己庚辛]/g, "");
const inMarkdown = (page: Page) => render(page, { ...MARKDOWN, table: pipeTable });

/** A table's header is repeated in each part, so there may be more. */
function assertHolds(parts: string, whole: string) {
  let found = 0;
  for (const mark of parts) if (mark === whole[found]) found += 1;
  assert.equal(found, whole.length, "Text was lost");
}

const TOOLS = [
  { name: "create_task", input: tersely(newTaskSchema) },
  { name: "write_file", input: z.object({ path: z.string(), content: z.string(), append: z.boolean().optional() }) },
  {
    name: "open_issue",
    input: jsonSchema({
      type: "object",
      properties: {
        id: { type: "integer" },
        labels: { type: "array", items: { enum: ["bug", "idea"] } },
        owner: { $ref: "#/$defs/person" },
        either: { type: ["string", "number"] },
      },
      $defs: {
        person: { type: "object", properties: { admin: { type: "boolean" }, boss: { $ref: "#/$defs/person" } } },
      },
    }),
  },
].map((tool) => ({ ...tool, description: "" }));
const ARGUMENTS = [
  {
    name: "News",
    prompt: "Sum up",
    schedule: { kind: "cron", cron: "0 9 * * *", end: { count: 3 } },
    retries: 2,
    quiet: true,
  },
  { path: "a.txt", content: "One\ntwo", append: false },
  { id: 7, labels: ["bug"], owner: { admin: true, boss: { admin: "false" } }, either: "5" },
];
const JSON_WORDS = [
  "```json\n",
  "True",
  "None",
  "//",
  "/*",
  '\\"',
  "\\u12",
  '{"a":',
  '"arguments":',
  '"__proto__":{},',
];
const calls = fc.oneof(
  ...TOOLS.map(({ name }, n) =>
    fc.record({
      name: fc.oneof(fc.constant(name), fc.constant(name), mutated(fc.constant(name))),
      input: fc.oneof(
        mutatedJson(ARGUMENTS[n]).map((json) => JSON.parse(json)),
        mutated(mutatedJson(ARGUMENTS[n]), JSON_WORDS),
      ),
    }),
  ),
);

const ANSWER_WORDS = [
  ...[
    "<think>",
    "</think>",
    "<thinking>",
    "<tool_call>",
    "</tool_call>",
    "<function=write_file>",
    "[TOOL_CALLS]",
    "<!--",
    "-->",
  ],
  ...[
    '{"name": "write_file", "arguments": {}}',
    "```",
    "`",
    "\n",
    " ",
    "# ",
    "Nothing new",
    "/approve ",
    "yes",
    "ab12",
    "同意",
  ],
];

const SENTENCE_ANSWER = {
  name: "Issues",
  type: "agent",
  prompt: "List them.",
  schedule: { kind: "cron", cron: "0 17 * * 5", end: { until: "2030-12-31" } },
  timezone: "Europe/Berlin",
  sendTo: [{ name: "#ops", service: "slack" }],
  unclear: [{ about: "time", words: "morning" }],
};

/** Written out here, apart from the product's own encoder. */
function frameOf(headers: Record<string, unknown>, payload: Buffer): Buffer {
  const field = (tag: number, bytes: Buffer) =>
    Buffer.from([tag, 0x80 | (bytes.length % 128), bytes.length >> 7, ...bytes]);
  const text = (tag: number, value: unknown) => field(tag, Buffer.from(String(value)));
  const pairs = Object.entries(headers).map(([key, value]) =>
    field(42, Buffer.concat([text(10, key), text(18, value)])),
  );
  return Buffer.concat([Buffer.from([8, 1, 16, 2, 24, 3, 32, 1]), ...pairs, field(66, payload)]);
}

function piecesOf(text: string, sum: number): Buffer[] {
  const bytes = Buffer.from(text);
  const cut = (seq: number) => Math.floor((seq * bytes.length) / sum);
  return Array.from({ length: sum }, (_, seq) =>
    frameOf({ type: "event", message_id: "whole", sum, seq }, bytes.subarray(cut(seq), cut(seq + 1))),
  );
}

const count = fc.constantFrom(0, 1, 2, -1, "x", "", 1e9);
const strayFrames = mutatedBytes(
  fc
    .record({ type: fc.constant("event"), message_id: fc.constant("stray"), sum: count, seq: count })
    .map((headers) => frameOf(headers, Buffer.from("{}"))),
);

export const MESSAGE_TARGETS = {
  split: target(
    fc.tuple(markdown, fc.integer({ min: 300, max: 4000 }), fc.boolean()),
    ([markdown, bytes, verbatim]) => {
      const split = (limit: number) =>
        splitMessage({ title: "News", markdown, verbatim }, { render: inMarkdown, fits: withinBytes(limit) });
      const parts = split(bytes);
      for (const part of parts) assert(Buffer.byteLength(part) <= bytes && part.isWellFormed(), "A part doesn't fit");
      assertHolds(marksIn(parts.join("")), marksIn(split(Infinity).join("")));
    },
    true,
  ),

  channels: target(
    fc.tuple(fc.constantFrom(...ADAPTERS.map(({ kind }) => kind)), mutated(fc.constant("News"), MARKUP, 200), markdown),
    ([kind, title, markdown]) => {
      const parts = ADAPTERS.find((one) => one.kind === kind).split({
        type: "result",
        title: title.toWellFormed(),
        markdown,
      });
      assert(parts.length > 0 && parts.every((part) => part.isWellFormed()));
    },
    true,
  ),

  arguments: target(calls, async (written) => {
    const call = await readCall({ id: "1", ...written }, TOOLS);
    // What an approver has seen must be what is called.
    assert.deepEqual(await readCall(call, TOOLS), call);
    const tool = TOOLS.find(({ name }) => name === call.name);
    const checked = tool && (await checkInput(tool, call));
    assert(!checked || "input" in checked || checked.isError);
    assert.deepEqual(Object.keys(Object.prototype), []);
  }),

  json: target(fc.tuple(fc.json(), mutated(fc.json(), JSON_WORDS)), ([valid, spoilt]) => {
    assert.deepEqual(parseLooseJson(`\`\`\`json\n[${valid},]\n\`\`\``), { value: [JSON.parse(valid)] });
    parseLooseJson(spoilt);
  }),

  answers: target(mutated(soupOf(ANSWER_WORDS), ANSWER_WORDS), (text) => {
    for (const kept of [withoutReasoning(text), withoutReasoningSoFar(text)]) assert(kept.length <= text.length);
    for (const index of [findCallMarkup(text, ["write_file"]), endOfUnopenedBlock(text)]) assert(index <= text.length);
    saysNoNews(text);
    isBlankChecklist(text);
    requestCommandIn(text);
    intentOfReply(text, false);
  }),

  sentence: target(
    fc.oneof(mutatedJson(SENTENCE_ANSWER), mutated(mutatedJson(SENTENCE_ANSWER), JSON_WORDS)),
    async (text) => {
      const read = await unlessRefused(() => readAnswer(text, "Asia/Shanghai"));
      assert(!read || read.schedule || read.doubts.length > 0, "A schedule was dropped in silence");
    },
  ),

  feishu: target(
    fc.tuple(
      fc.string({ unit: "grapheme" }),
      fc.integer({ min: 1, max: 5 }),
      fc.nat(4),
      fc.array(strayFrames, { maxLength: 3 }),
    ),
    ([text, sum, first, strays]) => {
      const join = createJoiner();
      for (const bytes of strays) {
        try {
          const frame = decodeFrame(bytes);
          join(frame);
          assert.equal(headerOf(decodeFrame(acknowledgement(frame)), "seq"), headerOf(frame, "seq"));
        } catch (error) {
          assert.match(String(error), /The service sent/);
        }
      }
      const pieces = piecesOf(text, sum);
      const joined = [...pieces.slice(first), ...pieces.slice(0, first)].map((bytes) => join(decodeFrame(bytes)));
      assert.deepEqual(joined, [...Array(sum - 1).fill(null), text]);
    },
  ),
};
