import { readdirSync, readFileSync } from "node:fs";
import { PGlite } from "@electric-sql/pglite";
import { bindMigrationAwareSqlAdapterFactory } from "@prisma/driver-adapter-utils";
import * as bindings from "@prisma/schema-engine-wasm/schema_engine_bg";
import { PrismaPGlite } from "pglite-prisma-adapter";

const prismaDir = new URL("../prisma/", import.meta.url);

// Prisma's native engine is a download and can't reach an embedded database. Its WebAssembly build needs neither.
async function loadSchemaEngine() {
  const wasm = readFileSync(new URL("schema_engine_bg.wasm", import.meta.resolve("@prisma/schema-engine-wasm")));
  const { instance } = await WebAssembly.instantiate(wasm, { "./schema_engine_bg.js": bindings });
  bindings.__wbg_set_wasm(instance.exports);
  instance.exports.__wbindgen_start();
  return bindings.SchemaEngine;
}

const schemaEngine = loadSchemaEngine();

/** All the schema's files, as one text. */
export function readSchema() {
  const names = readdirSync(prismaDir).filter((name) => name.endsWith(".prisma"));
  return names.map((name) => readFileSync(new URL(name, prismaDir), "utf8")).join("\n");
}

/** The SQL that would take a fully migrated database to `schema`, or "" if they already agree. */
export async function missingMigrationSql(schema = readSchema()) {
  const database = await PGlite.create();
  try {
    const entries = readdirSync(new URL("migrations", prismaDir), { withFileTypes: true });
    const names = entries.filter((entry) => entry.isDirectory()).map((entry) => entry.name);
    for (const name of names.sort()) {
      await database.exec(readFileSync(new URL(`migrations/${name}/migration.sql`, prismaDir), "utf8"));
    }
    const adapter = bindMigrationAwareSqlAdapterFactory(new PrismaPGlite(database));
    const engine = await (await schemaEngine).new({ datamodels: [["schema.prisma", schema]] }, () => {}, adapter);
    const files = [{ path: "schema.prisma", content: schema }];
    const { exitCode, stdout } = await engine.diff({
      from: { tag: "schemaDatasource", files, configDir: "." },
      to: { tag: "schemaDatamodel", files },
      script: true,
      exitCode: true,
      filters: { externalTables: [], externalEnums: [] },
    });
    return exitCode === 0 ? "" : stdout;
  } finally {
    await database.close();
  }
}
