import type { Locale } from "@/i18n/locales";
import { threadCalls } from "@/server/thread-pool";
import type { SkillFile } from "../folder";
import { withBuffers } from "./files";
import { type ReadSkill, readSkill } from "./read-skill";
import type { SkillFunctions } from "./thread";

const MOST_BYTES_INLINE = 5000;

const inThread = threadCalls<SkillFunctions>("dist/skill-thread.mjs");

/** Long front matter, or hundreds of scripts to look through, would hold up fires. */
export async function readSkillAside(files: SkillFile[], locale: Locale): Promise<ReadSkill> {
  const bytes = files.reduce((sum, { content }) => sum + content.length, 0);
  if (bytes <= MOST_BYTES_INLINE) return readSkill(files, locale);
  const skill = await inThread("readSkill", files, locale);
  return { ...skill, files: withBuffers(skill.files) };
}
