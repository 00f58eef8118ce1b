import { FileJsonIcon } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { OpenApiDocument } from "@/api/rest/openapi";
import { Logo } from "@/components/logo";
import { PageTitle } from "@/components/page-title";
import { Button } from "@/components/ui/button";
import { OperationRow } from "./operation-row";
import { Prose, SchemaView, schemaAnchor } from "./schema-view";

export const slugOf = (section: string): string => section.toLowerCase().replaceAll(" ", "-");

/** The names of the schemas that `part` refers to, directly or through others. */
function schemasIn(part: unknown, api: OpenApiDocument, found = new Set<string>()): Set<string> {
  for (const [, name = ""] of JSON.stringify(part).matchAll(/"#\/components\/schemas\/([^"]+)"/g)) {
    if (!found.has(name)) schemasIn(api.components.schemas[name], api, found.add(name));
  }
  return found;
}

/** One section of the OpenAPI document, drawn on the server. It works without any script. */
export function ApiReference({ api, section }: { api: OpenApiDocument; section: string }): ReactNode {
  const t = useTranslations("apiReference");
  const operations = Object.entries(api.paths)
    .flatMap(([path, methods]) => Object.entries(methods).map(([method, operation]) => ({ method, path, operation })))
    .filter(({ operation }) => operation.tags.includes(section));
  const used = schemasIn(operations, api);

  return (
    <div className="mx-auto max-w-5xl space-y-8 px-4 py-8 md:px-8">
      <PageTitle title={t("title")} />
      <header className="space-y-3">
        <div className="flex flex-wrap items-center gap-3">
          <Logo size={28} />
          <h1 className="flex-1 whitespace-nowrap font-semibold text-xl">{t("title")}</h1>
          <Button asChild variant="outline" size="sm">
            <a href="/api/v1/openapi.json">
              <FileJsonIcon />
              {t("document")}
            </a>
          </Button>
        </div>
        <Prose text={t("intro")} />
      </header>
      <div className="flex gap-x-8 gap-y-6 max-md:flex-col md:items-start">
        <nav
          aria-label={t("sections")}
          className="-mx-2 flex shrink-0 flex-wrap md:sticky md:top-6 md:w-36 md:flex-col"
        >
          {api.tags.map(({ name }) => (
            <a
              key={name}
              lang="en"
              href={`/docs/api/${slugOf(name)}`}
              aria-current={name === section ? "page" : undefined}
              className="touch-size content-center rounded-md px-2 py-1 text-muted-foreground hover:text-foreground aria-[current]:bg-accent aria-[current]:font-medium aria-[current]:text-foreground"
            >
              {name}
            </a>
          ))}
        </nav>
        <main className="min-w-0 flex-1 space-y-3">
          <h2 lang="en" className="font-semibold text-base">
            {section}
          </h2>
          <div lang="en" className="divide-y overflow-hidden rounded-lg border">
            {operations.map((row) => (
              <OperationRow key={row.operation.operationId} {...row} />
            ))}
          </div>
          <h2 className="pt-6 font-semibold text-base">{t("schemas")}</h2>
          {Object.entries(api.components.schemas)
            .filter(([name]) => used.has(name))
            .map(([name, schema]) => (
              <div
                key={name}
                id={schemaAnchor(name)}
                lang="en"
                className="scroll-mt-6 space-y-2 rounded-lg border p-3 target:border-primary"
              >
                <h3 className="font-medium font-mono">{name}</h3>
                <SchemaView schema={schema} />
              </div>
            ))}
        </main>
      </div>
    </div>
  );
}
