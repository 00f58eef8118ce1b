export type Cell = string | number | boolean | null;

/** A sheet or a CSV file as it stands, with its empty rows. Text is trimmed, and an empty cell is null. */
export type Grid = { name: string; cells: Cell[][]; notes: string[]; separator?: string };

export const MAX_CELLS = 5_000_000;

export const filledIn = (row: Cell[]): Cell[] => row.filter((cell) => cell !== null);

export const isFilled = (row: Cell[]): boolean => row.some((cell) => cell !== null);

const QUOTED_CHARS = 200;

/** For a message. */
export function quote(value: Cell | Cell[] | undefined): string {
  const text = JSON.stringify(value);
  return text.length > QUOTED_CHARS ? `${text.slice(0, QUOTED_CHARS).toWellFormed()}…` : text;
}
