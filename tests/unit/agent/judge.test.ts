import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { draftOf, type Finish, judgeTurn } from "@/agent/judge";
import { saysNoNews } from "@/agent/no-news";

const TOOLS = ["web_fetch", "write_notes"];
const STOP: Finish = { unified: "stop", raw: "stop" };
const judged = (text: string, finish = STOP, hasCalls = false) =>
  judgeTurn({ text, hasCalls, isCommentary: false, finish }, TOOLS);
const ARGS = '{"url": "https://example.com"}';
const CALL = `{"name": "web_fetch", "arguments": ${ARGS}}`;

describe("a finish reason", () => {
  it.each<[Finish["unified"], string | undefined, string]>([
    ["stop", "stop", "answer"],
    ["stop", "end_turn", "answer"],
    ["stop", "STOP", "answer"],
    ["stop", undefined, "answer"],
    ["other", "eos", "answer"],
    ["other", "abort", "broken"],
    ["error", "insufficient_system_resource", "broken"],
    ["other", "network_error", "broken"],
    ["other", "OTHER", "broken"],
    ["error", "MALFORMED_FUNCTION_CALL", "broken"],
    ["stop", "pause_turn", "broken"],
    ["other", "never_heard_of", "broken"],
    ["other", "", "broken"],
    ["other", undefined, "broken"],
    ["tool-calls", "tool_calls", "broken"],
    ["other", "sensitive", "content-filter"],
    ["content-filter", "stop", "content-filter"],
    ["other", "model_context_window_exceeded", "length"],
    ["other", "model_length", "length"],
    ["other", "max_tokens", "length"],
  ])("%s (%s) makes text %s", (unified, raw, kind) => {
    expect(judged("Rain from", { unified, raw }).ending.kind).toBe(kind);
  });

  it("counts for calls too, and from behind a router", () => {
    expect(judged("", STOP, true).ending.kind).toBe("calls");
    expect(judged("", { unified: "other", raw: "abort" }, true).ending.kind).toBe("broken");
    expect(judged("Rain", { ...STOP, upstream: "abort" }).ending.kind).toBe("broken");
    expect(judged("Rain", { ...STOP, upstream: "its_own_word" }).ending.kind).toBe("answer");
  });
});

