import type { Locale } from "@/i18n/locales";
import { answering } from "@/server/thread-calls";
import type { SkillFile } from "../folder";
import { withBuffers } from "./files";
import { type ReadSkill, readSkill } from "./read-skill";

const functions = {
  readSkill: (files: SkillFile[], locale: Locale): ReadSkill => readSkill(withBuffers(files), locale),
};
export type SkillFunctions = typeof functions;

export default answering(functions);
