import { expect, it } from "vitest";
import { readBody } from "@/api/body";

const read = (value: unknown) =>
  readBody(new Request("http://localhost/api/v1/skills", { method: "POST", body: JSON.stringify(value) }));

it("takes 50,000 values and no more", async () => {
  await expect(read(Array(50_000).fill(1))).resolves.toHaveLength(100_001);
  await expect(read(Array(50_001).fill(1))).rejects.toMatchObject({ key: "errors.bodyTooManyValues" });
});

it("counts nothing inside a text, wherever its escapes fall", async () => {
  const value = { text: '",[{\\'.repeat(200_000) };
  expect((await read(value)) === JSON.stringify(value)).toBe(true);
});