const MARKUP = {
  Hermes: `<tool_call>\n${CALL}\n</tool_call>`,
  "Hermes, on one line": `<tool_call>${CALL}</tool_call>`,
  "Hermes, unclosed": '<tool_call>{"name": "web_fetch", "argu',
  "Hermes, for a tool that isn't there": '<tool_call>{"name": "google", "arguments": {}}</tool_call>',
  Qwen: "<tool_call>\n<function=web_fetch>\n<parameter=url>\nhttps://example.com\n</parameter>\n</function>\n</tool_call>",
  "Qwen, with no outer tag": "<function=web_fetch>\n<parameter=url>x</parameter>\n</function>",
  GLM: "<tool_call>web_fetch\n<arg_key>url</arg_key>\n<arg_value>x</arg_value>\n</tool_call>",
  "GLM, with no arguments": "<tool_call>list_tasks</tool_call>",
  DeepSeek: `<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>web_fetch<｜tool▁sep｜>${ARGS}<｜tool▁call▁end｜><｜tool▁calls▁end｜>`,
  "DeepSeek's DSML":
    '<｜DSML｜function_calls>\n<｜DSML｜invoke name="web_fetch">\n</｜DSML｜invoke>\n</｜DSML｜function_calls>',
  Kimi: `<|tool_calls_section_begin|><|tool_call_begin|>functions.web_fetch:0<|tool_call_argument_begin|>${ARGS}<|tool_call_end|>`,
  "Kimi, bare": `functions.web_fetch:0${ARGS}`,
  MiniMax:
    '<minimax:tool_call>\n<invoke name="web_fetch">\n<parameter name="url">x</parameter>\n</invoke>\n</minimax:tool_call>',
  Mistral: `[TOOL_CALLS][${CALL}]`,
  "Mistral, newer": `[TOOL_CALLS]web_fetch[ARGS]${ARGS}`,
  Llama: `<|python_tag|>{"name": "web_fetch", "parameters": ${ARGS}}`,
  "Llama's function tag": `<function=web_fetch>${ARGS}</function>`,
  "Llama's Python": '[web_fetch(url="https://example.com")]',
  harmony: `<|channel|>commentary to=functions.web_fetch <|constrain|>json<|message|>${ARGS}<|call|>`,
  Anthropic:
    '<function_calls>\n<invoke name="web_fetch">\n<parameter name="url">x</parameter>\n</invoke>\n</function_calls>',
  Gemma: '<|tool_call>call:web_fetch{url:<|"|>x<|"|>}<tool_call|>',
  Gemini: '```tool_code\nprint(default_api.web_fetch(url="x"))\n```',
  "bare JSON": CALL,
  "bare JSON, with the name last": `{"arguments": ${ARGS}, "name": "web_fetch"}`,
  "JSON in the tag of the tools' list": `<tools>${CALL}</tools>`,
  "harmony, to a built-in tool": '<|channel|>commentary to=browser.open <|message|>{"id": 1}<|call|>',
  "OpenAI's own JSON": `{"tool_calls": [{"id": "c1", "type": "function", "function": ${CALL}}]}`,
  "the tool as a tag": "<web_fetch>\n<url>x</url>\n</web_fetch>",
  "a tag with the name alone": "<tool_call>web_fetch url=x</tool_call>",
  "a tag with attributes": '<tool_call name="web_fetch" url="x"/>',
  "JSON, loosely named": `{"tool_name" : "WebFetch", "tool_input": ${ARGS}}`,
  "the name before the JSON": `web_fetch ${ARGS}`,
  "a transcript's": `[Tool Call: web_fetch (ID: 1)]\nArguments: ${ARGS}`,
  ReAct: "Action: web_fetch\nAction Input: https://example.com",
};

describe("a call written as text", () => {
  it.each(Object.entries(MARKUP))("is no answer: %s", (_name, markup) => {
    expect(judged(markup)).toEqual({ text: "", ending: { kind: "markup", markup } });
    expect(judged(`Let me look.\n\n${markup}`)).toEqual({ text: "Let me look.", ending: { kind: "markup", markup } });
    expect(draftOf(`Let me look.\n${markup}`, TOOLS).trim()).toBe("Let me look.");
  });

  it.each([
    `Let me check: <tool_call>${CALL}</tool_call> I will report back.`,
    'Let me check <tool_call>{"name": "web_fetch", "argu',
    `I will look <tool_call>${CALL}</tool_call>`,
    `<tool_call>${CALL}</tool_call>\nThe page says that it will rain.`,
    `\`\`\`json\n${CALL}\n\`\`\``,
    `<think>Fetch it.</think><tool_call>${CALL}</tool_call>`,
    `好的，我来查一下<tool_call>${CALL}</tool_call>请稍等`,
    `I'll fetch the page now:\n\`\`\`json\n${CALL}\n\`\`\``,
    `Let me fetch it.\n\n    <tool_call>${CALL}</tool_call>`,
    `\`<tool_call>${CALL}</tool_call>\``,
    `Let me look. ${CALL}`,
    `${CALL}\nI will report back.`,
    "<tool_call></tool_call>",
  ])("is no answer in %j", (text) => {
    expect(judged(text).ending.kind).toBe("markup");
  });

  it.each(Object.entries(MARKUP).filter(([name]) => name !== "Gemini"))(
    "is an answer when it is shown as code: %s",
    (_name, markup) => {
      for (const text of [
        `It looks like this:\n\n\`\`\`\n${markup}\n\`\`\``,
        `Write \`${markup.replaceAll("\n", "")}\`.`,
      ])
        expect(judged(text)).toEqual({ text, ending: { kind: "answer" } });
    },
  );

  it.each([
    "Qwen wraps a call in <tool_call> and </tool_call>",
    "<tool_call> is the tag that Hermes uses.",
    `Qwen writes <tool_call>${CALL}</tool_call> when it calls a tool.`,
    "Release 2.1 fixes the parsing of [TOOL_CALLS] and <|python_tag|>.",
    `The log says:\n\n> <tool_call>${CALL}</tool_call>`,
    '{"name": "Widget", "parameters": {"size": 3}}',
    '```json\n{"name": "get_weather", "arguments": {}}\n```',
    "web_fetch(url=…) failed twice, so the figures are from yesterday.",
    `The model wrote "<tool_call>${CALL}</tool_call>" (a bug)`,
    "Hermes uses <tool_call>{…}</tool_call>, as in [its docs](https://example.com)",
    'web_fetch(url="x") failed twice (see the log)',
    "Changes:\n- Add a cache\n- Fix the streaming of <tool_call>",
    "Changes:\n- Add a cache\n- Support [TOOL_CALLS]",
    "Qwen writes <tool_call>{...}</tool_call> for calls.\n\nSource: <https://example.com>",
    'Hermes uses the format <tool_call>{"name": "get_weather", "arguments": {}}</tool_call>',
    `Let me show you one:\n\`\`\`json\n${CALL}\n\`\`\``,
    '[{"name": "web_fetch"}, {"name": "write_notes"}]',
    "<ul>\n<li>Rain</li>\n</ul>",
  ])("is not seen in %j", (text) => {
    expect(judged(text)).toEqual({ text, ending: { kind: "answer" } });
  });
});

