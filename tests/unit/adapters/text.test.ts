import fc from "fast-check";
import type { Nodes } from "mdast";
import { toString as plainText } from "mdast-util-to-string";
import remarkGfm from "remark-gfm";
import remarkParse from "remark-parse";
import { unified } from "unified";
import { describe, expect, it } from "vitest";
import { ADAPTERS } from "@/adapters/adapters";
import { MARKDOWN, PLAIN, pipeTable } from "@/adapters/text/dialects";
import { escapeMarkdown } from "@/adapters/text/escape";
import { parse } from "@/adapters/text/parse";
import { type Dialect, render } from "@/adapters/text/render";
import { splitMessage, withinBytes } from "@/adapters/text/split";

const TABLES: Dialect = { ...MARKDOWN, table: pipeTable };
const split = (markdown: string, bytes = 10_000, title: string | null = null) =>
  splitMessage({ title, markdown }, { render: (page) => render(page, TABLES), fits: withinBytes(bytes) });
const withoutNumber = (part: string) => part.replace(/^\*\*\(\d+\/\d+\)\*\*\s*/, "");
const reader = unified().use(remarkParse).use(remarkGfm);
const typesIn = (node: Nodes): string[] => [node.type, ...("children" in node ? node.children.flatMap(typesIn) : [])];
const hanzi = (text: string) => text.replace(/\P{Script=Han}/gu, "");
const lines = (count: number, line: (index: number) => string) => Array.from({ length: count }, (_, i) => line(i));

const MARKUP = [
  ...[
    "\n",
    "\n\n",
    " ",
    "    ",
    "# ",
    "- ",
    "1. ",
    "> ",
    "**",
    "*",
    "_",
    "~~",
    "`",
    "\n```\n",
    "\n---\n",
    "\n===",
    "|",
    "\\",
  ],
  ...[
    "[",
    "]",
    "(",
    ")",
    "!",
    "<",
    ">",
    "&lt;",
    "&amp;",
    "<b>",
    "<img src=x>",
    "![a](https://a.test/p.png)",
    "word",
    "👩‍👩‍👧",
  ],
];
const soupOf = (...more: fc.Arbitrary<string>[]) =>
  fc.array(fc.oneof(fc.constantFrom(...MARKUP), ...more), { maxLength: 60, size: "max" }).map((bits) => bits.join(""));
const chinese = fc.string({ unit: fc.constantFrom(..."天地玄黄𠮷"), minLength: 1, maxLength: 60, size: "max" });

