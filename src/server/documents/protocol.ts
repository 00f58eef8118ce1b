export const MAX_MEMORY_MB = 1024;

/** `name` tells a CSV file from other text. `part` counts from 1. */
export type ReadRequest = { bytes: Uint8Array; name: string; part?: number; wantsText?: boolean };

export type Reading = {
  /** All of it, if that was asked for. */
  text: string;
  parts: number;
  /** The one that was asked for, or the first. Missing past the last. */
  part?: { text: string; isCutInside: boolean };
  /** A JSON outline, a table's columns and first rows, or a text's headings. Empty if a part was asked for. */
  shape: string;
  /** It is JSON or a table, and so better worked on than read. */
  isData: boolean;
};

/** Why it can't be read, in words for a model. */
export type Unreadable = { problem: string };
