// How long every page, REST GET and list of the console takes in a large workspace, for its owner and for a newcomer.
import { launchChromium } from "../../tests/support/chromium";
import { OWNER } from "../../tests/support/server";
import { signIn } from "../console";
import { count, type Finding, ms } from "../report";
import { type Install, type Lab, newInstall, withServer } from "../rig";
import { recordQueries, type Timing, timePage, timeQuestion, type Visitor } from "./ask";
import { fillWorkspace, NEWCOMER_KEY } from "./fill";
import { NEWCOMER } from "./history";
import { consoleQuestions, findSamples, pageAddresses, restQuestions } from "./questions";

const TASKS = Number(process.env.BENCH_TASKS ?? 100_000);
/** Only those whose name matches. */
const WANTED = new RegExp(process.env.BENCH_LISTS ?? "");
const limitOf = ({ name }: Timing): number => (name.includes("calendar") ? 200 : 100);

async function visitors(url: string): Promise<Visitor[]> {
  return [
    { name: "owner", url, ...(await signIn(url)), key: OWNER.key },
    { name: "newcomer", url, ...(await signIn(url, OWNER.password, NEWCOMER)), key: NEWCOMER_KEY },
  ];
}

/** The questions come first, so that each meets a server that has kept nothing. */
export async function timeEverything(install: Install): Promise<Timing[]> {
  const samples = await findSamples(install.url);
  const questions = [...restQuestions(samples), ...consoleQuestions(samples)].filter(({ name }) => WANTED.test(name));
  const pages = pageAddresses(samples).filter(([name]) => WANTED.test(`Page ${name}`));
  return withServer({ ...install.env, CARILLON_MAX_REQUESTS_PER_MINUTE: "1000000" }, async ({ url, api }) => {
    await api("GET", "/me");
    const timings: Timing[] = [];
    for (const visitor of await visitors(url)) {
      const keep = (timing: Timing): void => {
        timings.push({ ...timing, slowest: `${visitor.name} ${timing.slowest}`.trim() });
        console.log(`  ${timing.name}: p95 ${ms(timing.p95)}, first ${ms(timing.first)} (${timings.at(-1)?.slowest})`);
      };
      for (const question of questions) keep(await timeQuestion(visitor, question));
      const browser = await launchChromium();
      const paths = pages.flatMap(([, paths]) => paths);
      const queries = await recordQueries(browser, visitor, paths).finally(() => browser.close());
      for (const [name, paths] of pages) keep(await timePage(visitor, name, paths, queries));
    }
    return timings;
  });
}

/** One row for the whole kind, and one more for each that misses its target. */
function findingsOf(kind: string, timings: Timing[]): Finding[] {
  const worst = (figure: "p95" | "first"): Timing[] =>
    timings
      .toSorted((a, b) => b[figure] - a[figure])
      .filter(({ name }, place, all) => all.findIndex((other) => other.name === name) === place);
  const all = worst("p95");
  const [slowest] = all;
  if (!slowest) return [];
  const missed = all.filter((timing) => timing.p95 > limitOf(timing));
  const cold = worst("first").slice(0, 3);
  const ways = timings.reduce((sum, timing) => sum + timing.ways, 0);
  const absent = all.filter(({ name }) => !timings.some((timing) => timing.name === name && timing.isFound));
  return [
    {
      work: `${all.length} ${kind}, asked in ${count(ways)} ways, ${count(TASKS)} tasks and ${count(TASKS * 10)} runs`,
      measured: `slowest p95 ${ms(slowest.p95)} (${slowest.name}); the median one ${ms(all[all.length >> 1]?.p95 ?? 0)}`,
      beside: `${absent.length} had nothing to show`,
      target: ["100 ms, calendar 200 ms", missed.length === 0],
    },
    ...missed.map((timing): Finding => {
      const { name, slowest, p95 } = timing;
      return { work: `${name} (${slowest})`, measured: `p95 ${ms(p95)}`, target: [ms(limitOf(timing)), false] };
    }),
    {
      work: "The slowest first answers of those",
      measured: cold.map(({ name, first }) => `${name} ${ms(first)}`).join(", "),
    },
  ];
}

export async function lists(lab: Lab): Promise<Finding[]> {
  const timings = await timeEverything(await newInstall(lab, "postgres", (owner) => fillWorkspace(owner, TASKS)));
  const isPage = ({ name }: Timing): boolean => name.startsWith("Page");
  return [
    ...findingsOf("pages", timings.filter(isPage)),
    ...findingsOf(
      "routes and lists",
      timings.filter((timing) => !isPage(timing)),
    ),
  ];
}