describe("reasoning", () => {
  const REASONED = [
    "<think>Be brief.</think>Rain from noon.",
    "\n<thinking>\nBe brief.\n</thinking>\n\nRain from noon.",
    "<THINK>Be brief.</THINK> Rain from noon.",
    "<thought>Be brief.</thought><reasoning>Be brief.</reasoning>Rain from noon.",
    "<seed:think>Be brief.</seed:think>Rain from noon.",
    "<think>Be brief.</think></think>Rain from noon.<|im_end|>",
    "<think>Be brief.</think>\n<answer>Rain from noon.</answer>",
    "[THINK]Be brief.[/THINK]Rain from noon.",
    "◁think▷Be brief.◁/think▷Rain from noon.",
    "<|channel>thought\nBe brief.<channel|>Rain from noon.",
    "<|channel|>analysis<|message|>Be brief.<|end|><|start|>assistant<|channel|>final<|message|>Rain from noon.<|return|>",
    "<think>Be brief, and end with `</think>` soon.</think>Rain from noon.",
    "Rain from noon.\n<think>Be brief.</think>",
  ];

  const UNOPENED = [
    "Be brief.\n</think>\n\n",
    "Be brief\n</think>\n\n",
    "Be brief.</think>",
    "Be brief. </think> ",
    'Say "rain"</think>',
    "简短。</think>\n",
    "<think>End with </think> soon.</think>",
  ];

  it.each([...REASONED, ...UNOPENED.map((thought) => `${thought}Rain from noon.`)])("is left out of %j", (text) => {
    expect(judged(text)).toEqual({ text: "Rain from noon.", ending: { kind: "answer" } });
  });

  it.each(REASONED)("is in no draft of %j", (text) => {
    for (let end = 0; end <= text.length; end += 1) expect(draftOf(text.slice(0, end), TOOLS)).not.toContain("Be");
  });

  it("may begin with a word that could follow a mention", () => {
    expect(judged("<think>和用户确认</think>有雨。").text).toBe("有雨。");
  });

  it("leaves no answer when it never ends", () => {
    expect(judged("<think>Be brief, and")).toEqual({ text: "", ending: { kind: "empty" } });
  });

  it.each([
    "Qwen ends its reasoning with </think>\nand then answers.",
    "模型用这个标签结束思考</think>\n然后回答。",
    "It closes with:\n</think>\nThen it answers.",
    "Use the <think> tag, and close it with </think>\nwhen done.",
    "<think> and </think> are DeepSeek's tags.",
    "Look for `</think>`\nin the log.",
    "For example:\n\n```\n<think>\nHmm.\n</think>\nHello\n```\n\nThat is all.",
    "It wraps reasoning in <think>…</think> tags.",
    "It strips closing tags, e.g. </think>\nThat is all.",
    "The model ends like so. </think>\nThen it answers.",
    "The closing tags are:\n1. </think>\n2. </answer>",
    "1. <think>\n2. </think>\n3. <answer>",
    "Notes:\n- Fixed the parsing of\n</think>\n- Faster start",
    "It drops all before\n\n</think>\n\nand keeps the rest.",
    "The output ends with...</think>\nA fix is in 2.1.",
    'The output ended with "Done.</think>"\nThis is fixed.',
    "修复了R1</think>\n的问题",
    "One rule. <think> must come first, and </think> last.",
    "<think> wraps a model's reasoning.",
    "<reasoning>The price fell</reasoning>\n<verdict>buy</verdict>",
    "<result>\n<reasoning>Cheap</reasoning>\n</result>",
  ])("is not seen in %j", (text) => {
    expect(judged(text).text).toBe(text);
  });
});

