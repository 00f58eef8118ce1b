// Parsers of the files that people bring.
import assert from "node:assert/strict";
import { stringify } from "csv-stringify/sync";
import fc from "fast-check";
import { zipSync } from "fflate";
import YAML from "yaml";
import { CliError } from "@/cli/errors";
import { entrySchema, readDrafts } from "@/cli/task-file/read";
import { readFolder } from "@/features/import/folder";
import { heartbeatOf, sourceHeartbeatSchema } from "@/features/import/heartbeat";
import { jobSchema } from "@/features/import/job";
import { taskFieldsOf } from "@/features/import/task-fields";
import { timingOf } from "@/features/import/timing";
import { hasOnlyRealTables, refusal as sqlRefusal } from "@/features/integrations/kinds/sql/server/mysql-statement";
import { parseDatabaseUrl } from "@/features/integrations/kinds/sql/server/url";
import { readMainFile } from "@/features/skills/server/main-file";
import { unzipSkill } from "@/features/skills/server/zip";
import { UnreadableError } from "@/server/documents/errors";
import { parseTable } from "@/server/documents/table/table";
import { mutated, mutatedBytes, mutatedJson, soupOf } from "./inputs";
import { target, unlessRefused } from "./target";

const NOW = new Date("2027-03-01T00:00Z");

const JOB = {
  id: "7c1e",
  name: "Stock",
  enabled: true,
  task_type: "agent",
  schedule: { type: "cron", cron: "15 7 * * mon-fri", timezone: "Asia/Shanghai" },
  request: { input: [{ role: "user", content: [{ type: "text", text: "List low stock." }] }] },
  dispatch: { type: "channel", channel: "console", target: { user_id: "a", session_id: "b" }, silent: false },
  runtime: { max_concurrency: 1, timeout_seconds: 120, misfire_grace_seconds: 60 },
};
const SERIES = {
  type: "once",
  run_at: "2027-11-01 09:00",
  timezone: "America/New_York",
  repeat_every_days: 2,
  repeat_end_type: "count",
  repeat_count: 9,
};
const jobFiles = mutatedJson(
  { jobs: [JOB] },
  { jobs: [{ name: "Hello", task_type: "text", text: "Hi", schedule: SERIES }] },
  {
    jobs: [
      { name: "Hello", text: "Hi", schedule: { ...SERIES, repeat_end_type: "until", repeat_until: "2028-01-01" } },
    ],
  },
);
const agentFiles = mutatedJson({
  id: "ops",
  heartbeat: { enabled: true, every: "2h30m", target: "last", active_hours: { start: "8", end: "22:00" } },
  channels: { dingtalk: { enabled: true } },
  mcp: { clients: { docs: { enabled: true, url: "https://a.test/mcp", headers: { a: "b" } } } },
  system_prompt_files: ["SOUL.md"],
  active_model: { model: "m" },
});

const SKILL = '---\nname: notes\ndescription: Use when: asked\nmetadata:\n  tags: [a, "b"]\n---\nWrite notes.\n';
const YAML_WORDS = ["&a ", "*a", "<<: ", "!!binary ", "? ", "- ", ": ", "|\n", ">-\n", "\n---\n", "\n  ", " # ", "~"];
const SKILL_FILES = { "SKILL.md": SKILL, "scripts/说明.txt": "Some text. ".repeat(20) };
const zips = fc.constantFrom(0, 6).map((level) => {
  const entries = Object.entries(SKILL_FILES).map(([path, text]) => [`notes/${path}`, Buffer.from(text)]);
  return zipSync(Object.fromEntries(entries), { level, mtime: NOW });
});

const TASK_FILE = {
  version: 1,
  tasks: [
    {
      name: "News",
      prompt: "Sum up.\nBe brief.",
      schedule: { kind: "cron", cron: "0 9 * * *" },
      retries: 2,
      enabled: true,
    },
    { name: "Next", script: "return 1", after: { tasks: ["News"] }, deliverTo: [{ channel: "Ops" }] },
  ],
};
const taskFiles = mutatedJson(TASK_FILE).map((json) => YAML.stringify(JSON.parse(json)));

const CELLS = [
  "",
  "Total",
  "合计",
  "1,234.5",
  "1.234,5 €",
  "(12)",
  "12%",
  "007",
  "1e5",
  "2024-03-04",
  "04.03.2024",
  "3/4/24 9:30 PM",
  "4 Mar 2024",
  "kg",
  "true",
  "a\nb",
  "梨",
];
const grids = (cell: fc.Arbitrary<string>) =>
  fc
    .integer({ min: 2, max: 4 })
    .chain((width) => fc.array(fc.array(cell, { minLength: width, maxLength: width }), { minLength: 1, maxLength: 6 }));
const csvFiles = fc
  .tuple(grids(fc.constantFrom(...CELLS)), fc.constantFrom(",", ";", "\t"))
  .map(([rows, delimiter]) => stringify(rows, { delimiter }));

