import { z } from "zod";
import { errorSchema } from "@/api/error-response";
import { schemaNames } from "@/lib/schemas";
import { IDEMPOTENCY_HEADER, KEY_HOURS, MAX_KEY_CHARS } from "@/server/idempotency";
import { REPLAYED_HEADER } from "./idempotent-route";
import { type Endpoint, readsQuery } from "./route";
import { SECTIONS } from "./routes";
import { triggerEndpoint } from "./routes/triggers";

export type Schema = z.core.JSONSchema.JSONSchema;
type Parameter = {
  name: string;
  in: "path" | "query" | "header";
  required: boolean;
  description?: string;
  schema: Schema;
};
export type Content = Record<string, { schema?: Schema }>;

export type Operation = {
  operationId: string;
  summary: string;
  description?: string;
  tags: string[];
  security?: [];
  parameters?: Parameter[];
  requestBody?: { required: boolean; content: Content };
  responses: Record<string, { description: string; headers?: object; content: Content }>;
};

export type OpenApiDocument = {
  openapi: string;
  info: { title: string; version: string; description: string };
  servers: { url: string }[];
  security: object[];
  tags: { name: string }[];
  paths: Record<string, Record<string, Operation>>;
  components: { securitySchemes: object; schemas: Record<string, Schema> };
};

const JSON_TYPE = "application/json";
const refTo = (name: string): string => `#/components/schemas/${name}`;

const IDEMPOTENCY_KEY: Parameter = {
  name: IDEMPOTENCY_HEADER,
  in: "header",
  required: false,
  description: `For ${KEY_HOURS} hours, a repeat with the same key makes nothing new, and a different request with it is a 409.`,
  schema: { type: "string", minLength: 1, maxLength: MAX_KEY_CHARS },
};
const REPLAYED = {
  [REPLAYED_HEADER]: { description: "`true` on the answer to a repeat.", schema: { type: "string" } },
};

export function openApiDocument(sections: Record<string, Endpoint[]> = SECTIONS): OpenApiDocument {
  const tagged = Object.entries(sections).flatMap(([tag, endpoints]) =>
    endpoints.map((endpoint) => ({ tag, endpoint })),
  );
  tagged.push({ tag: "Triggers", endpoint: triggerEndpoint });
  const converted = toJsonSchemas(tagged.map(({ endpoint }) => endpoint));

  const paths: OpenApiDocument["paths"] = {};
  for (const { tag, endpoint } of tagged) {
    const { input, output } = (converted[endpoint.name] as Schema).properties as { input: Schema; output: Schema };
    const operation = toOperation(endpoint, tag, input, output);
    paths[endpoint.path] = { ...paths[endpoint.path], [endpoint.method.toLowerCase()]: operation };
  }
  const schemas = [...schemaNames.values()].sort().map((name) => {
    const { $id, $schema, ...schema } = converted[name] as Schema;
    return [name, schema];
  });

  return {
    openapi: "3.1.0",
    info: {
      title: "Carillon",
      version: "1",
      description:
        "A key stands for one user in one workspace. Instants are ISO 8601 in UTC with milliseconds. Answers may gain fields, and their enums values.",
    },
    servers: [{ url: "/api/v1" }],
    security: [{ apiKey: [] }],
    tags: Object.keys(sections).map((name) => ({ name })),
    paths,
    components: {
      securitySchemes: { apiKey: { type: "http", scheme: "bearer" } },
      schemas: Object.fromEntries(schemas),
    },
  };
}

/** Gives each named schema by its name, and each endpoint's `{input, output}` by the endpoint's. */
function toJsonSchemas(endpoints: Endpoint[]): Record<string, Schema> {
  const registry = z.registry<{ id: string }>();
  for (const [schema, id] of schemaNames) registry.add(schema, { id });
  for (const { name, input, output } of endpoints) {
    registry.add(z.object({ input, output: typeof output === "string" ? z.unknown() : output }), { id: name });
  }
  return z.toJSONSchema(registry, {
    uri: refTo,
    // For answers too: they have no defaults or transforms, and this way their objects stay open to new fields.
    io: "input",
    override({ jsonSchema }) {
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  }).schemas;
}

function toOperation(endpoint: Endpoint, tag: string, input: Schema, output: Schema): Operation {
  const { name, summary, description, status, takesIdempotencyKey } = endpoint;
  const { parameters, requestBody } = toRequest(endpoint, input);
  if (takesIdempotencyKey) parameters.push(IDEMPOTENCY_KEY);
  const content = typeof endpoint.output === "string" ? { [endpoint.output]: {} } : { [JSON_TYPE]: { schema: output } };
  const refusal = { [JSON_TYPE]: { schema: { $ref: refTo(schemaNames.get(errorSchema) as string) } } };
  return {
    operationId: name,
    summary,
    description,
    tags: [tag],
    security: endpoint.needsNoKey ? [] : undefined,
    parameters: parameters.length > 0 ? parameters : undefined,
    requestBody,
    responses: {
      [status]: { description: "Success", headers: takesIdempotencyKey ? REPLAYED : undefined, content },
      default: { description: "A refusal or a fault", content: refusal },
    },
  };
}

/** A route has one input schema. This deals its fields out to the path, the query and the body. */
function toRequest(endpoint: Endpoint, input: Schema): { parameters: Parameter[] } & Pick<Operation, "requestBody"> {
  const parameters: Parameter[] = [];
  const properties: Record<string, Schema> = {};
  const isRequired = (name: string): boolean => input.required?.includes(name) ?? false;
  for (const [name, schema] of Object.entries(input.properties ?? {}) as [string, Schema][]) {
    if (endpoint.path.includes(`{${name}}`)) parameters.push({ name, in: "path", required: true, schema });
    else if (readsQuery(endpoint)) parameters.push({ name, in: "query", required: isRequired(name), schema });
    else properties[name] = schema;
  }

  if (endpoint.upload) return { parameters, requestBody: { required: false, content: { [endpoint.upload]: {} } } };
  if (Object.keys(properties).length === 0 && input.type === "object") return { parameters };
  const required = Object.keys(properties).filter(isRequired);
  const schema = { ...input, properties, required: required.length > 0 ? required : undefined };
  return { parameters, requestBody: { required: required.length > 0, content: { [JSON_TYPE]: { schema } } } };
}

let served: OpenApiDocument | undefined;

/** Made once, since anyone may ask for it. */
export function servedDocument(): OpenApiDocument {
  served ??= openApiDocument();
  return served;
}

/** It needs no key, since it is the same for every instance. */
export function handleOpenApi(): Response {
  return Response.json(servedDocument());
}
