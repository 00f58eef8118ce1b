import { given, none, type Row, TEAM, WRITERS } from "../row";

const notSet = (names: string[]) => Object.fromEntries(names.map((name) => [name, 409]));

// biome-ignore format: a row to a line
export const rows: Row[] = [
  { trpc: "home.overview", rest: "GET /overview", input: none, may: TEAM },
  { trpc: "home.spend", input: none, may: TEAM },
  { trpc: "home.summary", rest: "GET /overview/summary", input: none, may: TEAM },
  { trpc: "home.setSummary", rest: "PATCH /overview/summary", input: given({ summary: null }), may: WRITERS },
  { trpc: "home.sendSummary", input: none, may: [], except: notSet(WRITERS) },
  { rest: "POST /overview/summary/send", input: none, may: [], except: notSet([...WRITERS, "outsider"]) },
];
