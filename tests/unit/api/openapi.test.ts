import { Validator } from "@seriousme/openapi-schema-validator";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { handleOpenApi, openApiDocument } from "@/api/rest/openapi";
import { routes, SECTIONS } from "@/api/rest/routes";
import { schemaNames } from "@/lib/schemas";
import snapshot from "../../../docs/openapi.json";
import { breakingChanges } from "../../support/breaking-changes";

const api = await handleOpenApi().json();

describe("the document", () => {
  it("is valid OpenAPI 3.1, and each reference resolves", async () => {
    const validator = new Validator();
    expect(await validator.validate(structuredClone(api))).toEqual({ valid: true });
    expect(validator.version).toBe("3.1");
    expect(JSON.stringify(validator.resolveRefs())).not.toContain("$ref");
  });

  it("has every route, with a parameter for each part of its path and a name of its own", () => {
    for (const { method, path } of routes) {
      const { parameters = [] } = api.paths[path][method.toLowerCase()];
      const declared = parameters.filter((one) => one.in === "path").map(({ name }) => `{${name}}`);
      expect(declared.sort(), path).toEqual((path.match(/\{\w+\}/g) ?? []).sort());
    }
    const names = [...routes.map(({ name }) => name), ...schemaNames.values()];
    expect(names).toEqual([...new Set(names)]);
  });

  it("deals a route's fields out to its path, query and body", () => {
    const { get, post } = api.paths["/tasks"];
    expect(get.parameters).toContainEqual({
      name: "limit",
      in: "query",
      required: false,
      schema: { type: "integer", default: 50, minimum: 1, maximum: 1000 },
    });
    expect(post.parameters).toMatchObject([{ name: "Idempotency-Key", in: "header" }]);
    expect(post.requestBody.content["application/json"].schema.required).toEqual(["name", "prompt", "schedule"]);
    expect(post.responses[201].content["application/json"].schema).toEqual({ $ref: "#/components/schemas/Task" });
    expect(api.paths["/tasks/{id}"].patch.requestBody.content["application/json"].schema.properties.id).toBeUndefined();
    expect(api.paths["/tasks/{id}/pause"].post.requestBody).toBeUndefined();
  });

  it("breaks no client of the snapshot in docs/openapi.json", () => {
    expect(breakingChanges(snapshot, api)).toEqual([]);
  });
});

describe("the check against the snapshot", () => {
  it("fails when a real route is dropped, and names each route that a changed schema reaches", () => {
    const changed = JSON.parse(JSON.stringify(openApiDocument({ ...SECTIONS, Inbox: [] })));
    delete changed.components.schemas.Delivery.properties.attempts;
    expect(breakingChanges(snapshot, changed)).toEqual(
      expect.arrayContaining([
        "GET /inbox is gone",
        "GET /runs/{id} 200.deliveries[].attempts is gone",
        "GET /tasks 200.items[].recentRuns[].deliveries[].attempts is gone",
      ]),
    );
  });

  const text = z.string();
  const kind = (name: string, more = {}) => z.object({ kind: z.literal(name), ...more });
  const kinds = (...options) => z.discriminatedUnion("kind", options);
  const object = (field) => z.object(field ? { field } : {});
  const documentOf = (fields: object) => {
    const plain = { method: "POST", path: "/things", name: "thing", summary: "", status: 200 };
    return openApiDocument({ Things: [{ ...plain, input: object(null), output: object(null), ...fields }] });
  };
  const breaks = (before: object, after: object) => breakingChanges(documentOf(before), documentOf(after)).length > 0;

  // biome-ignore format: a row to a line
  it.each([
    // The change, the field before and after, and whether it breaks in a request and in an answer.
    ["a new optional field", null, text.optional(), false, false],
    ["a new required field", null, text, true, false],
    ["a removed field", text.optional(), null, true, true],
    ["a field made optional", text, text.optional(), false, true],
    ["a field made required", text.optional(), text, true, false],
    ["a field made nullable", text, text.nullable(), false, true],
    ["a field no longer nullable", text.nullable(), text, true, false],
    ["another type", text, z.int(), true, true],
    ["fractions allowed", z.int(), z.number(), false, true],
    ["any type allowed", text, z.unknown(), false, true],
    ["another type of item", z.array(text), z.array(z.int()), true, true],
    ["another type in a record", z.record(text, text), z.record(text, z.int()), true, true],
    ["a new value", z.enum(["a"]), z.enum(["a", "b"]), false, false],
    ["a renamed value", z.enum(["a", "b"]), z.enum(["a", "c"]), true, true],
    ["text narrowed to values", text, z.enum(["a"]), true, false],
    ["a lower maximum", z.int().max(10), z.int().max(9), true, false],
    ["a higher maximum", text.max(10), text.max(11), false, false],
    ["a new minimum", text, text.min(1), true, false],
    ["another default", z.int().default(1), z.int().default(2), true, false],
    ["a lost format", text.meta({ format: "date" }), text, false, true],
    ["other fields refused", z.object({}), z.strictObject({}), true, false],
    ["a new kind", kinds(kind("a"), kind("b")), kinds(kind("c"), kind("a"), kind("b")), false, false],
    ["a renamed kind", kinds(kind("a"), kind("b")), kinds(kind("a"), kind("c")), true, true],
    ["a field gone from one kind", kinds(kind("a"), kind("b", { text })), kinds(kind("a"), kind("b")), true, true],
    ["a new description", text, text.describe("Words"), false, false],
  ])("judges %s", (_, before, after, inRequest, inAnswer) => {
    for (const method of ["POST", "GET"])
      expect(breaks({ method, input: object(before) }, { method, input: object(after) }), method).toBe(inRequest);
    expect(breaks({ output: object(before) }, { output: object(after) })).toBe(inAnswer);
  });

  it.each([
    [{}, { status: 201 }],
    [{}, { name: "other" }],
    [{}, { method: "PUT" }],
    [{}, { output: "text/csv" }],
    [{ needsNoKey: true }, {}],
    [{ takesIdempotencyKey: true }, {}],
  ])("fails on a route that goes from %j to %j", (before, after) => {
    expect(breaks(before, after)).toBe(true);
  });

  it("passes a new route", () => {
    expect(breakingChanges(openApiDocument({ ...SECTIONS, Inbox: [] }), api)).toEqual([]);
  });
});