describe("splitting", () => {
  it("gives parts that fit, and keeps every word in order", () => {
    // Words on a fence's own line name a language, and those in a link's brackets may be its address.
    const texts = soupOf(chinese).map((text) => text.replace(/(```|~~~).*/g, "$1").replaceAll("](", "] ("));
    const keepsAll = (markdown: string, bytes: number) => {
      const parts = split(markdown, bytes);
      for (const part of parts) expect(Buffer.byteLength(part) <= bytes && part.isWellFormed()).toBe(true);
      expect(hanzi(parts.map((part) => plainText(reader.parse(part))).join(""))).toBe(hanzi(markdown));
    };
    fc.assert(fc.property(texts, fc.integer({ min: 150, max: 600 }), keepsAll), { seed: 1, numRuns: 100 });
  });

  it("numbers the parts under the title, and breaks between blocks, before a heading", () => {
    const [a, b] = ["a".repeat(60), "b".repeat(60)];
    expect(split(`${a}\n\n## Next\n\n${b}`, 110, "News")).toEqual([
      `**News (1/2)**\n\n${a}`,
      `**News (2/2)**\n\n## Next\n\n${b}`,
    ]);
  });

  it("fences each part of a code block", () => {
    const code = lines(60, (index) => `  print(${index})`);
    const parts = split(`\`\`\`py\n${code.join("\n")}\n\`\`\``, 200).map((part) => reader.parse(withoutNumber(part)));
    expect(parts.length).toBeGreaterThan(3);
    for (const part of parts) expect(part.children).toMatchObject([{ type: "code", lang: "py" }]);
    expect(parts.map((part) => plainText(part)).join("")).toBe(code.join("\n"));
  });

  it("repeats a table's header, and goes on counting a list", () => {
    const rows = lines(40, (index) => `| r${index} | x |`);
    const tables = split(["| A | B |", "|-|-|", ...rows].join("\n"), 200).map((part) =>
      withoutNumber(part).split("\n"),
    );
    for (const table of tables) expect(table.slice(0, 2)).toEqual(["| A | B |", "| --- | --- |"]);
    expect(tables.flatMap((table) => table.slice(2))).toEqual(rows);
    const list = lines(40, (index) => `${index + 1}. item`).join("\n");
    expect(split(list, 100).map(withoutNumber).join("\n")).toBe(list);
  });

  it("keeps an emoji whole", () => {
    for (const part of split("👩‍👩‍👧".repeat(50), 100)) expect(withoutNumber(part)).toMatch(/^(👩‍👩‍👧)+$/u);
  });

  it.each([
    ["an address", `[go](https://a.test/${"字".repeat(500)})`],
    ["a bare address", `https://a.test/(${"字".repeat(500)})`],
    ["a table's header", `| ${"字".repeat(499)} |\n|-|\n| 字 |`],
    ["nested quotes", `${">".repeat(30)} ${"字".repeat(500)}`],
    ["endless quotes", `${">".repeat(20_000)} ${"字".repeat(500)}`],
    ["endless marks", `${"*".repeat(600)}${"字".repeat(500)}${"*".repeat(600)}`],
    ["endless brackets", `${"]".repeat(50_000)}${"字".repeat(500)}`],
  ])("loses nothing of %s too big for a part", (_name, markdown) => {
    expect(hanzi(split(markdown, 400).join(""))).toHaveLength(500);
  });

  it("renders no more for each character of a long message than of a short one", () => {
    const workFor = (length: number) => {
      let work = 0;
      const fits = (rendered: string) => {
        work += rendered.length;
        return rendered.length <= 2000;
      };
      splitMessage({ title: null, markdown: "字".repeat(length) }, { render: (page) => render(page, PLAIN), fits });
      return work / length;
    };
    expect(workFor(100_000)).toBeLessThan(1.3 * workFor(10_000));
  });
});

describe("rendering", () => {
  it.each([
    ["![chart](https://a.test/c.png)", "[chart](https://a.test/c.png)"],
    ["[![b](https://a.test/b.png)](https://a.test)", "[b](https://a.test)"],
    ["[run](javascript:go)", "run (javascript:go)"],
    ["**重点：**后文", "**重点：**后文"],
    ["snake_case, 3.5% & -2", "snake_case, 3.5% & -2"],
    ["- [x] done\n  - more", "- ☑ done\n  - more"],
    ["见 https://a.test/x，再说", "见 [https://a.test/x](https://a.test/x)，再说"],
    ["one\ntwo", "one  \ntwo"],
  ])("turns %j into %j", (markdown, rendered) => expect(split(markdown)).toEqual([rendered]));

  it("lets no HTML or image through, wherever a part ends", () => {
    const isInert = (markdown: string) => {
      const types = split(markdown, 150).flatMap((part) => typesIn(reader.parse(part)));
      expect(types.filter((type) => /html|image/.test(type))).toEqual([]);
    };
    fc.assert(fc.property(soupOf(), isInert), { seed: 2, numRuns: 150 });
  });

  it("shows escaped text and titles as they were written", () => {
    const visible = (text: string) => text.replace(/[\s\u200B]/g, "");
    const staysText = (text: string) => {
      const escaped = parse(escapeMarkdown(text));
      const titled = reader.parse(split("", 10_000, `a${text.slice(0, 150).toWellFormed()}a`).join());
      expect(typesIn(escaped).filter((type) => !/root|paragraph|text|link/.test(type))).toEqual([]);
      expect(visible(plainText(escaped))).toBe(visible(text));
      expect(visible(plainText(titled))).toBe(visible(`a${text.slice(0, 150).toWellFormed()}a`));
    };
    const texts = soupOf().map((text) => text.replaceAll("https://", ""));
    fc.assert(fc.property(texts, staysText), { seed: 3, numRuns: 150 });
    expect(plainText(parse(escapeMarkdown("https://a.test/~me/*x*")))).toBe("https://a.test/~me/*x*");
  });

  const splitVerbatim = (markdown: string, bytes = 10_000) =>
    splitMessage(
      { title: null, markdown, verbatim: true },
      { render: (page) => render(page, TABLES), fits: withinBytes(bytes) },
    );

  it("shows a verbatim message as it was written, wherever a part ends", () => {
    const visible = (text: string) => text.replace(/[\s\u200B]/g, "");
    const staysText = (text: string) => {
      const parts = splitVerbatim(text, 150).map((part) => reader.parse(withoutNumber(part)));
      expect(parts.flatMap(typesIn).filter((type) => !/root|paragraph|text|link|break/.test(type))).toEqual([]);
      expect(visible(parts.map((part) => plainText(part)).join(""))).toBe(visible(text));
    };
    fc.assert(fc.property(soupOf(), staysText), { seed: 5, numRuns: 100 });
  });

  it("keeps a verbatim message's indents and addresses", () => {
    expect(splitVerbatim("See https://a.test/~a?b=1.\r\n  # 2\n \n\nEnd")).toEqual([
      "See [https://a.test/\\~a?b=1](https://a.test/~a?b=1).  \n\u00A0\u00A0# 2\n\nEnd",
    ]);
    expect(splitVerbatim("(https://a.test/Go_(game))").join()).toContain("](https://a.test/Go_%28game%29))");
  });

  it.each(ADAPTERS.filter(({ kind }) => !["webhook", "email"].includes(kind)))(
    "mentions nobody on $kind",
    (adapter) => {
      const mentions = fc.constantFrom(
        ...[
          '<at user_id="all">',
          "<AT id=all></at>",
          "<@U1>",
          "<@&1>",
          "<!channel>",
          "@everyone",
          "@here",
          "@",
          "everyone",
        ],
        ...["&#64;everyone", "&lt;at id=all>", "\\<@U1>", "https://a.test/@everyone"],
      );
      const isSilent = (title: string, markdown: string, verbatim: boolean) => {
        expect(adapter.split({ type: "result", title, markdown, verbatim }).join()).not.toMatch(
          /<at\b|<@|<!channel|@everyone\b|@here\b/i,
        );
      };
      fc.assert(fc.property(soupOf(mentions), soupOf(mentions), fc.boolean(), isSilent), { seed: 4, numRuns: 100 });
    },
  );
});
