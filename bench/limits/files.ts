import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { crc32 } from "node:zlib";
import { unzipSync, zipSync } from "fflate";
import sharp from "sharp";
import { serveOnLoopback } from "../../tests/support/net";
import { root } from "../../tests/support/programs";
import type { TestServer } from "../../tests/support/server";
import { skillText, zipOf } from "../../tests/support/skills";
import type { Finding } from "../report";
import { type Lab, newInstall } from "../rig";
import { attemptAll, flood, MB, post, scriptsOn, type Trial } from "./trial";

/** A line of text on each page. A reader rebuilds the index that it lacks. */
function pdfOf(pages: number): Buffer {
  const text = "BT /F1 12 Tf 20 100 Td (A line of text) Tj ET";
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    `<< /Type /Pages /Count ${pages} /Kids [${Array.from({ length: pages }, (_, n) => `${n + 5} 0 R`).join(" ")}] >>`,
    "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    `<< /Length ${text.length} >>\nstream\n${text}\nendstream`,
    ...Array(pages).fill(
      "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 200 200] /Contents 4 0 R /Resources << /Font << /F1 3 0 R >> >> >>",
    ),
  ];
  const body = objects.map((object, n) => `${n + 1} 0 obj\n${object}\nendobj\n`).join("");
  return Buffer.from(`%PDF-1.4\n${body}trailer\n<< /Root 1 0 R >>\n%%EOF`);
}

/** A real workbook, with one more part that unpacks to this size. */
function swollenWorkbook(megabytes: number): Buffer {
  const parts = unzipSync(readFileSync(`${root}/tests/cases/documents/sales.xlsx`));
  return Buffer.from(
    zipSync({ ...parts, "xl/worksheets/sheet1.xml": Buffer.alloc(megabytes * MB, " ") }, { level: 1 }),
  );
}

async function pictures(): Promise<Record<string, Buffer>> {
  const large = await sharp({ create: { width: 11_900, height: 10_000, channels: 3, background: "teal" } })
    .png()
    .toBuffer();
  const huge = Buffer.from(large);
  // Its header's height, and then that header's checksum.
  huge.writeUInt32BE(200_000, 20);
  huge.writeUInt32BE(crc32(huge.subarray(12, 29)), 29);
  return { "large.png": large, "huge.png": huge };
}

