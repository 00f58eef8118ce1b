import { expect, it } from "vitest";
import { missingMigrationSql, readSchema } from "../../../scripts/schema-diff.mjs";

it("has migrations that build exactly the schema", async () => {
  expect(await missingMigrationSql()).toBe("");
});

it("notices a field that no migration adds", async () => {
  const schema = readSchema().replace("model User {", "model User {\n  nickname String?");
  expect(await missingMigrationSql(schema)).toContain('"nickname" TEXT');
});
