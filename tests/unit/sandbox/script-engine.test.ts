import fc from "fast-check";
import { strFromU8, unzipSync } from "fflate";
import { beforeEach, describe, expect, it } from "vitest";
import { checkScript } from "@/features/scripts/server/check-script";
import { execute } from "@/features/scripts/server/execute";
import type { Request } from "@/features/scripts/server/thread/protocol";
import { loadSettings } from "@/server/settings";

const STARTED_AT = Date.parse("2024-03-10T12:00:00Z");
const run = { dueAt: "2024-03-10T12:00:00.000Z", timezone: "America/New_York", input: null };

let files: Map<string, Uint8Array>;
let asked: Request[];
beforeEach(() => {
  files = new Map();
  asked = [];
  loadSettings({});
});

/** A tool gives back its arguments. Each reply comes a second after the last. */
function replyTo(request: Request) {
  if (request.kind === "write") return { value: files.set(request.path, request.content).size };
  if (request.kind === "readBytes") return { value: Buffer.from(files.get(request.path)).toString("base64") };
  return request.name === "broken" ? { error: "It broke.", data: { status: 503 } } : { value: request.input };
}

function ran(code: string, { seed = [11, 22, 33, 44], signal = new AbortController().signal, ownerId = code } = {}) {
  return execute({
    ...{ script: { code, run, state: "{}", seed, startedAt: STARTED_AT }, ownerId, signal },
    async answer({ request }, position) {
      asked[position] = request;
      return { parts: [JSON.stringify(replyTo(request))], settledAt: STARTED_AT + (position + 1) * 1000 };
    },
  });
}

const endOf = async (code: string) => (await ran(code)).end;
async function resultOf(code: string) {
  const end = await endOf(code);
  expect(end).toHaveProperty("returned");
  return JSON.parse(end.returned);
}

it("gives what was returned and logged, with nothing shown as {} that isn't empty", async () => {
  const code = `console.log("a", 1, { b: new Set([2]) }, new Error("c"), undefined);
    return { map: new Map([["k", 1]]), big: 2n ** 64n, nan: 0 / 0, late: tools.echo(), nul: "a\\0天" }`;
  expect(await ran(code)).toEqual({
    log: 'a 1 {"b":[2]} Error: c undefined\n',
    end: {
      returned:
        '{"map":{"k":1},"big":"18446744073709551616","nan":"NaN","late":"[a promise that was not awaited]","nul":"a\\u0000天"}',
    },
  });
  expect([await endOf("return 'text' // the end"), await endOf("1")]).toEqual([
    { returned: "text" },
    { returned: null },
  ]);
});

describe("an error that nothing awaits", () => {
  it.each([
    "tools.broken()",
    "[1].forEach(async () => { await tools.broken() })",
    "[1].forEach(async (n) => tools.broken())",
    "async function main() { await tools.broken() } main()",
    "(async function () { await 1; throw new Error('It broke.') })()",
    "({ async go() { await tools.broken() } }).go()",
    "class A { static async #go() { return tools.broken() } static go() { A.#go() } } A.go()",
    "tools.echo().then(() => { throw new Error('It broke.') })",
    "tools.broken().finally(() => {})",
    "Promise.all([tools.echo(), tools.broken()])",
    "Promise.resolve(tools.broken())",
    "await new Promise((resolve) => tools.broken().then(resolve))",
  ])("fails the script in %j", async (code) => {
    expect(await endOf(`;\n${code}; return "Fine"`)).toEqual({ error: "It broke.", line: 2 });
  });

  it.each([
    "const late = tools.broken(); await tools.echo(); await tools.echo(); try { await late } catch {}",
    "const go = async () => tools.broken(); go().catch(() => {})",
    "await Promise.allSettled([tools.broken(), tools.broken()].map(async (one) => one))",
    "await Promise.any([tools.broken(), tools.echo()])",
    "try { await Promise.all([tools.broken(), tools.broken()]) } catch {}",
    "try { for await (const _ of (async function* () { yield tools.broken() })()); } catch {}",
  ])("is not what %j has", async (code) => {
    expect(await endOf(`${code}; return "Fine"`)).toEqual({ returned: "Fine" });
  });

  it.each([
    "return await f(3); async function f(n, m = 1) { return n ? f(n - 1, m * 2) : [m, arguments.length] }",
    "const o = { n: 1, async m(a)\n{ return (async () => this.n + a)() }, async: async (x) => ({ x }) }; return [await o.m(2), await o.async(1)]",
    "class A { async m() { return 1 } } class B extends A { async m() { return await super.m() + 1 } f = async () => this.m() } return await new B().f()",
    "const f = async () => {}\n[1].length; const g = async (a) => async function h(b) { return b ? h(0) : a }; return [f.name, await (await g(7))(1)]",
    "return await (async ({ a }) => a)().catch((error) => error.name) // async () => {",
  ])("is looked for without changing what %j does", async (code) => {
    const AsyncFunction = (async () => {}).constructor;
    expect(await resultOf(`return [await (async () => {${code}\n})()]`)).toEqual([await AsyncFunction(code)()]);
  });
});