const SHEET = `<worksheet><dimension ref="A1:B3"/><sheetData><row r="1"><c r="A1" t="inlineStr"><is><t>day</t></is></c><c r="B1" t="s"><v>0</v></c></row><row r="2"><c r="A2" s="1"><v>45355.5</v></c><c r="B2"><f>1+1</f><v>2</v></c></row><row r="3" hidden="1"><c r="A3" t="e"><v>#N/A</v></c><c r="B3" t="b"><v>1</v></c></row></sheetData><mergeCells><mergeCell ref="A2:A3"/></mergeCells></worksheet>`;
const sheets = fc
  .tuple(
    fc.constantFrom("B", "Z", "AA", "XFD", "ZZZZZZ"),
    fc.constantFrom(3, 3, 0, 5000, 2_000_000, 999_999_999),
    fc.constantFrom(/"B3"/, /"A2"/, /"3"/),
  )
  .map(([column, row, place]) => SHEET.replace(place, (old) => `"${/[A-Z]/.test(old) ? column : ""}${row}"`));

function workbookWith(sheet: string): Uint8Array {
  const type = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
  const parts = {
    "[Content_Types].xml": "<Types/>",
    "xl/workbook.xml": `<workbook xmlns:r="${type}"><sheets><sheet name="One" sheetId="1" r:id="a"/></sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${[
      ["a", "worksheet", "worksheets/sheet1"],
      ["b", "sharedStrings", "sharedStrings"],
      ["c", "styles", "styles"],
    ]
      .map(([id, kind, file]) => `<Relationship Id="${id}" Type="${type}/${kind}" Target="${file}.xml"/>`)
      .join("")}</Relationships>`,
    "xl/sharedStrings.xml": "<sst><si><t>price</t></si></sst>",
    "xl/styles.xml": '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>',
    "xl/worksheets/sheet1.xml": sheet,
  };
  return zipSync(Object.fromEntries(Object.entries(parts).map(([path, text]) => [path, Buffer.from(text)])), {
    mtime: NOW,
  });
}

async function checkTable(bytes: Uint8Array, Refusal: typeof Error | typeof UnreadableError) {
  const table = await unlessRefused(() => parseTable(bytes), Refusal);
  if (!table) return;
  assert.equal(new Set(table.columns).size, table.columns.length, "Two columns have one name");
  for (const row of table.rows) {
    assert.equal(row.length, table.columns.length);
    for (const cell of row) assert(typeof cell !== "number" || Number.isFinite(cell), `A cell is ${cell}`);
  }
}

const SQL_WORDS = [
  "SELECT ",
  "a ",
  "FROM ",
  "(",
  ")",
  "'",
  '"',
  "`",
  "\\",
  "/*",
  "*/",
  "/*!",
  "-- ",
  "#",
  "\n",
  ";",
  "INTO ",
  "WITH ",
];

export const FILE_TARGETS = {
  import: target(fc.tuple(fc.oneof(jobFiles, jobFiles, mutated(jobFiles)), agentFiles), async ([jobs, agent]) => {
    const files = [
      { path: "jobs.json", text: jobs },
      { path: "agent.json", text: agent },
    ];
    for (const source of (await unlessRefused(() => readFolder(files)))?.agents ?? []) {
      for (const written of source.jobs) {
        const job = jobSchema.safeParse(written).data;
        if (job) await unlessRefused(() => [timingOf(job.schedule, "imported", NOW), taskFieldsOf(job)]);
      }
      const zones = { here: "UTC", there: "Asia/Shanghai" };
      await unlessRefused(() => heartbeatOf(sourceHeartbeatSchema.parse(source.heartbeat), zones, NOW));
    }
  }),

  zip: target(mutatedBytes(zips), async (zip) => {
    // A name has no checksum, but whatever content is accepted must be what was packed.
    for (const { content } of (await unlessRefused(() => unzipSkill(zip))) ?? [])
      assert(["", ...Object.values(SKILL_FILES)].includes(String(content)), "A file was changed");
  }),

  skill: target(mutated(fc.constant(SKILL), YAML_WORDS), (text) => unlessRefused(() => readMainFile(text))),

  "task-file": target(
    fc.oneof(taskFiles, mutated(taskFiles, YAML_WORDS)),
    async (text) => {
      for (const { fields } of (await unlessRefused(() => readDrafts(text, "tasks.yaml"), CliError)) ?? [])
        entrySchema.safeParse(fields);
    },
    true,
  ),

  csv: target(
    fc.tuple(
      mutated(csvFiles, [...CELLS, "sep=;\n", "```"]),
      grids(fc.string({ unit: "grapheme" }).map((text) => `a${text.replaceAll("\ufffd", "")}z`)),
    ),
    async ([spoilt, rows]) => {
      await checkTable(Buffer.from(spoilt), UnreadableError);
      const table = await parseTable(Buffer.from(stringify(rows)), { raw: true, headerRow: 0, separator: "," });
      assert.deepEqual(table.rows, rows);
    },
    true,
  ),

  xlsx: target(
    mutated(sheets, ["XFD", "1048576", '<row r="9">', "</c>", "&#0;", "<![CDATA["]),
    // Every caller words the XML reader's own errors as damage.
    (sheet) => checkTable(workbookWith(sheet), Error),
    true,
  ),

  sql: target(
    fc.tuple(
      mutated(soupOf(SQL_WORDS), SQL_WORDS),
      mutated(fc.constant("postgres://me:p%40ss@db.test:5432/shop?sslmode=require"), [], 2000),
    ),
    async ([statement, url]) => {
      sqlRefusal(statement);
      hasOnlyRealTables(statement);
      await unlessRefused(() => parseDatabaseUrl(url));
    },
  ),
};
