import { isCancel } from "@clack/prompts";
import { CliError } from "./errors";

/** The answer to a prompt. Ctrl-C ends the command. */
export async function answerTo<Answer>(prompt: Promise<Answer>): Promise<Exclude<Answer, symbol>> {
  const answer = await prompt;
  if (isCancel(answer)) throw new CliError("Cancelled. Nothing was saved.");
  return answer as Exclude<Answer, symbol>;
}