function fileTrials(server: TestServer, site: string): Trial[] {
  const running = scriptsOn(server);
  const fine = (code: string): Trial["below"] => running(`${code}; return "FINE";`);
  const saving = (name: string): string =>
    `await tools.http_request({ method: "GET", url: "${site}/${name}", save_to: "${name}" });`;
  const writing = (megabytes: number): string => `await files.write("a.txt", "x".repeat(${megabytes * MB}));`;
  const linking = (files: number, bytes: number): Trial["below"] =>
    running(`let links = "FINE";
      for (let n = 0; n < ${files}; n++) {
        await files.write(n + ".txt", String(n).padEnd(${bytes}, "x"));
        links += " [file](" + n + ".txt)";
      }
      return links;`);
  const orders = (rows: number): string =>
    `Array.from({ length: ${rows} }, (_, n) => [n, "North", "Shop " + (n % 50), n * 1.5, n % 7, "2024-03-04", "EUR", "Paid"])`;
  const reading = (path: string, rows: number): string =>
    `if ((await files.readTable("${path}")).length !== ${rows}) throw "rows are missing"`;
  const digits = (rows: number): string =>
    `await files.write("a.csv", "a,b,c,d,e,f,g,h,i,j\\n" + "1,2,3,4,5,6,7,8,9,0\\n".repeat(${rows}));`;
  const charting = (marks: number): Trial["below"] =>
    fine(`await files.write("a.csv", "x,y\\n" + Array.from({ length: ${marks} }, (_, n) => n + "," + (n % 997)).join("\\n"));
      const [x, y] = ["x", "y"].map((field) => ({ field, type: "quantitative" }));
      await tools.make_chart({ save_to: "a.png", spec: { data: { url: "a.csv" }, mark: "point", encoding: { x, y } } })`);
  const printing = (markdown: string, first = ""): Trial["below"] =>
    fine(`${first} await files.write("a.md", ${markdown}); await tools.make_pdf({ path: "a.md", save_to: "a.pdf" })`);
  const paragraphs = (count: number): string => `("word ".repeat(99) + "end\\n\\n").repeat(${count})`;
  const readingPdf = (name: string): Trial["below"] =>
    fine(`${saving(name)} if (!(await tools.read_file({ path: "${name}" })).text.includes("A line")) throw "no text"`);
  const trials: [string, string, string, Trial["below"], Trial["below"]][] = [
    ["A file that a script writes, 100 MB", "200 MB", "MB", fine(writing(99)), fine(writing(200))],
    [
      "Files in a sandbox, 5,000",
      "no end",
      "5,000",
      ...([4990, 50_000].map((files) =>
        fine(
          `const said = await tools.shell({ command: "seq ${files} | xargs touch && echo made" }); if (!/^made/m.test(said)) throw said`,
        ),
      ) as [Trial["below"], Trial["below"]]),
    ],
    ["A run's attachments, 25 MB", "90 MB", "limit of size", linking(5, 5 * MB), linking(3, 30 * MB)],
    ["A run's attachments, 20 files", "500", "limit of 20", linking(20, 10), linking(500, 10)],
    [
      "XLSX, 100 MB unpacked",
      "500 MB",
      "100 MB",
      fine(`await files.writeTable("a.xlsx", [[..."abcdefgh"], ...${orders(190_000)}]); ${reading("a.xlsx", 190_000)}`),
      fine(`${saving("bomb.xlsx")} ${reading("bomb.xlsx", 0)}`),
    ],
    [
      "Table, 5 million cells",
      "20 million",
      "5,000,000",
      fine(`${digits(499_000)} await tools.read_file({ path: "a.csv" }); ${reading("a.csv", 499_000)}`),
      fine(`${digits(2e6)} ${reading("a.csv", 2e6)}`),
    ],
    ["PDF, 2,000 pages", "50,000", "2,000", readingPdf("long.pdf"), readingPdf("endless.pdf")],
    ["Chart, 20,000 marks", "500,000", "limit is 20000", charting(19_900), charting(500_000)],
    [
      "Markdown for a PDF, 500,000 characters",
      "50 million",
      "limit is 500000",
      printing(paragraphs(999)),
      printing(paragraphs(100_000)),
    ],
    [
      "Image, 120 million pixels",
      "2,400 million",
      "120",
      printing('"![a](large.png)"', saving("large.png")),
      printing('"![a](huge.png)"', saving("huge.png")),
    ],
  ];
  return trials.map(([limit, far, names, below, above]) => ({ limit, far, names, below, above }));
}

function skillTrials({ url }: TestServer): Trial[] {
  const address = `${url}/api/v1/skills/zip`;
  function sending(name: string, files: number, content: Buffer): Trial["below"] {
    const others = Array.from({ length: files }, (_, n) => [`data/${n}.bin`, [content, { level: 1 }]]);
    const zip = zipOf({ "SKILL.md": skillText(name), ...Object.fromEntries(others) });
    return () => post(address, zip);
  }
  const full = (name: string): Trial["below"] => sending(name, 9, randomBytes(1_150_000));
  const small = Buffer.from("x");
  return [
    { limit: "Skill's zip, 10 MB", far: "1 GB", names: "MB", below: full("full"), above: () => flood(address) },
    {
      limit: "Skill unpacked, 10 MB",
      far: "300 MB",
      names: "10 MB",
      below: full("fuller"),
      above: sending("bomb", 3, Buffer.alloc(100 * MB)),
    },
    {
      limit: "Skill's files, 500",
      far: "50,000",
      names: "500",
      below: sending("many", 499, small),
      above: sending("more", 50_000, small),
    },
  ];
}

export async function fileLimits(lab: Lab): Promise<Finding[]> {
  const files: Record<string, Buffer> = {
    ...(await pictures()),
    "bomb.xlsx": swollenWorkbook(500),
    "long.pdf": pdfOf(2000),
    "endless.pdf": pdfOf(50_000),
  };
  const site = await serveOnLoopback(({ url = "" }, response) => {
    response.writeHead(200, { "content-type": "application/octet-stream" }).end(files[url.slice(1)]);
  });
  const { env } = await newInstall(lab, "postgres", async () => {});
  return attemptAll(env, (server) => [...fileTrials(server, site.url), ...skillTrials(server)]).finally(site.stop);
}
