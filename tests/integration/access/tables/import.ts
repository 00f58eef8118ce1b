import { job, jobsFile } from "../../../support/qwenpaw";
import { AUTHOR, given, id, none, type Row, TEAM, WRITERS } from "../row";

const files = [{ path: "jobs.json", text: jobsFile(job("1")) }];

// biome-ignore format: a row to a line
export const rows: Row[] = [
  { trpc: "import.qwenpaw", rest: "POST /import/qwenpaw", input: given({ files }), may: WRITERS },
  { rest: "GET /qwenpaw/jobs", input: none, may: TEAM },
  { rest: "POST /qwenpaw/jobs", input: given({ job: job("1") }), may: WRITERS },
  { rest: "GET /qwenpaw/jobs/{id}", input: id("task"), may: TEAM },
  { rest: "PATCH /qwenpaw/jobs/{id}", input: id("task", { job: { dispatch: { target: { session_id: "other" } } } }), may: AUTHOR },
  { rest: "GET /qwenpaw/jobs/{id}/next", input: id("task"), may: TEAM },
];
