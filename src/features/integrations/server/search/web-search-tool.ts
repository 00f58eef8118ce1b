import { z } from "zod";
import { defineTool, failure, type Tool } from "@/agent/tool";
import type { SearchProvider } from "@/generated/prisma/client";
import { AppError } from "@/lib/errors";
import { cappedFetch, withinFetchTime } from "@/server/guarded-fetch";
import { unseal } from "@/server/sealing";
import { SEARCH_SERVICES, type SearchKind } from "../../schema";
import { explainFault } from "../errors";
import { hiding, type Scrub } from "../secrets/scrub";
import { scrubResult } from "../secrets/scrub-result";

const COUNT = 10;

const optionalText = z.string().nullish();
const hitsSchema = z.array(
  z.object({
    url: optionalText,
    title: optionalText,
    content: optionalText,
    description: optionalText,
    publishedDate: optionalText,
    published_date: optionalText,
    page_age: optionalText,
  }),
);
type Hits = z.infer<typeof hitsSchema>;
/** `failed` names the engines behind the service that gave no answer. */
type Found = { hits: Hits; failed?: string };

type Api = {
  request(query: string, key: string): { path: string; method?: string; headers?: object; body?: string };
  answer: z.ZodType<Found>;
};

const resultsSchema = z.object({ results: hitsSchema });

/** SearXNG answers 200 though every engine failed. Its Wikipedia engine gives an infobox in place of a result. */
const searxngSchema = z
  .object({
    results: hitsSchema.optional(),
    infoboxes: z.array(z.object({ infobox: optionalText, id: optionalText, content: optionalText })).catch([]),
    unresponsive_engines: z.array(z.union([z.string(), z.array(z.unknown())])).optional(),
  })
  .refine(({ results, unresponsive_engines }) => results ?? unresponsive_engines)
  .transform(({ results = [], infoboxes, unresponsive_engines = [] }) => ({
    hits: [...results, ...infoboxes.map(({ infobox, id, content }) => ({ title: infobox, url: id, content }))],
    failed: unresponsive_engines.map((engine) => [engine].flat().slice(0, 2).join(": ")).join("; "),
  }));

const APIS: Record<SearchKind, Api> = {
  searxng: {
    request: (q) => ({ path: `/search?${new URLSearchParams({ q, format: "json" })}` }),
    answer: searxngSchema,
  },
  brave: {
    request: (q, key) => ({
      path: `/res/v1/web/search?${new URLSearchParams({ q, count: String(COUNT), text_decorations: "false" })}`,
      headers: { "x-subscription-token": key },
    }),
    // Brave leaves `web` out when it finds nothing.
    answer: z
      .object({ type: z.literal("search"), web: resultsSchema.nullish() })
      .transform(({ web }) => ({ hits: web?.results ?? [] })),
  },
  tavily: {
    request: (query, key) => ({
      path: "/search",
      method: "POST",
      headers: { authorization: `Bearer ${key}`, "content-type": "application/json" },
      body: JSON.stringify({ query, max_results: COUNT }),
    }),
    answer: resultsSchema.transform(({ results }) => ({ hits: results })),
  },
};

export function searchKey({ sealedApiKey, workspaceId }: SearchProvider): string {
  return sealedApiKey ? unseal(sealedApiKey, workspaceId) : "";
}

function readAnswer(kind: SearchKind, text: string): Found {
  try {
    return APIS[kind].answer.parse(JSON.parse(text));
  } catch {
    throw new AppError("invalid", "integrations.faults.notResults", {
      values: { service: SEARCH_SERVICES[kind].name },
    });
  }
}

export function searchWeb(provider: SearchProvider, query: string, runSignal?: AbortSignal): Promise<Found> {
  const { kind } = provider;
  const { name: service, baseUrl } = SEARCH_SERVICES[kind];
  const { path, headers, ...request } = APIS[kind].request(query, searchKey(provider));
  return withinFetchTime(runSignal, async (signal) => {
    const response = await cappedFetch(`${provider.baseUrl ?? baseUrl}${path}`, {
      ...request,
      headers: { accept: "application/json", ...headers },
      // A redirect would take the key along.
      redirect: "manual",
      signal,
    });
    const { status } = response;
    if (kind === "searxng" && status === 403) throw new AppError("invalid", "integrations.faults.searxngJson");
    if (!response.ok) throw new AppError("invalid", "integrations.faults.status", { values: { service, status } });
    const { hits, failed } = readAnswer(kind, await response.text());
    if (hits.length === 0 && failed) {
      throw new AppError("invalid", "integrations.faults.enginesFailed", { values: { service, engines: failed } });
    }
    return { hits: hits.slice(0, COUNT), failed };
  });
}

type SearchResult = Record<"title" | "url" | "date" | "excerpt", string | null>;

function resultOf(hit: Hits[number]): SearchResult {
  const date = hit.publishedDate ?? hit.published_date ?? hit.page_age ?? null;
  return { title: hit.title ?? null, url: hit.url ?? null, date, excerpt: hit.content ?? hit.description ?? null };
}

function resultText({ title, url, date, excerpt }: SearchResult, index: number): string {
  return [`${index + 1}. ${title ?? ""}`, url, date, excerpt].filter(Boolean).join("\n");
}

const inputSchema = z.object({
  query: z.string().trim().min(1).max(400).describe("A few words, as for any search engine"),
});

export function webSearchTool(provider: SearchProvider, scrub: Scrub): Tool {
  return defineTool({
    name: "web_search",
    description: `Searches the web, and returns up to ${COUNT} results, each with its title, address and an excerpt. To read one in full, give its address to web_fetch.`,
    input: inputSchema,
    effect: () => ({ kind: "read" }),
    async run({ query }, signal) {
      const hide = hiding([searchKey(provider)], scrub);
      try {
        const { hits, failed } = await searchWeb(provider, query, signal);
        const caution = failed ? [`[Results may be missing, since these engines failed: ${failed}]`] : [];
        const results = hits.map(resultOf);
        const text = [...results.map(resultText), ...caution].join("\n\n") || "The search found nothing.";
        return scrubResult({ text, isError: false, data: { results } }, hide);
      } catch (error) {
        signal.throwIfAborted();
        return failure(`The search failed: ${explainFault(error, "en", hide)}`);
      }
    },
  });
}
