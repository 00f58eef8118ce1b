import { expect, it } from "vitest";
import { httpRequestTool } from "@/features/integrations/server/web/http-request-tool";

const tool = httpRequestTool({ secrets: [] });
const url = "https://api.example.com/graphql";
const post = (body: unknown, more = {}) => ({
  method: "POST",
  url,
  body: typeof body === "string" ? body : JSON.stringify(body),
  ...more,
});
const get = (query: Record<string, string>, at = url) => ({
  method: "GET",
  url: `${at}?${new URLSearchParams(query)}`,
});
const typed = (type: string) => ({ headers: { "Content-Type": type } });
const query = "{ viewer { login } }";
const mutation = "mutation { close(id: 1) { id } }";

it.each([
  ["a query", post({ query })],
  [
    "one with variables and a fragment",
    post({ query: "query Q($n: Int) { ...F } fragment F on T { a }", variables: {} }),
  ],
  ["one that only speaks of a mutation", post({ query: '# mutation\n{ mutation: search(q: "} mutation {") { id } }' })],
  ["a batch of queries", post([{ query }, { query, operationName: null }])],
  ["one sent bare", post(query, typed("application/graphql"))],
  ["one for a versioned endpoint", post({ query }, { url: "shop.example.com/admin/api/2024-10/graphql.json" })],
  ["one in a GET", get({ query })],
  ["a search that is no GraphQL", get({ query: "mutation rates" }, "https://example.com/search")],
])("takes %s for a read", (_name, input) => {
  expect(tool.effect(input)).toEqual({ kind: "read" });
});

it.each([
  ["a mutation", post({ query: mutation })],
  ["a subscription", post({ query: "subscription { a }" })],
  ["a mutation beside the query that is named", post({ query: `query A { a } ${mutation}`, operationName: "A" })],
  ["a batch with a mutation", post([{ query }, { query: mutation }])],
  ["an empty batch", post([])],
  ["a persisted query", post({ query, extensions: { persistedQuery: { sha256Hash: "ab" } } })],
  ["a document's id", post({ query, documentId: "ab" })],
  ["a key that comes twice", post(`{"query": "${mutation}", "query": "${query}"}`)],
  ["what doesn't parse", post({ query: "{ a" })],
  ["what is nested too deep to parse", post({ query: "{a".repeat(50_000) + "}".repeat(50_000) })],
  ["a body sent as a form", post({ query }, typed("application/x-www-form-urlencoded"))],
  ["a body that the address may overrule", post({ query }, { url: `${url}?query=x` })],
  ["a query for some other endpoint", post({ query }, { url: "https://api.example.com/hooks/deploy" })],
  ["another method", post({ query }, { method: "PUT" })],
  ["an overridden method", post({ query }, { headers: { "X-HTTP-Method-Override": "DELETE" } })],
  ["a mutation in a GET", get({ query: mutation })],
  ["one for any endpoint", get({ query: mutation }, "https://api.example.com/v2")],
  ["a persisted query in a GET", get({ extensions: "{}" })],
])("takes %s for a write", (_name, input) => {
  expect(tool.effect(input)).toEqual({ kind: "write", scope: "api.example.com" });
});
