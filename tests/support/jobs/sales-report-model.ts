import type { ModelScript } from "../mock-model";
import { call, inTurn, resultsIn } from "../scripts";

type Columns = Record<"id" | "date" | "region" | "product" | "amount", string>;

const salesScript = (path: string, { id, date, region, product, amount }: Columns) => `
const rows = await files.readTable("${path}");
const day = (days) => dates.format(dates.add(run.dueAt, { days }), "yyyy-MM-dd");
const [today, weekAgo, fortnightAgo] = [day(0), day(-7), day(-14)];
const sums = { Month: new Map(), Region: new Map(), Product: new Map(), period: new Map() };
function add(map, name, cents) {
  const key = name.toLowerCase();
  let sum = map.get(key);
  if (!sum) map.set(key, (sum = { name: name[0].toUpperCase() + key.slice(1), cents: 0, orders: 0 }));
  sum.cents += cents;
  sum.orders += 1;
}
const [seen, leftOut] = [new Map(), []];
let lastDay = "";
for (const row of rows) {
  const { "${id}": id, "${date}": date, "${amount}": amount } = row;
  const twin = seen.get(id);
  const reason = !date && /total/i.test(id) ? "Subtotals" : !date || typeof amount !== "number" ? "Incomplete"
    : twin && JSON.stringify(twin) === JSON.stringify(row) ? "Repeats" : null;
  if (reason) { leftOut.push({ Reason: reason, ...row }); continue; }
  seen.set(id, row);
  const cents = Math.round(amount * 100);
  add(sums.Month, date.slice(0, 7), cents);
  add(sums.Region, row["${region}"], cents);
  add(sums.Product, row["${product}"], cents);
  add(sums.period, "all", cents);
  if (date >= fortnightAgo && date < today) add(sums.period, date >= weekAgo ? "week" : "before", cents);
  if (date > lastDay) lastDay = date;
}
const table = (by) => [...sums[by].values()].map(({ name, cents, orders }) => ({ [by]: name, Revenue: cents / 100, Orders: orders }));
const best = (by) => table(by).sort((a, b) => b.Revenue - a.Revenue);
const sheets = { Months: table("Month"), Regions: best("Region"), Products: best("Product"), "Left out": leftOut };
await files.writeTable("sales-report.xlsx", sheets);
const encoding = { x: { field: "Month", type: "ordinal", title: null }, y: { field: "Revenue", type: "quantitative" } };
await tools.make_chart({ spec: { title: "Revenue by month", data: { values: sheets.Months }, mark: "bar", encoding }, save_to: "revenue.png" });
const reasons = Object.entries(Object.groupBy(leftOut, (row) => row.Reason)).map(([reason, some]) => [reason, some.length]);
return { lastDay, ...Object.fromEntries(sums.period), regions: sheets.Regions, products: sheets.Products.slice(0, 5), reasons };`;

function columnsIn(shape: string): Columns {
  const names = [.../^Columns: .*/m.exec(shape)[0].matchAll(/"([^"]+)"/g)].map(([, name]) => name);
  const like = (pattern: RegExp) => names.find((name) => pattern.test(name));
  return {
    id: like(/\bid\b/i),
    date: like(/date/i),
    region: like(/region/i),
    product: like(/product/i),
    amount: like(/amount/i),
  };
}

export function reportOf({ lastDay, all, week, before, regions, products, reasons }) {
  const sum = (label: string, { cents, orders }) => `- ${label}: ${(cents / 100).toFixed(2)} from ${orders} orders`;
  return [
    `The last order is of ${lastDay}.`,
    [sum("The last seven days", week), sum("The seven before", before), sum("In all", all)].join("\n"),
    "![Revenue by month](revenue.png)",
    "## Regions",
    regions.map(({ Region, Revenue }) => `- ${Region}: ${Revenue.toFixed(2)}`).join("\n"),
    `Best products: ${products.map(({ Product }) => Product).join("; ")}`,
    "## Rows left out",
    reasons.map(([reason, count]) => `- ${reason}: ${count}`).join("\n"),
    "The figures are in [sales-report.xlsx](sales-report.xlsx).",
  ].join("\n\n");
}

const SAVED_AS = "orders.xlsx";

const work = inTurn(
  (_results, { prompt }) => ({
    toolCalls: [
      { name: "web_fetch", input: { url: /^http\S+$/m.exec(prompt)[0], save_to: SAVED_AS } },
      { name: "find_tools", input: { query: "make_chart" } },
    ],
  }),
  // The first turn has two results.
  undefined,
  ([shape]) => call("run_script", { code: salesScript(SAVED_AS, columnsIn(shape)) }),
  ([, , result]) => reportOf(JSON.parse(result.split("\n")[0])),
);

/** The address comes from the prompt, and the columns from the file's shape. With no shape, it gives up. */
export const salesReportModel: ModelScript = (request) => {
  const [shape] = resultsIn(request);
  return shape && !shape.includes("Columns: ") ? call("report_failure", { reason: shape }) : work(request);
};
