import { ADMINS, given, none, type Row, TEAM } from "../row";

// biome-ignore format: a row to a line
export const rows: Row[] = [
  { trpc: "usage.report", rest: "GET /usage", input: none, may: TEAM },
  { trpc: "usage.budget", rest: "GET /usage/budget", may: TEAM },
  { trpc: "team.setBudget", rest: "PATCH /usage/budget", input: given({ budget: { period: "day", tokens: 1e9 } }), may: ADMINS },
];
