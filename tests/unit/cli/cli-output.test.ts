import { expect, it } from "vitest";
import { serverUrl } from "@/cli/connection";
import { judgeChannel, judgeClocks } from "@/cli/doctor/findings";
import { parseHours } from "@/cli/hours";
import { formatTable } from "@/cli/output";

it("lines a table up by width on screen, with each cell on one line and no control codes", async () => {
  const rows = [
    { name: "库存检查", n: 1 },
    { name: "a\nb\u001b[2J", n: null },
    { name: "x".repeat(100), n: 3 },
  ];
  expect((await formatTable(rows, { NAME: ({ name }) => name, N: ({ n }) => n })).split("\n")).toEqual([
    `NAME${" ".repeat(46)}N`,
    `库存检查${" ".repeat(42)}1`,
    `a b [2J${" ".repeat(43)}-`,
    `${"x".repeat(47)}…  3`,
  ]);
});

it.for([
  ["localhost:3000", "http://localhost:3000"],
  ["Carillon.Example.com/", "https://carillon.example.com"],
  ["http://127.0.0.1:8088/api/v1/", "http://127.0.0.1:8088"],
  ["https://example.com/w/team/tasks", "https://example.com"],
])("takes %s as a server's address", ([typed, origin]) => {
  expect(serverUrl(typed)).toBe(origin);
});

it.for(["08:00-22:00", "08:00 – 22:00", "08：00～22：00", "08:00 to 22:00"])("reads the hours %s", (typed) => {
  expect(parseHours(typed)).toEqual({ start: "08:00", end: "22:00" });
});

it("tells a clock that is off from a slow answer", () => {
  const at = (now: number, clockAheadMs = 0) => ({
    now: new Date(now).toISOString(),
    database: { clockAheadMs },
    clock: { behindSeconds: 0 },
  });
  expect(judgeClocks(at(9000), 0, 10_000).status).toBe("ok");
  expect(judgeClocks(at(70_000), 0, 10_000).message).toContain("The server's clock is 60 s ahead of this machine's");
  expect(judgeClocks(at(0, -5000), 0, 0).message).toContain("The database's clock is 5 s behind the server's");
});

it("reports a bot that can't connect, and a channel whose settings won't open", () => {
  expect(judgeChannel({ name: "Bot", connection: { state: "failed", error: "Wrong token." } })).toMatchObject({
    status: "failed",
    message: "Bot: Wrong token.",
  });
  expect(judgeChannel({ name: "Ops", setup: { settings: {}, secrets: [] } }).message).toContain("can't be decrypted");
});
