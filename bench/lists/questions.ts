// Everything that there is to ask, worked out from the routes, the procedures and the pages, so that none is left out.
import { readdirSync } from "node:fs";
import { z } from "zod";
import { routes } from "@/api/rest/routes";
import { appRouter } from "@/api/root";
import { PERIOD_NAMES } from "@/features/runs/retention-schema";
import { DAY, dateText } from "@/lib/time/wall-time";
import { sql } from "../../tests/support/postgres";
import { root } from "../../tests/support/programs";
import { NEWCOMER, RARE_WORD } from "./history";

export type Input = Record<string, unknown>;
/** One route or procedure, with each way to ask it. `isStream` answers are timed to their first bytes. */
export type Question = {
  name: string;
  inputs: Input[];
  address(input: Input): string;
  hasPages: boolean;
  isStream?: boolean;
};
/** The ids to ask for, by the segment of the path before them. The first is the largest of its kind. */
export type Samples = Record<string, string[]>;

const NOTHING = "01890000-0000-7000-8000-000000000000";
const daysAgo = (days: number): string => dateText(Date.now() - days * DAY);

export async function findSamples(url: string): Promise<Samples> {
  const owner = "(SELECT user_id FROM members WHERE role = 'owner')";
  const ownTask = `(SELECT id FROM tasks WHERE owner_id = ${owner} AND status = 'active' ORDER BY created_at OFFSET 1 LIMIT 1)`;
  const [found] = await sql(
    url,
    `SELECT ARRAY[long.id, ${ownTask}]::text[] AS tasks, ARRAY[long.conversation_id]::text[] AS conversations,
            ARRAY(SELECT id::text FROM runs WHERE task_id = long.id AND status = 'succeeded' ORDER BY scheduled_for DESC LIMIT 1) AS runs,
            ARRAY(SELECT id::text FROM inbox_items WHERE user_id = ${owner} ORDER BY id DESC LIMIT 1) AS inbox,
            ARRAY(SELECT id::text FROM topics LIMIT 1) AS topics, ARRAY(SELECT id::text FROM agents) AS agents,
            ARRAY[long.deliver_to #>> '{0,channelId}'] AS channels, ARRAY(SELECT slug FROM workspaces) AS w,
            ARRAY[${owner}, (SELECT id FROM users WHERE email = $1)]::text[] AS members
     FROM tasks long WHERE conversation_id IS NOT NULL`,
    [NEWCOMER],
  );
  return { ...found, steps: ["1"], revisions: ["1"] };
}

/** For each field that is free text: what is common, what is rare, and what matches nothing. */
function valuesOfFields({ tasks = [], topics = [], members = [] }: Samples): Record<string, unknown[]> {
  return {
    search: ["report", RARE_WORD, "销售", "quokka"],
    taskId: [...tasks, NOTHING],
    topicId: [...topics, NOTHING],
    owner: [...members, NOTHING],
    actorId: [...members, NOTHING],
    from: [daysAgo(0), daysAgo(90)],
    to: [daysAgo(0)],
    date: [daysAgo(0), daysAgo(7), daysAgo(-40)],
    days: [7, 30],
    ...Object.fromEntries(PERIOD_NAMES.filter((name) => name !== "days").map((name) => [name, [366]])),
    path: ["report.csv"],
    country: ["DE"],
    mine: [true],
    // These choose no rows.
    ...Object.fromEntries(["limit", "cursor", "agent", "count", "promptChars", "modelId"].map((name) => [name, []])),
  };
}

type Field = { enum?: unknown[]; type?: string };
type Shape = { properties?: Record<string, Field>; required?: string[] };
const shapeOf = (input: z.ZodType): Shape => z.toJSONSchema(input, { io: "input", unrepresentable: "any" }) as Shape;

/** The plain question, then each value of each field, alone and with each value of every other. */
function waysToAsk(
  name: string,
  input: z.ZodType,
  inPath: Record<string, unknown[]>,
  samples: Samples,
): Pick<Question, "inputs" | "hasPages"> {
  const { properties = {}, required = [] } = shapeOf(input);
  const known = valuesOfFields(samples);
  const fields = Object.entries(properties).map(([field, { enum: choices, type }]) => {
    const values = inPath[field] ?? choices ?? (type === "boolean" ? [true, false] : known[field]);
    if (!values) throw new Error(`Give ${name}'s field ${field} some values in bench/lists/questions.ts.`);
    return { isRequired: required.includes(field), parts: values.map((value): Input => ({ [field]: value })) };
  });
  const crossed = (left: Input[], right: Input[]): Input[] => left.flatMap((a) => right.map((b) => ({ ...a, ...b })));
  const plain = fields.filter(({ isRequired }) => isRequired).reduce((all, { parts }) => crossed(all, parts), [{}]);
  const filters = fields.filter(({ isRequired }) => !isRequired).map(({ parts }) => parts);
  const pairs = filters.flatMap((parts, place) => crossed(parts, filters.slice(place + 1).flat()));
  const inputs = [...crossed(plain, [{}, ...filters.flat()]), ...crossed(plain.slice(0, 1), pairs)];
  return { inputs, hasPages: "cursor" in properties };
}

export function restQuestions(samples: Samples): Question[] {
  return routes
    .filter(({ method }) => method === "GET")
    .map(({ path, input, output }) => {
      const parameters = [...path.matchAll(/([\w-]+)\/\{(\w+)\}/g)];
      const inPath = Object.fromEntries(parameters.map(([, kind = "", field]) => [field, samples[kind] ?? [NOTHING]]));
      const address = (values: Input): string => {
        const query = Object.entries(values).flatMap(([field, value]) => (inPath[field] ? [] : [[field, `${value}`]]));
        return `/api/v1${path.replace(/\{(\w+)\}/g, (_, field) => `${values[field]}`)}?${new URLSearchParams(query)}`;
      };
      const name = `GET ${path}`;
      return { name, ...waysToAsk(name, input, inPath, samples), address, isStream: typeof output === "string" };
    });
}

/** The lists that only the console has. Its other queries are timed with the pages that ask them. */
export function consoleQuestions(samples: Samples): Question[] {
  type Procedure = { _def: { type: string; inputs: z.ZodType[] } };
  return Object.entries(appRouter._def.procedures as unknown as Record<string, Procedure>).flatMap(
    ([name, { _def }]) => {
      const [input] = _def.inputs;
      if (_def.type !== "query" || !input || routes.some((route) => route.input === input)) return [];
      const fields = Object.keys(shapeOf(input).properties ?? {});
      if (fields.includes("id") || !fields.some((field) => ["cursor", "search", "view"].includes(field))) return [];
      const address = (values: Input): string =>
        `/api/trpc/${name}?input=${encodeURIComponent(JSON.stringify(values))}`;
      return { name, ...waysToAsk(name, input, {}, samples), address };
    },
  );
}

/** Each page's addresses, by its folder. One that takes a secret token is asked for one that doesn't exist. */
export function pageAddresses(samples: Samples): [name: string, paths: string[]][] {
  return readdirSync(`${root}/src/app`, { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith("page.tsx"))
    .map((file) => `/${file}`.replace(/\/\(\w+\)|\/\[\[.*\]\]|\/page\.tsx/g, "") || "/")
    .sort()
    .map((name) => {
      const withSample = (place: number): string =>
        name.replace(/([\w-]+)\/\[\w+\]/g, (_, kind) => `${kind}/${samples[kind]?.at(place) ?? NOTHING}`);
      return [name.replace("/w/[workspace]", "/w"), [...new Set([withSample(0), withSample(-1)])]];
    });
}
