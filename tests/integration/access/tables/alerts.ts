import { given, none, type Row, TEAM, WRITERS } from "../row";

const withNoChannel = Object.fromEntries([...WRITERS, "outsider"].map((name) => [name, 409]));

// biome-ignore format: a row to a line
export const rows: Row[] = [
  { trpc: "alerts.settings", rest: "GET /alerts/settings", input: none, may: TEAM },
  { trpc: "alerts.setSettings", rest: "PATCH /alerts/settings", input: given({ alertsTo: null }), may: WRITERS },
  { trpc: "alerts.test", input: none, may: [], except: Object.fromEntries(WRITERS.map((name) => [name, 409])) },
  { rest: "POST /alerts/test", input: none, may: [], except: withNoChannel },
];