describe("a word for no news", () => {
  const WORDS = ["HEARTBEAT_OK", "heartbeat_ok", "NO_REPLY", "[SILENT]", "nothing_to_report", "Nothing to report"];
  const DRESSED = ["%", " %\n", "**%**", "`%`", '"%"', "%.", "%。", "✅ %", "```\n%\n```", "> _%_!"];
  const all = WORDS.flatMap((word) => DRESSED.map((form) => form.replace("%", word)));

  it("is known however it is dressed", () => {
    const others = [
      "nothing_to_report()",
      "HEARTBEAT\\_OK",
      "<NO_REPLY/>",
      "【SILENT】",
      "NO REPLY",
      "functions.nothing_to_report()",
      "<b>NO_REPLY</b>",
      "HEARTBEAT_OK\n\nHEARTBEAT_OK",
    ];
    expect([...all, ...others].filter((text) => !saysNoNews(text))).toEqual([]);
  });

  it("never swallows news", () => {
    const beside = all.flatMap((text) => [`${text}\nDisk is 99% full`, `磁盘已满 ${text}`, `${text} 3`]);
    const others = [
      "No reply.",
      "Silent",
      "OK",
      "NOT HEARTBEAT_OK",
      "❌ HEARTBEAT_OK",
      "HEARTBEAT_OK?",
      "",
      `x${"```\n".repeat(48)}x`,
    ];
    expect([...beside, ...others].filter(saysNoNews)).toEqual([]);
  });
});

it("leaves any text with no tag in it whole", () => {
  const piece = fc.constantFrom(
    "think",
    "tool_call",
    "雨",
    " ",
    "\n",
    "`",
    "```",
    "{",
    "}",
    "[",
    "]",
    ">",
    ".",
    "a",
    '"',
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 40 }), (pieces) => {
      const text = `A ${pieces.join("")} z`;
      expect(judged(text)).toEqual({ text, ending: { kind: "answer" } });
    }),
    { seed: 1 },
  );
});

it.each([
  "<think>",
  "<think></think>",
  "a </think>",
  "<tool_call> ",
  "`",
  "~",
  "``a",
  "```\n",
  "```a`",
  " ",
  "\n",
  "[",
  "<",
  "\n{",
  "a",
])("judges a very long turn of nothing but %j", (piece) => {
  const text = piece.repeat(200_000 / piece.length);
  expect(judged(text).text.length).toBeLessThanOrEqual(text.length);
  expect(draftOf(text, TOOLS).length).toBeLessThanOrEqual(text.length);
});
