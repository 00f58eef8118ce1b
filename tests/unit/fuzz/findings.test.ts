// What `npm run fuzz` has found, each with its right result.
import { unzipSync, zipSync } from "fflate";
import { expect, it } from "vitest";
import { createJoiner, decodeFrame } from "@/adapters/feishu/frames";
import { readDrafts } from "@/cli/task-file/read";
import { readFolder } from "@/features/import/folder";
import { jobSchema } from "@/features/import/job";
import { findEvents } from "@/features/integrations/kinds/calendar/server/ics/events";
import { parseTable } from "@/server/documents/table/table";
import { SHEET, sample } from "../../support/documents";
import { vcalendar, vevent } from "../../support/ics";
import { job } from "../../support/qwenpaw";

it("names a damaged Feishu frame, and takes one with no payload as empty", () => {
  expect(() => decodeFrame(Buffer.from([0, 1]))).toThrow("The service sent a frame that can't be read.");
  expect(createJoiner()(decodeFrame(Buffer.from([8, 1, 16, 2, 24, 3, 32, 1])))).toBe("");
});

it("reads a calendar whose own zone is damaged, and warns of the events in that zone", () => {
  const zone = "BEGIN:VTIMEZONE\nTZID:Own\nBEGIN:STANDARD\nDTSTART:soon\nTZOFFSETTO:+0100\nEND:STANDARD\nEND:VTIMEZONE";
  const inZone = vevent("SUMMARY:B", "DTSTART;TZID=Own:20270302T090000");
  const file = vcalendar("X-WR-TIMEZONE:Own", zone, vevent("SUMMARY:A", "DTSTART:20270301T090000Z"), inZone);
  const window = { from: Date.parse("2027-03-01"), to: Date.parse("2027-04-01") };
  expect(findEvents({ files: [file], window, zone: "UTC", addresses: [] })).toMatchObject({
    events: [{ event: { title: "A" } }, { event: { title: "B" } }],
    warnings: ['"B" may be at another time: zone Own is unknown.'],
  });
});

it("takes an object in an import for neither a switch nor a file's name", () => {
  const odd = { toString: 1 };
  expect(jobSchema.safeParse(job("1", { enabled: odd })).error.issues).toMatchObject([{ path: ["enabled"] }]);
  const text = JSON.stringify({ system_prompt_files: [odd, "SOUL.md"], channels: { slack: { enabled: odd } } });
  const files = [
    { path: "agent.json", text },
    { path: "SOUL.md", text: "Be kind." },
  ];
  expect(readFolder(files).agents).toMatchObject([{ persona: "# SOUL.md\n\nBe kind.", leftBehind: [] }]);
});

it.each([
  ["1", "ZZZZZZ1", "A sheet reaches to ZZZZZZ1"],
  ["1", "梨梨B1", "not written like B2"],
  ["999999999", "A1", "a row past 1048576"],
  ["1", "A999999999", "a row past 1048576"],
])("refuses a tiny workbook with the row %s and the cell %s, which would fill the memory", async (row, cell, cause) => {
  const sheet = `<worksheet><sheetData><row r="${row}"><c r="${cell}"><v>1</v></c></row></sheetData></worksheet>`;
  const workbook = zipSync({ ...unzipSync(sample("sales.xlsx")), [SHEET]: Buffer.from(sheet) });
  await expect(parseTable(workbook)).rejects.toThrow(cause);
});

it("quotes a task file's version, whatever it is", () => {
  expect(() => readDrafts("version: { toString: 1 }\ntasks: []", "a.yaml")).toThrow('is of version {"toString":"1"}');
});
