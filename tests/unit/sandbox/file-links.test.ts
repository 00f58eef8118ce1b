import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, it } from "vitest";
import { Answer } from "@/features/sandbox/ui/answer";
import { linkedFiles } from "@/lib/file-links";

function addressOf(text: string, conversationId: string | null = "c") {
  return /href="([^"]*)"/.exec(renderToStaticMarkup(createElement(Answer, { text, conversationId })))?.[1];
}

it.each([
  ["[a](out/a.csv)", "out/a.csv"],
  ["[a](./a.csv)", "a.csv"],
  ["[a](/a.csv)", "a.csv"],
  ["[a](~/a.csv)", "a.csv"],
  ["[a](sandbox:/out/a.csv)", "out/a.csv"],
  ["[a](file:///out/a.csv)", "out/a.csv"],
  ["[a](<周报 1.md>)", "周报 1.md"],
  ["[a](my%20notes.md)", "my notes.md"],
  ["[a](50%.csv)", "50%.csv"],
  ["![a](chart.png)", "chart.png"],
])("takes %s for a file of the sandbox", (text, path) => {
  expect(addressOf(text)).toBe(`/api/files/c?${new URLSearchParams({ path })}`);
  expect(linkedFiles(`${text} and ${text}`)).toEqual([path]);
  expect(addressOf(text, null)).toBeUndefined();
});

it.each(["https://example.com/a.csv", "mailto:a@example.com", "#top", "/w/team/tasks"])(
  "leaves a link to %s alone",
  (address) => {
    expect([addressOf(`[a](${address})`), linkedFiles(`[a](${address})`)]).toEqual([address, []]);
  },
);

it("finds no link in a script's address or in code", () => {
  expect(addressOf("[a](javascript:alert(1))")).toBeUndefined();
  expect(linkedFiles("`[a](a.csv)`\n\n```md\n![logo](logo.png)\n```")).toEqual([]);
});
