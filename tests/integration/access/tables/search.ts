import { given, type Row, TEAM } from "../row";

export const rows: Row[] = [{ trpc: "search.find", input: given({ search: "e" }), may: TEAM }];
