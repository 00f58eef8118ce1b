import { expect, it } from "vitest";
import { cleanBaseUrl } from "@/features/agents/presets";
import { readNumber } from "@/lib/typed-number";

it.each([
  [" HTTPS://Models.example/v1/ ", "https://models.example/v1"],
  ["https：//models.example/v1/chat/completions", "https://models.example/v1"],
  ["https://openrouter.ai", "https://openrouter.ai/api/v1"],
  ["http://localhost:11434/", "http://localhost:11434/v1"],
  ["localhost:11434", null],
  ["https://me:secret@models.example", null],
  ["https://models.example/v1?key=secret", null],
])("reads the base URL %j as %j", (typed, clean) => {
  expect(cleanBaseUrl(typed)).toBe(clean);
});

it.each([
  ["128,000", 128_000],
  ["１２８Ｋ", 128_000],
  ["1.1m", 1_100_000],
  ["$2.50", 2.5],
  ["0", 0],
  [" ", null],
  ["2,5", Number.NaN],
  ["0,125", Number.NaN],
  ["-1", Number.NaN],
])("reads the number %j as %d", (typed, value) => {
  expect(readNumber(typed)).toBe(value);
});
