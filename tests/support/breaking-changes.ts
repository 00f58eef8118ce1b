import type { Content, OpenApiDocument, Operation, Schema } from "@/api/rest/openapi";

/** A request may come to accept more, and an answer to promise more. */
type Side = "request" | "answer";
type Place = { at: string; side: Side; before: OpenApiDocument; after: OpenApiDocument };

const LOWER_BOUNDS = ["minimum", "exclusiveMinimum", "minLength", "minItems"] as const;
const UPPER_BOUNDS = ["maximum", "exclusiveMaximum", "maxLength", "maxItems"] as const;

/** What would break a client that was written against `before`. Empty if `after` only adds to it. */
export function breakingChanges(before: OpenApiDocument, after: OpenApiDocument): string[] {
  return Object.entries(before.paths).flatMap(([path, methods]) =>
    Object.entries(methods).flatMap(([method, old]) => {
      const at = `${method.toUpperCase()} ${path}`;
      const current = after.paths[path]?.[method];
      if (!current) return [`${at} is gone`];
      return [
        ...when(old.operationId !== current.operationId, `${at} has another operationId`),
        ...when(old.security && !current.security, `${at} now needs a key`),
        ...inRequest(old, current, { at, side: "request", before, after }),
        ...Object.entries(old.responses).flatMap(([status, { content }]) =>
          inContent(content, current.responses[status]?.content, {
            at: `${at} ${status}`,
            side: "answer",
            before,
            after,
          }),
        ),
      ];
    }),
  );
}

const when = (condition: unknown, change: string): string[] => (condition ? [change] : []);
const within = (place: Place, step: string): Place => ({ ...place, at: place.at + step });

function inRequest(old: Operation, current: Operation, place: Place): string[] {
  const body = within(place, " body");
  const asObject = ({ parameters = [] }: Operation): Schema => ({
    type: "object",
    properties: Object.fromEntries(parameters.map((one) => [`${one.in}.${one.name}`, one.schema])),
    required: parameters.filter((one) => one.required).map((one) => `${one.in}.${one.name}`),
  });
  return [
    ...inSchema(asObject(old), asObject(current), within(place, " parameters")),
    ...when(current.requestBody?.required && !old.requestBody?.required, `${body.at} is now required`),
    ...inContent(old.requestBody?.content ?? {}, current.requestBody?.content, body),
  ];
}

function inContent(old: Content, current: Content | undefined, place: Place): string[] {
  return Object.entries(old).flatMap(([mediaType, { schema = {} }]) => {
    const kept = current?.[mediaType];
    return kept ? inSchema(schema, kept.schema ?? {}, place) : [`${place.at} is no longer ${mediaType}`];
  });
}

/** The schema as plain alternatives, each with one type or none. */
function branchesOf(schema: Schema, api: OpenApiDocument): Schema[] {
  if (schema.$ref) return branchesOf(api.components.schemas[schema.$ref.replace(/.*\//, "")] ?? {}, api);
  const union = schema.anyOf ?? schema.oneOf;
  if (union) return union.flatMap((branch) => branchesOf(branch, api));
  return [schema.type].flat().map((type) => ({ ...schema, type }));
}

const valuesOf = (schema: Schema): unknown[] | undefined => ("const" in schema ? [schema.const] : schema.enum);
const fieldsOf = (schema: Schema): Record<string, Schema> => (schema.properties ?? {}) as Record<string, Schema>;
const covers = (wide: Schema, narrow: Schema): boolean =>
  !wide.type || wide.type === narrow.type || (wide.type === "number" && narrow.type === "integer");

/** What tells one object of a union from another, such as `kind: "cron"`. */
const tagOf = (schema: Schema): unknown => Object.values(fieldsOf(schema)).find((field) => "const" in field)?.const;

function inSchema(old: Schema, current: Schema, place: Place): string[] {
  const [olds, currents] = [branchesOf(old, place.before), branchesOf(current, place.after)];
  const least = (options: string[][]): string[] | undefined => options.sort((a, b) => a.length - b.length)[0];
  const changes = (was: Schema, is: Schema): string[] => inBranch(was, is, place);

  if (place.side === "request") {
    return olds.flatMap((was) => {
      const successors = currents.filter(
        (is) => covers(is, was) && (tagOf(is) === undefined || tagOf(is) === tagOf(was)),
      );
      return (
        least(successors.map((is) => changes(was, is))) ?? [
          `${place.at} no longer takes ${tagOf(was) ?? was.type ?? "anything"}`,
        ]
      );
    });
  }
  return currents.flatMap((is) => {
    const sameType = olds.filter((was) => covers(was, is));
    const sameTag = sameType.filter((was) => tagOf(was) === undefined || tagOf(was) === tagOf(is));
    // Like a new value of an enum, a new kind beside the old ones is an addition.
    const keepsKinds = sameType.every((was) => currents.some((other) => tagOf(other) === tagOf(was)));
    if (sameType.length > 0 && sameTag.length === 0 && keepsKinds) return [];
    return (
      least(sameTag.map((was) => changes(was, is))) ?? [`${place.at} may now be ${tagOf(is) ?? is.type ?? "anything"}`]
    );
  });
}

function inBranch(was: Schema, is: Schema, place: Place): string[] {
  const lost = valuesOf(is) ? (valuesOf(was) ?? []).filter((value) => !valuesOf(is)?.includes(value)) : [];
  const nested = (["items", "additionalProperties"] as const).flatMap((key) => {
    const [old, current] = [was[key], is[key]] as unknown[];
    return typeof old === "object" && typeof current === "object"
      ? inSchema(old as Schema, current as Schema, within(place, "[]"))
      : [];
  });
  return [
    ...lost.map((value) => `${place.at} has lost the value ${value}`),
    ...(place.side === "request"
      ? tightened(was, is).map((keyword) => `${place.at} has a stricter or different ${keyword}`)
      : when(was.format && was.format !== is.format, `${place.at} is no longer a ${was.format}`)),
    ...inFields(was, is, place),
    ...nested,
  ];
}

function tightened(was: Schema, is: Schema): string[] {
  const bound = (value: unknown, none: number): number => (typeof value === "number" ? value : none);
  return [
    ...LOWER_BOUNDS.filter((key) => bound(is[key], -Infinity) > bound(was[key], -Infinity)),
    ...UPPER_BOUNDS.filter((key) => bound(is[key], Infinity) < bound(was[key], Infinity)),
    ...(["pattern", "format"] as const).filter((key) => is[key] && is[key] !== was[key]),
    ...when(valuesOf(is) && !valuesOf(was), "enum"),
    ...when("default" in was && JSON.stringify(was.default) !== JSON.stringify(is.default), "default"),
    ...when(is.additionalProperties === false && was.additionalProperties !== false, "additionalProperties"),
  ];
}

function inFields(was: Schema, is: Schema, place: Place): string[] {
  const [wasRequired, isRequired] = [was.required ?? [], is.required ?? []];
  const presence =
    place.side === "request"
      ? isRequired.filter((name) => !wasRequired.includes(name)).map((name) => `${place.at}.${name} is now required`)
      : wasRequired
          .filter((name) => fieldsOf(is)[name] && !isRequired.includes(name))
          .map((name) => `${place.at}.${name} may now be missing`);
  return Object.entries(fieldsOf(was))
    .flatMap(([name, old]) => {
      const current = fieldsOf(is)[name];
      return current ? inSchema(old, current, within(place, `.${name}`)) : [`${place.at}.${name} is gone`];
    })
    .concat(presence);
}
