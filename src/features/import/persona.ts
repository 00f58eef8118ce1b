import { PERSONA, type SourceFile } from "./files";
import type { Note } from "./notes";

const FRONT_MATTER = /^---\n.*?\n---(\n|$)/s;
/** They are about QwenPaw's own heartbeat and memory. */
const OWN_SECTIONS = /<!-- (heartbeat|memory):start -->(?:(?!<!-- \1:start).)*?<!-- \1:end -->/gs;

/** An agent's instructions, put together as QwenPaw does its system prompt. `chosen` is its `system_prompt_files`. */
export function personaOf(files: Map<string, SourceFile>, chosen: unknown): { text: string; leftBehind: Note[] } {
  const names = Array.isArray(chosen) ? [...new Set(chosen.filter((name) => typeof name === "string"))] : [...PERSONA];
  const isRead = (name: string): boolean => PERSONA.some((known) => known === name);
  const sections = names.filter(isRead).flatMap((name) => {
    const saved = (files.get(name)?.text ?? "").replace(/\r\n?/g, "\n").trim();
    const text = saved.replace(FRONT_MATTER, "").replace(OWN_SECTIONS, "").trim();
    return text ? `# ${name}\n\n${text}` : [];
  });
  const unread = names.filter((name) => !isRead(name) || (files.has(name) && files.get(name)?.text === undefined));
  return {
    text: sections.join("\n\n"),
    leftBehind: unread.length > 0 ? [{ key: "persona", values: { names: unread.join(", ") } }] : [],
  };
}
