import type { Browser } from "@playwright/test";
import { openScreen } from "../../tests/support/screens";
import { browserFor } from "../console";
import { percentile, timed } from "../report";
import type { Input, Question } from "./questions";

const REQUESTS = 20;
const DEEP_PAGES = 5;

/** Someone who is signed in and has a key. */
export type Visitor = { name: string; url: string; cookie: string; slug: string; key: string };
/** `first` is the longest that any way of asking took the first time. `p95` is of the way that stayed slowest. */
export type Timing = { name: string; ways: number; first: number; p95: number; slowest: string; isFound: boolean };
type Way = { label: string; ask(): Promise<unknown> };

/** Undefined if there is no such thing, or none for this visitor. */
async function get({ url, cookie, slug, key }: Visitor, path: string, isStream = false): Promise<string | undefined> {
  const headers: HeadersInit = path.startsWith("/api/v1/")
    ? { authorization: `Bearer ${key}` }
    : { cookie, "x-workspace": slug };
  const response = await fetch(url + path, { headers });
  if (isStream && response.ok) {
    const reader = response.body?.getReader();
    await reader?.read();
    await reader?.cancel();
    return "{}";
  }
  const text = await response.text();
  if ([403, 404, 409].includes(response.status)) return undefined;
  if (!response.ok || text.includes("INTERNAL_SERVER_ERROR")) throw new Error(`${path}: ${response.status} ${text}`);
  return text;
}

async function timeWays(name: string, ways: Way[]): Promise<Timing> {
  let isFound = false;
  const tried = [];
  for (const way of ways) {
    const first = await timed(async () => {
      if ((await way.ask()) !== undefined) isFound = true;
    });
    tried.push({ ...way, first, best: ways.length > 1 ? Math.min(first, await timed(way.ask)) : first });
  }
  const slowest = tried.reduce((a, b) => (b.best > a.best ? b : a));
  const taken: number[] = [];
  while (taken.length < REQUESTS) taken.push(await timed(slowest.ask));
  const first = Math.max(...tried.map((way) => way.first));
  return { name, ways: ways.length, first, p95: percentile(taken, 0.95), slowest: slowest.label, isFound };
}

/** Where the list stands after some pages of the largest size, if it is that long. */
async function deepPage(visitor: Visitor, { inputs: [plain], address }: Question): Promise<Input[]> {
  let cursor: unknown;
  for (let page = 0; page < DEEP_PAGES; page += 1) {
    const size = page > 0 ? { limit: 1000, cursor } : {};
    const answer = JSON.parse((await get(visitor, address({ ...plain, ...size }))) ?? "null");
    cursor = (answer?.result?.data ?? answer)?.nextCursor;
    if (!cursor) return [];
  }
  return [{ ...plain, cursor }];
}

export async function timeQuestion(visitor: Visitor, question: Question): Promise<Timing> {
  const { name, inputs, address, isStream, hasPages } = question;
  const ways = [...inputs, ...(hasPages ? await deepPage(visitor, question) : [])].map((input) => ({
    label: Object.entries(input)
      .map(([field, value]) => `${field}=${String(value).replace(/^.{12,}(.{4})$/, "…$1")}`)
      .join(" "),
    ask: () => get(visitor, address(input), isStream),
  }));
  return timeWays(name, ways);
}

/** The queries that Chromium makes until the page shows its data. Those of one group were under way together. */
export async function recordQueries(browser: Browser, { url, cookie }: Visitor, paths: string[]) {
  const context = await browserFor(browser, url, cookie);
  const page = await context.newPage();
  const recorded = new Map<string, string[][]>();
  let groups: string[][] = [];
  let hasAnswer = true;
  const isQuery = (address: string): boolean => address.startsWith(`${url}/api/trpc/`);
  page.on("request", (request) => {
    if (!isQuery(request.url()) || request.method() !== "GET") return;
    if (hasAnswer || groups.length === 0) groups.push([]);
    groups.at(-1)?.push(request.url().slice(url.length));
    hasAnswer = false;
  });
  page.on("response", (response) => {
    hasAnswer ||= isQuery(response.url());
  });
  for (const path of paths) {
    await page.goto("about:blank");
    groups = [];
    // A page that this visitor may not see makes none.
    if ((await context.request.get(path)).ok()) await openScreen(page, { path });
    recorded.set(path, [...groups]);
  }
  await context.close();
  return recorded;
}

/** The HTML, and then each group of queries in turn. */
export function timePage(visitor: Visitor, name: string, paths: string[], queries: Map<string, string[][]>) {
  const ways = paths.map((path) => ({
    label: `${queries.get(path)?.length} rounds of queries`,
    async ask() {
      const html = await get(visitor, path);
      for (const group of queries.get(path) ?? []) await Promise.all(group.map((query) => get(visitor, query)));
      return html;
    },
  }));
  return timeWays(`Page ${name}`, ways);
}
