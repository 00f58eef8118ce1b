import type Library from "date-holidays";
import { AppError } from "@/lib/errors";
import { DAY, dateText, dayOf, HOUR } from "@/lib/time/wall-time";
import { hashToken } from "@/server/tokens";
import manifest from "../../../../package.json";
import type { Holidays } from "../rules";
import type { Places, PlacesRequest, WorkdaySettings } from "../schema";
import { CHINA_DATA, noticedDays, STATUTORY_DAYS } from "./china";

const YEARS_AHEAD = 5;
/** A holiday is a day off only if it covers these hours. So a half day is not, nor the eve on which a feast begins. */
const [WORK_STARTS, WORK_ENDS] = [9 * HOUR, 17 * HOUR];

/** By date. A value is "English name,Chinese name,count". */
type ChineseDays = Record<"holidays" | "workdays", Record<string, string>>;

const yearOf = (date: string): number => Number.parseInt(date, 10);

/** It is large, and only a change of settings needs it. */
async function loadLibrary(): Promise<typeof Library> {
  // The routes would otherwise `require` it, and its CommonJS build fails on the Chinese calendar.
  return (await import(/* turbopackIgnore: true */ "date-holidays")).default;
}

/** Both packages are pinned, so these are the versions that run. */
const DATA_VERSIONS = [
  manifest.dependencies["date-holidays"],
  manifest.devDependencies["chinese-days"],
  hashToken(CHINA_DATA).slice(0, 8),
].join(" ");

/** Changes whenever the same settings could give other dates: each year, and with new holiday data. */
export function editionAt(now: Date): string {
  return `${now.getUTCFullYear()} ${DATA_VERSIONS}`;
}

/** A region within a state has a code like "BY/A". */
export async function listPlaces({ country }: PlacesRequest): Promise<Places> {
  const library = new (await loadLibrary())();
  const countries = Object.keys(library.getCountries());
  const code = country?.toUpperCase() ?? "";
  const states = countries.includes(code) ? Object.entries(library.getStates(code, "en") ?? {}) : [];
  const regions = states.flatMap(([state, name]) => [
    { code: state, name },
    ...Object.entries(library.getRegions(code, state, "en") ?? {}).map(([part, partName]) => ({
      code: `${state}/${part}`,
      name: `${name}: ${partName}`,
    })),
  ]);
  return { countries, regions };
}

async function checkPlace({ country, region }: WorkdaySettings): Promise<void> {
  const { countries, regions } = await listPlaces({ country });
  if (country && !countries.includes(country)) {
    throw new AppError("invalid", "workdays.errors.unknownCountry", { field: "country", values: { text: country } });
  }
  if (region && !regions.some(({ code }) => code.toUpperCase() === region)) {
    const known = regions.map(({ code }) => code).join(", ") || "none";
    throw new AppError("invalid", "workdays.errors.unknownRegion", {
      field: "region",
      values: { text: region, known },
    });
  }
}

async function publicHolidays(country: string, region: string | null, from: number, to: number): Promise<Holidays> {
  const [state, part] = region?.split("/") ?? [];
  // In UTC, a holiday's start and end are the times on its own country's clocks.
  const options = { timezone: "UTC", languages: ["en"], types: ["public" as const] };
  const library = new (await loadLibrary())({ country, state, region: part }, options);
  const days: Holidays["days"] = {};
  for (let year = from; year <= to; year++) {
    const inChinese = library.getHolidays(year, "zh");
    for (const { start, end, name, rule, date } of library.getHolidays(year, "en")) {
      const length = country === "CN" ? STATUTORY_DAYS[rule] : undefined;
      const ends = length === undefined ? +end : +start + length * DAY;
      const zh = inChinese.find((other) => other.rule === rule && other.date === date)?.name ?? name;
      for (let day = dayOf(+start); day * DAY + WORK_ENDS <= ends; day++) {
        if (day * DAY + WORK_STARTS >= +start) days[dateText(day * DAY)] = { works: false, name: { en: name, zh } };
      }
    }
  }
  return { days, knownUntil: `${to}-12-31` };
}

/**
 * The State Council's arrangement for each year that has one. Later years have only the holidays that the law fixes.
 */
async function chineseHolidays(from: number, to: number): Promise<Holidays> {
  const announced: ChineseDays = (await import("chinese-days/dist/chinese-days.json", { with: { type: "json" } }))
    .default;
  const noticed = noticedDays();
  const lastYear = Math.max(...Object.keys({ ...announced.holidays, ...noticed }).map(yearOf));
  const { days } = await publicHolidays("CN", null, Math.max(from, lastYear + 1), to);
  for (const kind of ["holidays", "workdays"] as const) {
    for (const [date, names] of Object.entries(announced[kind])) {
      const [en = "", zh = en] = names.split(",");
      days[date] = { works: kind === "workdays", name: { en, zh } };
    }
  }
  const wanted = Object.entries({ ...noticed, ...days }).filter(([date]) => yearOf(date) >= from);
  return { days: Object.fromEntries(wanted), knownUntil: `${lastYear}-12-31` };
}

/** From last year on, so that fires of a long pause are still accounted for by the right days. */
export async function holidaysFor(settings: WorkdaySettings, now: Date): Promise<Holidays> {
  const { country, region } = settings;
  if (country || region) await checkPlace(settings);
  if (!country) return { days: {}, knownUntil: null };
  const [from, to] = [now.getUTCFullYear() - 1, now.getUTCFullYear() + YEARS_AHEAD];
  return country === "CN" ? chineseHolidays(from, to) : publicHolidays(country, region, from, to);
}
