import type { ModelMessage } from "ai";
import { z } from "zod";
import { type Actor, authorize } from "@/access/actor";
import type { ModelConfig } from "@/agent/model";
import { assistantMessage, toolMessage } from "@/agent/model-messages";
import { askModel } from "@/agent/thread/ask";
import type { Reply } from "@/agent/thread/protocol";
import { type Messages, translate } from "@/i18n/messages";
import { AppError } from "@/lib/errors";
import type { TestResult } from "@/lib/schemas";
import { db } from "@/server/database/client";
import type { TestModel } from "../schema";
import { toModelConfig } from "./agent-models";
import { instanceModel } from "./instance-model";
import { loadModel, modelFields } from "./models";

const TIMEOUT_SECONDS = 45;
const TOOL = { name: "get_test_word", description: "Gives the word for this test.", input: z.object({}) };
const QUESTION: ModelMessage = { role: "user", content: `Call ${TOOL.name}, then reply with the word that it gives.` };

/** Asks for a tool call and a second turn, and says in the actor's language how it went. Nothing is saved. */
export async function testModel(actor: Actor, { id, ...connection }: TestModel): Promise<TestResult> {
  const stored = id === undefined ? undefined : await loadModel(db(), actor, id);
  authorize(actor, "agents:manage");
  return tryModel(actor, toModelConfig(modelFields(actor, connection, stored), id ?? null));
}

export async function testInstanceModel(actor: Actor): Promise<TestResult> {
  authorize(actor, "agents:manage");
  const model = instanceModel();
  if (!model) throw new AppError("not_found", "agents.errors.modelNotFound");
  return tryModel(actor, model);
}

async function tryModel(actor: Actor, model: ModelConfig): Promise<TestResult> {
  const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
  const startedAt = performance.now();
  const [verdict, detail = ""] = await converse((messages) =>
    askModel({ model, system: "This is a test of the connection.", messages, tools: [TOOL], signal, onText() {} }),
  );
  const seconds = signal.aborted ? TIMEOUT_SECONDS : (performance.now() - startedAt) / 1000;
  const said = signal.aborted ? "timedOut" : verdict;
  const message = translate(actor.locale, `agents.test.${said}`, { seconds, detail });
  return said === "noToolCall" ? { ok: true, warning: true, message } : { ok: said === "ok", message };
}

type Finding = [verdict: keyof Messages["agents"]["test"], detail?: string];

/** Many faults show only in the turn after a tool call, when the provider is given its own turn back. */
async function converse(ask: (messages: ModelMessage[]) => Promise<Reply>): Promise<Finding> {
  const first = await ask([QUESTION]);
  if (!("turn" in first) || first.turn.ending.kind !== "calls") return flawIn(first) ?? ["noToolCall"];
  const { turn } = first;
  const results = turn.toolCalls.map((call) => toolMessage(call, { text: "OK", isError: false }));
  return flawIn(await ask([QUESTION, assistantMessage(turn), ...results])) ?? ["ok"];
}

function flawIn(reply: Reply): Finding | undefined {
  if ("fault" in reply) {
    const { fault } = reply;
    if (!fault.passing) return [fault.cause, fault.detail];
    return [fault.rateLimited ? "rateLimited" : "unavailable", fault.detail];
  }
  const { ending } = reply.turn;
  if (ending.kind === "broken") return ["unavailable", ending.detail];
  if (ending.kind === "length" || ending.kind === "content-filter") return ["cutShort"];
  return ending.kind === "empty" || ending.kind === "markup" ? [ending.kind] : undefined;
}
