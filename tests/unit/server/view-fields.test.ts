import { expect, it } from "vitest";
import { z } from "zod";
import { instant } from "@/lib/schemas";
import { viewFields } from "@/server/database/view-fields";

it("copies only the columns that the view names, with instants as text", () => {
  const view = z.object({ name: z.string(), hasKey: z.boolean(), createdAt: instant, usedAt: instant.nullable() });
  const row = { name: "Main", sealedKey: "secret", createdAt: new Date(0), usedAt: null };
  expect(viewFields(view, row)).toStrictEqual({ name: "Main", createdAt: "1970-01-01T00:00:00.000Z", usedAt: null });
});
