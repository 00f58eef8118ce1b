import { given, type Row, TEAM } from "../row";

export const rows: Row[] = [{ trpc: "palette.find", input: given({ search: "e" }), may: TEAM }];
