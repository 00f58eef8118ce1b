import { zipSync } from "fflate";
import { DAY_MS, randomFrom } from "./job";

/** An order as it truly was, before the workbook made a mess of it. */
export type Order = { day: string; region: string; product: string; cents: number };
type LeftOut = { subtotals: number; incomplete: number; repeats: number };

type Cell = string | number | Date | null;

const HEADER = ["Order ID", "Order date", "Region", "Customer", "Product", "Units", "Unit price"];
const REGIONS = ["North", "South", "East", "West", "华东"];
const PRICES = {
  Kettle: 3450,
  Toaster: 2899,
  Blender: 8900,
  "Espresso machine": 64_900,
  "Pan, 28 cm": 4125,
  电饭煲: 11_990,
  "=gift card": 2500,
};
const DAYS = 365;
const SERIAL_OF_1970 = 25_569;
const SPREADSHEET = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";
const PACKAGE = "http://schemas.openxmlformats.org/package/2006";
const OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

/** Written out here, so that neither side of a test is Carillon's own writer, and a million rows are quick. */
function toXlsx(name: string, rows: Iterable<Cell[]>): Buffer {
  const strings = new Map<string, number>();
  function cellXml(cell: Cell, place: string) {
    if (cell === null) return "";
    if (cell instanceof Date) return `<c r="${place}" s="1"><v>${+cell / DAY_MS + SERIAL_OF_1970}</v></c>`;
    if (typeof cell === "number") return `<c r="${place}"><v>${cell}</v></c>`;
    if (!strings.has(cell)) strings.set(cell, strings.size);
    return `<c r="${place}" t="s"><v>${strings.get(cell)}</v></c>`;
  }
  const lines = Array.from(rows, (row, index) => {
    const cells = row.map((cell, column) => cellXml(cell, `${"ABCDEFGH"[column]}${index + 1}`));
    return Buffer.from(`<row r="${index + 1}">${cells.join("")}</row>`);
  });
  const part = (tag: string, xml: string) =>
    Buffer.from(`<${tag} xmlns="${SPREADSHEET}" xmlns:r="${OFFICE}">${xml}</${tag}>`);
  const linking = (parts: Record<string, string>) => {
    const links = Object.entries(parts).map(
      ([type, file]) => `<Relationship Id="${type}" Type="${OFFICE}/${type}" Target="${file}.xml"/>`,
    );
    return Buffer.from(`<Relationships xmlns="${PACKAGE}/relationships">${links.join("")}</Relationships>`);
  };
  const parts = { worksheet: "worksheets/sheet1", styles: "styles", sharedStrings: "sharedStrings" };
  const types = Object.entries({ ...parts, "sheet.main": "workbook" }).map(
    ([type, file]) =>
      `<Override PartName="/xl/${file}.xml" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.${type}+xml"/>`,
  );
  const texts = [...strings.keys()].map((text) => `<si><t xml:space="preserve">${text}</t></si>`);
  const files = {
    "xl/workbook.xml": part("workbook", `<sheets><sheet name="${name}" sheetId="1" r:id="worksheet"/></sheets>`),
    "xl/_rels/workbook.xml.rels": linking(parts),
    "_rels/.rels": linking({ officeDocument: "xl/workbook" }),
    "[Content_Types].xml": Buffer.from(`<Types xmlns="${PACKAGE}/content-types">${types.join("")}</Types>`),
    "xl/styles.xml": part("styleSheet", '<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs>'),
    "xl/sharedStrings.xml": part("sst", texts.join("")),
    "xl/worksheets/sheet1.xml": Buffer.concat([
      Buffer.from(`<worksheet xmlns="${SPREADSHEET}"><sheetData>`),
      ...lines,
      Buffer.from("</sheetData></worksheet>"),
    ]),
  };
  return Buffer.from(zipSync(files));
}

/**
 * A year of orders up to `until`, as an export that people have edited: a title, subtotals and a total, names in
 * several spellings, dates and amounts as text, refunds in brackets, gaps, and rows that were pasted twice.
 */
export function salesWorkbook(
  size: number,
  until: Date,
  amountColumn = "Amount",
): { bytes: Buffer; orders: Order[]; leftOut: LeftOut } {
  const random = randomFrom(size);
  const orders: Order[] = [];
  const leftOut = { subtotals: 0, incomplete: 0, repeats: 0 };
  const sumRow = (label: string, some: Order[]) => [
    label,
    ...Array(6).fill(null),
    some.reduce((sum, { cents }) => sum + cents, 0) / 100,
  ];
  const misspelt = (name: string) =>
    random.oneIn(20) ? random.pick([name.toUpperCase(), name.toLowerCase(), ` ${name} `]) : name;
  function asText(cents: number) {
    const amount = `$${Math.abs(cents / 100).toLocaleString("en", { minimumFractionDigits: 2 })}`;
    return cents < 0 ? `(${amount})` : amount;
  }

  function* rows(): Generator<Cell[]> {
    yield* [["Orders, all regions"], [], [...HEADER, amountColumn]];
    let [month, monthStart] = [-1, 0];
    for (let index = 0; index < size; index += 1) {
      const date = new Date((Math.floor(+until / DAY_MS) - DAYS + Math.floor((index * DAYS) / size)) * DAY_MS);
      if (index > 0 && date.getUTCMonth() !== month) {
        yield* [sumRow("Subtotal", orders.slice(monthStart)), []];
        leftOut.subtotals += 1;
        monthStart = orders.length;
      }
      month = date.getUTCMonth();
      const [region, [product, price]] = [random.pick(REGIONS), random.pick(Object.entries(PRICES))];
      const units = (1 + random.below(6)) * (random.oneIn(40) ? -1 : 1);
      const cents = units * price;
      const row: Cell[] = [
        `SO-${1_000_000 + index}`,
        random.oneIn(25) ? date.toUTCString().slice(5, 16) : date,
        misspelt(region),
        `Customer ${random.below(5000)}`,
        product,
        units,
        price / 100,
        random.oneIn(10) ? asText(cents) : cents / 100,
      ];
      if (random.oneIn(200)) {
        leftOut.incomplete += 1;
        yield random.pick([row.with(1, null), row.with(7, null), row.with(7, "n/a")]);
        continue;
      }
      orders.push({ day: date.toISOString().slice(0, 10), region, product, cents });
      yield row;
      if (!random.oneIn(250)) continue;
      leftOut.repeats += 1;
      yield row;
    }
    yield sumRow("Total", orders);
  }
  return { bytes: toXlsx("Orders", rows()), orders, leftOut };
}
