import { z } from "zod";
import type { ToolResult } from "./tool";

// What a tool needs in order to have its result saved. The sandbox does the saving.

/** The most that one call gives a model to read. */
export const MAX_RESULT_CHARS = 20_000;

export const SAVE_TO_DESCRIPTION = "A sandbox path to save the result to, instead of reading it";
export const saveToSchema = z.string().optional().describe(SAVE_TO_DESCRIPTION);

/** `outline` is given by a tool that has already read these bytes, so that they aren't read again. */
export type Content = { body: string | Uint8Array; extension: string; outline?: { shape: string; parts: number } };

export type SavableResult = ToolResult & {
  /** Said before `text`, and also when that is saved instead: a status, say. */
  head?: string;
  /** What is to be saved in place of `text`, a file for each. The first gets `save_to`. */
  contents?: Content[];
};

/** Whether a result with this text goes to a file. */
export function goesToFile(text: string, { save_to }: { save_to?: unknown }): boolean {
  return Boolean(save_to) || text.length > MAX_RESULT_CHARS;
}
