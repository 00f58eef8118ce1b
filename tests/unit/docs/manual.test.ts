import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { toString as textOf } from "mdast-util-to-string";
import { describe, expect, it } from "vitest";
import { BUILT_IN_TOOLSETS } from "@/features/agents/toolsets";
import { SETTING_NAMES, settingsSchema } from "@/features/tasks/settings";
import { nodesOf, pages } from "../../support/manual";
import { root } from "../../support/programs";

const exists = (file: string) => existsSync(path.join(root, file));

/** As GitHub makes them from headings. */
const anchorsOf = (page: string) =>
  nodesOf(page, "heading").map((heading) =>
    textOf(heading)
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-"),
  );

function linksOf(page: string) {
  return nodesOf(page, "link", "image", "definition")
    .filter(({ url }) => !URL.canParse(url))
    .map(({ url }) => {
      const [target, anchor] = decodeURI(url).split("#");
      return { url, anchor, file: target ? path.join(path.dirname(page), target) : page };
    });
}

const REPOSITORY_PATH =
  /^(?:(?:\.ci|bench|bin|docs|inngest|prisma|public|scripts|src|tests)\/\S*|Dockerfile|compose\.yaml|package\.json|[\w.-]+\.(?:config\.\w+|cjs))$/;

/** A pattern such as `src/features/*` or `src/features/NAME/ui` is checked up to its first variable part. */
const fixedPart = (file: string) => file.replace(/\/[^/]*(?:[*<{…]|\b[A-Z]+\b(?!\.md)).*/, "");

describe.each(pages)("%s", (page) => {
  it("links only to files and headings that exist", () => {
    const broken = linksOf(page).filter(
      ({ file, anchor }) => !exists(file) || (anchor && !anchorsOf(file).includes(anchor)),
    );
    expect(broken.map(({ url }) => url)).toEqual([]);
  });

  it("names only paths that exist", () => {
    const named = nodesOf(page, "inlineCode").map(({ value }) => value);
    expect(named.filter((text) => REPOSITORY_PATH.test(text) && !exists(fixedPart(text)))).toEqual([]);
  });
});

it("lists every page in the index", () => {
  const listed = linksOf("docs/README.md").map(({ file }) => file);
  const unlisted = pages.filter((page) => !listed.includes(page));
  expect(unlisted.map((page) => path.basename(page)).sort()).toEqual(["CHANGELOG.md", "README.md", "README.md"]);
});

it("uses the app's own labels in the tutorial's steps for the browser", () => {
  const folder = path.join(root, "src/i18n/en");
  const messages = readdirSync(folder)
    .map((name) => readFileSync(path.join(folder, name), "utf8"))
    .join();
  // A new term is bold too, but in lower case.
  const labels = nodesOf("docs/tutorial.md", "strong")
    .map((node) => textOf(node))
    .filter((text) => /^[A-Z]/.test(text));
  expect(labels).toContain("Inbox");
  expect(labels.filter((label) => !messages.includes(`: "${label}"`))).toEqual([]);
});

it.each([
  ["docs/reference/tasks.md", SETTING_NAMES],
  ["docs/reference/agents.md", BUILT_IN_TOOLSETS],
])("leaves no setting or toolset out of %s", (page, names) => {
  const named = nodesOf(page, "inlineCode").map(({ value }) => value);
  expect(names.filter((name) => !named.includes(name))).toEqual([]);
});

it("names every toolset in the API's description of a task", () => {
  const { description = "" } = settingsSchema.shape.toolsets;
  expect(BUILT_IN_TOOLSETS.filter((name) => !description.includes(name))).toEqual([]);
});
