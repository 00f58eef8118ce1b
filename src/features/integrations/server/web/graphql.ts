import { parse } from "graphql/language/parser.js";
import { parse as parseStrictJson } from "lossless-json";
import { z } from "zod";

// Whatever a server might read otherwise than we do counts as a write.

type Request = { url: URL; headers: Record<string, string>; body?: string };

/** Elsewhere, a body that looks like a query could set off anything: a deploy hook ignores its body. */
const ENDPOINT = /^(\/[\w.~-]+)*\/(graphql|gql)(\.json|\/v\d+)?\/?$/i;
const BODY_TYPE = /^application\/(json|graphql)(; *charset=utf-8)?$/i;
const MAX_BODY_CHARS = 200_000;

/** Any other field may name a persisted query, which the server would run in place of this one. */
const operationSchema = z.strictObject({
  query: z.string(),
  variables: z.unknown().optional(),
  operationName: z.string().nullish(),
});
const batchSchema = z.array(operationSchema).min(1);

/** Null if it is no GraphQL. */
function hasOnlyQueries(source: string): boolean | null {
  try {
    const { definitions } = parse(source, { noLocation: true });
    // Servers differ on whether a lone carriage return ends a comment.
    if (/\r(?!\n)/.test(source)) return false;
    return definitions.every(
      (part) =>
        part.kind === "FragmentDefinition" || (part.kind === "OperationDefinition" && part.operation === "query"),
    );
  } catch {
    return null;
  }
}

function queriesIn(json: string): string[] | null {
  try {
    // This one refuses a key that comes twice, of which servers take either.
    parseStrictJson(json);
    return batchSchema.parse([JSON.parse(json)].flat()).map(({ query }) => query);
  } catch {
    return null;
  }
}

/** Whether a POST is surely nothing but GraphQL queries. */
export function postsOnlyQueries({ url, headers, body = "" }: Request): boolean {
  const types = Object.entries(headers).flatMap(([name, value]) => (/^content-type$/i.test(name) ? value.trim() : []));
  const isPlain = types.length <= 1 && types.every((type) => BODY_TYPE.test(type)) && body.length <= MAX_BODY_CHARS;
  if (!isPlain || !ENDPOINT.test(url.pathname) || url.search) return false;
  const queries = /graphql/i.test(types[0] ?? "") ? [body] : queriesIn(body);
  return queries?.every(hasOnlyQueries) ?? false;
}

/** Servers should refuse a mutation in a GET, but not all do. */
export function mayMutate({ pathname, searchParams }: URL): boolean {
  const queries = searchParams.getAll("query");
  if (!ENDPOINT.test(pathname))
    return queries.some((query) => /^\s*mutation\b/.test(query) && hasOnlyQueries(query) === false);
  const isKnown = (name: string): boolean => name in operationSchema.shape;
  return ![...searchParams.keys()].every(isKnown) || !queries.every(hasOnlyQueries);
}
