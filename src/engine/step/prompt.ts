import type { PromptParts, StepContext } from "@/agent/extension";
import { inZone } from "@/agent/time";

/** `pinned` is sent just before the request, as the user's words. */
type Prompt = { systemAt(now: Date): string; pinned: string[] };

/** Puts the agent's instructions together with what each extension has to say. */
export async function loadPrompt(context: StepContext, missingTools: string[]): Promise<Prompt> {
  const { owner, agent, extensions } = context;
  const parts = await Promise.all(extensions.map((extension) => extension.prompt?.(context)));
  const section = (name: keyof PromptParts): string[] =>
    parts.flatMap((some) => some?.[name] ?? []).filter((text): text is string => Boolean(text));
  const zone = owner.timezone;
  return {
    systemAt: (now) =>
      [
        agent.instructions,
        `It is now ${inZone(now, zone)} in the user's time zone, ${zone}.`,
        ...section("situation"),
        ...section("answer"),
        missingTools.length > 0 &&
          `These tools could not be loaded, so say so if you needed them: ${missingTools.join(", ")}.`,
        ...section("guidance"),
      ]
        .filter(Boolean)
        .join("\n\n"),
    pinned: [...section("memory"), ...section("input")],
  };
}
