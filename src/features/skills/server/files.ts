import type { SkillFile } from "../folder";

/** A Buffer that crosses between threads arrives as bare bytes. */
export function withBuffers(files: SkillFile[]): SkillFile[] {
  return files.map(({ path, content }) => ({
    path,
    content: Buffer.from(content.buffer, content.byteOffset, content.length),
  }));
}