it.each([
  ["state.seen = new Set()", /its "seen" is a Set/],
  ["state.price = Number('n/a')", /its "price" is NaN/],
  ["state = [1]", /must stay an object/],
  ["state.all = 'x'.repeat(2 ** 20)", /the limit is 1024 kB/],
])("refuses a state that the next run would not get back, in %j", async (code, message) => {
  expect(await endOf(code)).toMatchObject({ error: expect.stringMatching(message) });
});

it("finds the line at which code does not parse", async () => {
  const faults = ["return await tools.x()", "if (1) {\n2\n", "1\n}); (function () {", "\n\nimport a from 'b'"];
  const lines = await Promise.all(faults.map(async (code) => (await checkScript(code, "owner"))?.line));
  expect(lines).toEqual([undefined, 2, 2, 3]);
});

it.each([
  ["const a = 1;\nconst b = ;", /^SyntaxError/],
  ["await tools.echo();\nnull.x", /^TypeError/],
  ["async function f() {\nawait tools.broken() }\nawait f()", /^It broke\.$/],
  ["\nawait files.write('a.json', {})", /takes a string/],
  ["\nawait files.writeTable('a.xls', [])", /must end in \.xlsx or \.csv/],
  ["\nawait files.writeTable('a.xlsx', { 'a/b': [] })", /can't name a sheet/],
  ["\nawait csv.parse('a', { delimiter: ';' })", /Unrecognized key: "delimiter"/],
  ["\nawait csv.parse('<html>')", /not CSV/],
  ["\ndates.format('yesterday')", /Not a valid date/],
  ["let a = []; for (let i = 0; i < 99; i++) a = [a];\nawait tools.echo({ a })", /nested more than 64/],
])("gives the line of the error in %j", async (code, message) => {
  expect(await endOf(code)).toEqual({ error: expect.stringMatching(message), line: 2 });
});

it("lets a script catch a tool's failure, with its data", async () => {
  const code = "try { await tools.broken() } catch (error) { return [error.message, error.status] }";
  expect(await resultOf(code)).toEqual(["It broke.", 503]);
});

it("makes calls one at a time as they were asked for, also those that nothing awaits", async () => {
  const code = `[1, 2].forEach(async (n) => { await tools.echo({ n }); await tools.echo({ n: n + 10 }) });
    return Promise.race([tools.echo({ n: 3 }), tools.echo({ n: 4 })])`;
  expect(await resultOf(code)).toEqual({ n: 3 });
  expect(asked.map(({ input }) => input.n)).toEqual([1, 2, 3, 4, 11, 12]);
});

it("makes no more calls once the script has failed", async () => {
  await ran("tools.echo(); throw new Error('No')");
  expect(asked).toEqual([]);
});

it("has a clock that moves with its calls, and randomness that follows from its seed", async () => {
  const code = "const a = Date.now(); await tools.echo(); return [new Date() - a, a, Math.random(), Math.random()]";
  const first = await resultOf(code);
  expect(first.slice(0, 2)).toEqual([1000, STARTED_AT]);
  expect(first[2]).not.toBe(first[3]);
  expect(await resultOf(code)).toEqual(first);
  expect((await ran(code, { seed: [1, 2, 3, 4] })).end.returned).not.toBe(JSON.stringify(first));
});

it("works out dates in the run's zone, and never in the server's", async () => {
  const code = `return [
    new Date(2024, 0, 1).toISOString(), new Date().getHours(), new Date().toLocaleTimeString("en-GB"),
    dates.add(run.dueAt, { days: -1 }), dates.startOf(new Date(), "week"), dates.format("2024-03-04", "ccc d"),
    dates.format("2024-03-04 23:30:00+00", "yyyy-MM-dd HH:mm", "Asia/Shanghai"), dates.parse("4/3/2024", "d/M/yyyy"),
    (1234.5).toLocaleString("de")]`;
  expect(await resultOf(code)).toEqual([
    ...["2024-01-01T00:00:00.000Z", 12, "08:00:00"],
    ...["2024-03-09T08:00:00-05:00", "2024-03-04T00:00:00-05:00", "Mon 4"],
    ...["2024-03-05 07:30", "2024-03-04T00:00:00-05:00", "1.234,5"],
  ]);
});

it("has no reach of its own, and sees nothing that another script left", async () => {
  await ran("globalThis.left = 1; Object.prototype.left = 1");
  const names = ["process", "require", "fetch", "setTimeout", "WebAssembly", "std", "os", "left"];
  expect(await resultOf(`return ${JSON.stringify(names)}.filter((name) => name in globalThis)`)).toEqual([]);
  expect(await endOf("await import('node:fs')")).toMatchObject({ error: expect.stringContaining("could not load") });
});

describe("at a limit", () => {
  it.each([
    ["an endless loop", "for (;;) try { for (;;); } catch {}"],
    ["an endless promise chain", "for (;;) await Promise.resolve().then(() => {}).catch(() => {})"],
    ["a slow regex", "/(a+)+$/.test('a'.repeat(60) + 'b')"],
    ["a slow built-in", "Array.prototype.indexOf.call({ length: 2 ** 50 }, 1)"],
  ])("ends %s for its time", async (_name, code) => {
    loadSettings({ CARILLON_MAX_SCRIPT_SECONDS: "1" });
    expect(await endOf(code)).toEqual({ limit: "time" });
  });

  it.each([
    ["memory", "const all = []; for (;;) try { all.push(new ArrayBuffer(1e7)) } catch {}"],
    ["stack", "const f = () => 1 + f(); f()"],
    ["stack", "eval('('.repeat(1e5))"],
    ["log", "for (;;) console.log('x'.repeat(999))"],
    ["calls", "for (;;) tools.echo()"],
  ])("names %s as the cause in %j", async (limit, code) => {
    const { end, log } = await ran(code);
    expect(end).toMatchObject({ limit });
    expect(log.length).toBeLessThanOrEqual(100_000);
  });

  it("ends a wait that nothing can end, and refuses a huge result", async () => {
    expect(await endOf("await new Promise(() => {})")).toEqual({
      error: expect.stringContaining("nothing will settle"),
    });
    expect(await endOf("return 'x'.repeat(1e6 + 1)")).toEqual({ error: expect.stringContaining("limit is 1000000") });
  });

  it("goes on with others' scripts, long and short, while one member's never end", async () => {
    loadSettings({ CARILLON_MAX_SCRIPT_SECONDS: "3600" });
    const cancel = new AbortController();
    const stuck = ["Array.prototype.indexOf.call({ length: 2 ** 50 }, 1)", ...Array(3).fill("for (;;);")];
    const endless = Promise.allSettled(stuck.map((code) => ran(code, { signal: cancel.signal, ownerId: "one" })));
    const short = Array.from({ length: 50 }, (_, n) => resultOf(`return (await tools.echo({ n: ${n} })).n`));
    expect(await Promise.all(short)).toEqual([...Array(50).keys()]);
    expect(await resultOf("return new ArrayBuffer(1e8).byteLength")).toBe(1e8);
    cancel.abort();
    expect((await endless).map(({ status }) => status)).toEqual(Array(4).fill("rejected"));
  });
});

describe("tables", () => {
  it("reads CSV text into objects, and logs what it left out", async () => {
    const { log, end } = await ran("return csv.parse('Sales\\n\\nitem;price\\ntea;1,5\\nrice;2\\n')");
    expect(JSON.parse(end.returned)).toEqual([
      { item: "tea", price: 1.5 },
      { item: "rice", price: 2 },
    ]);
    expect(log).toContain("Sales");
  });

  it("writes CSV in which outside text is no formula", async () => {
    await ran(
      `await files.writeTable("a.csv", [{ a: "=1+1", b: -5, c: "天,\\n" }, { a: "@x", d: new Date(0), b: "-5" }])`,
    );
    expect(Buffer.from(files.get("a.csv")).toString()).toBe(
      `\ufeffa,b,c,d\r\n'=1+1,-5,"天,\n",\r\n'@x,-5,,1970-01-01\r\n`,
    );
  });

  it("writes sheets that read back as they were, with outside text as text", async () => {
    const code = `const row = { text: "=SUM(A1)", word: "constructor", n: 1.5, yes: true, day: new Date("2024-03-04"),
        time: new Date("2024-07-04T09:30Z"), list: [1] };
      await files.writeTable("a.xlsx", { Cover: [["_x0041_"]], 销售: [row] });
      return files.readTable("a.xlsx", { sheet: "销售" })`;
    expect(await resultOf(code)).toEqual([
      {
        text: "=SUM(A1)",
        word: "constructor",
        n: 1.5,
        yes: true,
        day: "2024-03-04",
        time: "2024-07-04T09:30:00",
        list: "[1]",
      },
    ]);
    const xml = Object.values(unzipSync(files.get("a.xlsx"))).map((part) => strFromU8(part));
    expect(xml.join()).not.toContain("<f>");
    expect(xml.join()).toContain("_x005F_x0041_");
  });

  it("keeps any text through an XLSX", async () => {
    const text = fc.oneof(fc.string({ unit: "grapheme" }), fc.constantFrom("__proto__", "toString", "<c>&amp;", "007"));
    const texts = fc
      .sample(text, { seed: 14, numRuns: 300 })
      .map((some) => some.trim())
      .filter(Boolean);
    const code = `await files.writeTable("a.xlsx", ${JSON.stringify(texts)}.map((text) => ({ text })));
      return (await files.readTable("a.xlsx", { raw: true, headerRow: 1 })).map(({ text }) => text)`;
    expect(await resultOf(code)).toEqual(texts);
  });
});
