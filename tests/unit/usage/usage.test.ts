import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { mostTokens } from "@/agent/model-size";
import { countRuns } from "@/features/tasks/run-count";
import { amountOf } from "@/features/usage/amount";
import { allow, periodAt } from "@/features/usage/rules";
import { parseAmount, sameBudget, toBudget, toBudgetDraft } from "@/features/usage/ui/budget-text";
import { datesOf } from "@/features/usage/ui/period-picker";

describe("an allowance", () => {
  const call = { inputTokens: 1000, mostOutputTokens: 128_000, cappedOutputTokens: 8000, prices: null };
  const cap = (limit: number, spent = 0, held = 0) => ({ scope: "task", unit: "tokens", limit, spent, held });

  it.each([
    [cap(10_000_000), { kind: "go", outputTokens: 128_000, limitedBy: null }],
    [cap(10_000_000, 0, 900_000), { kind: "go", outputTokens: 8000 }],
    [cap(500_000), { kind: "go", outputTokens: 8000 }],
    [cap(500_000, 497_000), { kind: "go", outputTokens: 2000 }],
    [cap(500_000, 497_000, 1), { kind: "hold" }],
    [cap(500_000, 498_950), { kind: "spent", needed: 1100 }],
    [{ ...cap(5), unit: "usd" }, { kind: "unpriced" }],
  ])("under %j is %j", (given, expected) => expect(allow(call, [given])).toMatchObject(expected));

  it("never stops a free model at a cap in dollars", () => {
    const free = { ...call, prices: { input: 0, output: 0 } };
    expect(allow(free, [{ ...cap(5, 4.99), unit: "usd" }])).toMatchObject({ kind: "go", limitedBy: null });
  });

  it("passes no cap even if the call uses all that it may, and holds only for others' calls", () => {
    const size = fc.oneof(fc.nat(20_000), fc.nat(20_000_000));
    const caps = fc
      .tuple(
        fc.constantFrom("task", "workspace"),
        fc.constantFrom("tokens", "usd"),
        size,
        size,
        fc.oneof(fc.constant(0), size),
      )
      .map(([scope, unit, left, spent, held]) => {
        const scale = unit === "usd" ? 1e-5 : 1;
        return { scope, unit, limit: (left + spent) * scale, spent: spent * scale, held: held * scale };
      });
    const prices = fc.record({ input: fc.nat(15), output: fc.nat(75) });
    fc.assert(
      fc.property(
        fc.array(caps, { minLength: 1, maxLength: 4 }),
        fc.nat(30_000),
        prices,
        (all, inputTokens, prices) => {
          const allowance = allow({ ...call, inputTokens, prices }, all);
          if (allowance.kind === "hold") expect(all.some(({ held }) => held > 0)).toBe(true);
          if (allowance.kind !== "go") return;
          const most = amountOf(inputTokens, allowance.outputTokens, prices);
          for (const { unit, limit, spent, held } of all)
            expect(spent + held + most[unit]).toBeLessThanOrEqual(limit + 1e-9);
        },
      ),
      { seed: 7, numRuns: 2000 },
    );
  });

  it("counts a token for each digit and more than one for each Chinese character", () => {
    expect(mostTokens("3141592653")).toBe(10);
    expect(mostTokens("总结昨天的工作")).toBeGreaterThan(7);
  });
});

it.each([
  ["day", "Asia/Tokyo", "2027-01-31T15:00:00Z", "2027-02-01", "2027-02-01T15:00:00Z"],
  ["month", "America/New_York", "2028-01-01T04:59:59Z", "2027-12-01", "2028-01-01T05:00:00Z"],
  // Midnight is skipped there on 6 September.
  ["day", "America/Santiago", "2026-09-05T12:00:00Z", "2026-09-05", "2026-09-06T04:00:00Z"],
])("finds the %s in %s at %s", (period, zone, now, first, resetsAt) => {
  expect(periodAt(period, zone, new Date(now))).toMatchObject({ first, resetsAt: new Date(resetsAt) });
});

it.each([
  [{ kind: "cron", cron: "* * * * *", timezone: "Europe/Berlin" }, Infinity, 43_800, null],
  [{ kind: "cron", cron: "0 9 1 * *", timezone: "UTC" }, Infinity, 1, null],
  [{ kind: "interval", everySeconds: 3600 }, Infinity, 730, null],
  [{ kind: "interval", everySeconds: 86_400 }, 7, 7, 7],
  [{ kind: "once", runAt: "2027-01-20T00:00:00.000Z" }, Infinity, 1, 1],
])("counts the runs of %j", (schedule, runsLeft, runsPerMonth, runsInAll) => {
  const now = new Date("2027-01-05T00:00:00Z");
  expect(countRuns(schedule, { now, anchor: now, runsLeft })).toEqual({ runsPerMonth, runsInAll });
});

it("finds last month across a year's end", () => {
  expect(datesOf({ period: "lastMonth" }, "2027-01-31")).toEqual({ from: "2026-12-01", to: "2026-12-31" });
});

describe("a typed cap", () => {
  it.each(["1,000,000", "1 000 000", "1.000.000", "１，０００，０００", "1000k", " 1M tokens", "100万", "0.01亿"])(
    "reads %j as a million tokens",
    (typed) => expect(parseAmount(typed, "tokens")).toBe(1e6),
  );
  it.each(
    Object.entries({ $5: 5, "US$ 1,200.50": 1200.5, "0,50": 0.5, ".5": 0.5, "5美元": 5, "1.1k": 1100, "1.005": 1.005 }),
  )("reads %j as %d dollars", (typed, usd) => expect(parseAmount(typed, "usd")).toBe(usd));
  it.each(["0", "-5", "1.5", "$5", "lots", "5x", "1e6", "1,0,0", "5constructor"])("refuses %j tokens", (typed) =>
    expect(parseAmount(typed, "tokens")).toBeNaN(),
  );
  it("reads back whatever it shows", () => {
    const usd = fc.integer({ min: 1, max: 1e9 }).map((amount) => amount / 1000);
    fc.assert(
      fc.property(fc.record({ period: fc.constant("month"), tokens: fc.integer({ min: 1 }), usd }), (budget) =>
        sameBudget(toBudget(toBudgetDraft(budget, "day")), budget),
      ),
      { seed: 7 },
    );
  });
});
