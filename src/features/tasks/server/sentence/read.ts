import { authorize } from "@/access/actor";
import type { Caller } from "@/access/caller";
import { askOnce } from "@/features/usage/server/ask-once";
import { AppError } from "@/lib/errors";
import { requireZone } from "@/lib/time/zone-names";
import type { Reading, Sentence } from "../../sentence-schema";
import { readAnswer } from "./answer";
import { findPlaces } from "./places";
import { INSTRUCTIONS, questionFor } from "./prompt";

/** The settings that a sentence gives a new task, for its writer to check. Nothing is saved. */
export async function readSentence(caller: Caller, { sentence, timezone, agentId }: Sentence): Promise<Reading> {
  authorize(caller, "task:create");
  const zone = requireZone(timezone ?? caller.timezone);
  const question = questionFor(sentence, caller.clock(), zone);
  const reply = await askOnce(caller, { agentId, system: INSTRUCTIONS, prompt: question });
  const { answer, schedule, doubts } = readAnswer(reply, zone);

  const { name, prompt, type, quiet } = answer;
  const { deliverTo, unplaced: strays } = await findPlaces(caller, answer.sendTo);
  if (!prompt && !schedule && answer.sendTo.length === 0) throw new AppError("invalid", "tasks.sentence.noTask");
  return {
    settings: {
      ...(name && { name }),
      ...(prompt && { prompt, type: type ?? "agent" }),
      ...(quiet && type !== "text" && { quiet }),
      ...(schedule && { schedule }),
      ...(deliverTo.length > 0 && { deliverTo }),
    },
    unplaced: [...doubts, ...strays],
  };
}
