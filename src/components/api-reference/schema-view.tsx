// biome-ignore-all lint/suspicious/noArrayIndexKey: these lists are drawn once, on the server
import { useTranslations } from "next-intl";
import { Fragment, type ReactNode } from "react";
import type { Schema } from "@/api/rest/openapi";

export const schemaAnchor = (name: string): string => `schema-${name}`;

const branchesOf = (schema: Schema): Schema[] | undefined => schema.anyOf ?? schema.oneOf;
const isSchema = (value: unknown): value is Schema => typeof value === "object" && value !== null;

/** Code in backticks is all the Markdown that descriptions use. */
export function Prose({ text }: { text: string }): ReactNode {
  return (
    <p className="text-muted-foreground">
      {text.split("`").map((piece, place) =>
        place % 2 === 0 ? (
          piece
        ) : (
          <code key={place} className="font-mono text-foreground text-xs">
            {piece}
          </code>
        ),
      )}
    </p>
  );
}

function typeOf(schema: Schema): ReactNode {
  const name = schema.$ref?.split("/").at(-1);
  if (name) {
    return (
      <a href={`#${schemaAnchor(name)}`} className="text-primary underline underline-offset-2">
        {name}
      </a>
    );
  }
  const branches = branchesOf(schema);
  // Their fields are listed below.
  if (branches?.every((branch) => branch.properties)) return "object";
  if (branches)
    return branches.map((branch, place) => (
      <Fragment key={place}>
        {place > 0 && " | "}
        {typeOf(branch)}
      </Fragment>
    ));
  if (isSchema(schema.items)) return <>{typeOf(schema.items)}[]</>;
  if (isSchema(schema.additionalProperties) && !schema.properties)
    return (
      <>
        {"{ [key]: "}
        {typeOf(schema.additionalProperties)}
        {" }"}
      </>
    );
  const values = "const" in schema ? [schema.const] : schema.enum;
  return (
    values?.map((value) => JSON.stringify(value)).join(" | ") ??
    schema.format ??
    [schema.type ?? "any"].flat().join(" | ")
  );
}

/** The objects that a schema spells out in place, whose fields are then listed under it. */
function objectsIn(schema: Schema): Schema[] {
  if (schema.properties) return [schema];
  return (branchesOf(schema) ?? [schema.items, schema.additionalProperties]).filter(isSchema).flatMap(objectsIn);
}

function Fields({ schema, isRequest }: { schema: Schema; isRequest?: boolean }): ReactNode {
  const t = useTranslations("apiReference");
  const fields = Object.entries(schema.properties ?? {}) as [string, Schema][];
  return (
    <ul className="space-y-1.5">
      {fields
        .filter(([, field]) => !field.readOnly)
        .map(([name, field]) => {
          // Most of a request's fields are optional and most of an answer's are not, so each marks the rarer kind.
          const isRequired = schema.required?.includes(name);
          const mark = isRequest ? isRequired && t("required") : !isRequired && t("optional");
          return <FieldRow key={name} name={name} schema={field} marks={[mark]} isRequest={isRequest} />;
        })}
    </ul>
  );
}

function Nested({ schema, isRequest }: { schema: Schema; isRequest?: boolean }): ReactNode {
  const t = useTranslations("apiReference");
  return objectsIn(schema).map((object, place) => (
    <Fragment key={place}>
      {place > 0 && <p className="mt-1 text-muted-foreground text-xs">{t("or")}</p>}
      <div className="mt-1.5 border-l pl-3">
        <Fields schema={object} isRequest={isRequest} />
      </div>
    </Fragment>
  ));
}

type FieldRowProps = { name: string; schema: Schema; marks: (string | false | undefined)[]; isRequest?: boolean };

export function FieldRow({ name, schema, marks, isRequest }: FieldRowProps): ReactNode {
  const t = useTranslations("apiReference");
  const { minimum, maximum, maxLength, maxItems } = schema;
  const notes = [
    ...marks,
    "default" in schema && t("default", { value: JSON.stringify(schema.default) }),
    minimum !== undefined && `≥ ${minimum}`,
    maximum !== undefined && `≤ ${maximum}`,
    (maxLength ?? maxItems) !== undefined && t("longest", { limit: maxLength ?? maxItems ?? 0 }),
  ];
  return (
    <li>
      <p className="wrap-anywhere flex flex-wrap gap-x-2 text-muted-foreground text-xs leading-5">
        <span className="font-medium font-mono text-foreground">{name}</span>
        <span className="font-mono">{typeOf(schema)}</span>
        {notes.filter(Boolean).join(" · ")}
      </p>
      {schema.description && <Prose text={schema.description} />}
      <Nested schema={schema} isRequest={isRequest} />
    </li>
  );
}

export function SchemaView({ schema, isRequest }: { schema: Schema; isRequest?: boolean }): ReactNode {
  const t = useTranslations("apiReference");
  return (
    <div className="space-y-2">
      {schema.description && <Prose text={schema.description} />}
      {schema.properties ? (
        <Fields schema={schema} isRequest={isRequest} />
      ) : (
        <>
          {objectsIn(schema).length > 1 ? (
            <Prose text={t("oneOf")} />
          ) : (
            <p className="font-mono text-xs">{typeOf(schema)}</p>
          )}
          <Nested schema={schema} isRequest={isRequest} />
        </>
      )}
    </div>
  );
}
