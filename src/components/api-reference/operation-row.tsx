import { ChevronRightIcon } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { Content, Operation } from "@/api/rest/openapi";
import { cn } from "@/lib/utils";
import { FieldRow, Prose, SchemaView } from "./schema-view";

const METHOD_COLOURS: Record<string, string> = {
  get: "text-muted-foreground",
  post: "text-primary",
  delete: "text-destructive",
};

function Part({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <div className="space-y-1.5">
      <h3 className="font-medium text-muted-foreground text-xs">{title}</h3>
      {children}
    </div>
  );
}

function ContentView({ content, isRequest }: { content: Content; isRequest?: boolean }): ReactNode {
  return Object.entries(content).map(([mediaType, { schema }]) =>
    schema ? (
      <SchemaView key={mediaType} schema={schema} isRequest={isRequest} />
    ) : (
      <p key={mediaType} className="font-mono text-xs">
        {mediaType}
      </p>
    ),
  );
}

export function OperationRow({
  method,
  path,
  operation,
}: {
  method: string;
  path: string;
  operation: Operation;
}): ReactNode {
  const t = useTranslations("apiReference");
  const { operationId, summary, description, security, parameters = [], requestBody, responses } = operation;
  // Those of the path are plain from the path itself.
  const listed = parameters.filter((parameter) => parameter.in !== "path");
  return (
    <details id={operationId} className="group">
      <summary className="flex cursor-pointer list-none items-baseline gap-3 px-3 py-2 -outline-offset-2 hover:bg-accent/60">
        <span
          className={cn(
            "w-12 shrink-0 font-medium font-mono text-xs uppercase",
            METHOD_COLOURS[method] ?? "text-warning",
          )}
        >
          {method}
        </span>
        <span className="flex min-w-0 flex-1 items-baseline justify-between gap-x-4 max-lg:flex-col">
          <span className="wrap-anywhere font-mono text-xs">{path}</span>
          <span className="text-muted-foreground lg:text-right">{summary}</span>
        </span>
        <ChevronRightIcon className="size-3.5 shrink-0 self-center text-muted-foreground group-open:rotate-90" />
      </summary>
      <div className="space-y-4 border-t bg-sidebar p-3 md:pl-18">
        {description && <Prose text={description} />}
        {security && <Prose text={t("noKey")} />}
        {listed.length > 0 && (
          <Part title={t("parameters")}>
            <ul className="space-y-1.5">
              {listed.map(({ name, required, schema, description = schema.description, in: place }) => (
                <FieldRow
                  key={name}
                  name={name}
                  schema={{ ...schema, description }}
                  marks={[t(`in.${place}`), required && t("required")]}
                />
              ))}
            </ul>
          </Part>
        )}
        {requestBody && (
          <Part title={t("body")}>
            <ContentView content={requestBody.content} isRequest />
          </Part>
        )}
        {Object.entries(responses).map(([status, { content }]) => (
          <Part key={status} title={status === "default" ? t("errors") : t("answer", { status })}>
            <ContentView content={content} />
          </Part>
        ))}
      </div>
    </details>
  );
}
