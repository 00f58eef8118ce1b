import { given, type Row, TEAM, today } from "../row";

// biome-ignore format: a row to a line
export const rows: Row[] = [
  { trpc: "calendar.range", input: given({ view: "month", date: today }), may: TEAM },
  { trpc: "calendar.day", input: given({ view: "day", date: today }), may: TEAM },
  { trpc: "calendar.feed", may: TEAM },
  { trpc: "calendar.createFeed", may: TEAM },
  { trpc: "calendar.revokeFeed", may: TEAM },
];
