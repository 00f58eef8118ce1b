import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import path from "node:path";
import { afterAll, expect, test } from "vitest";
import { billOfMaterials } from "../../../scripts/bundled-packages/cyclonedx.mjs";
import { packagesIn } from "../../../scripts/bundled-packages/packages.mjs";
import { root } from "../../support/programs";

const scratch = mkdtempSync(path.join(tmpdir(), "carillon-licences-"));
afterAll(() => rmSync(scratch, { recursive: true }));

function fakePackage(manifest: object, files: Record<string, string> = {}): string {
  const folder = mkdtempSync(path.join(scratch, "package-"));
  const all = { ...files, "package.json": JSON.stringify({ version: "1.0.0", ...manifest }) };
  for (const [name, content] of Object.entries(all)) writeFileSync(path.join(folder, name), content);
  return folder;
}

const textsOf = (component) => component.evidence.licenses.map(({ license }) => license.text.content);

test("lists each version of a package once, with its licence and notices", () => {
  const manifest = { name: "@acme/bolts", license: "Apache-2.0" };
  const files = { "LICENSE.md": "The terms", NOTICE: "The notice", "README.md": "How to use it" };
  const folders = ["2.0.0", "1.0.0", "1.0.0"].map((version) => fakePackage({ ...manifest, version }, files));
  const { components } = billOfMaterials(folders);
  expect(components.map(({ purl }) => purl)).toEqual(["pkg:npm/%40acme/bolts@1.0.0", "pkg:npm/%40acme/bolts@2.0.0"]);
  expect(components[0].licenses).toEqual([{ expression: "Apache-2.0" }]);
  expect(textsOf(components[0])).toEqual(["The terms", "The notice"]);
});

test("gives the standard texts to a package that ships none", () => {
  const { components } = billOfMaterials([fakePackage({ name: "nuts", license: "(MIT AND BSD-3-Clause)" })]);
  expect(textsOf(components[0])).toEqual([
    expect.stringContaining("Permission is hereby granted"),
    expect.stringContaining("Redistribution and use"),
  ]);
});

test("names every package that has no licence", () => {
  const folders = [
    fakePackage({ name: "fine", license: "MIT" }),
    fakePackage({ name: "silent" }),
    fakePackage({ name: "closed", license: "UNLICENSED" }, { LICENSE: "All rights reserved" }),
    fakePackage({ name: "lost", license: "SEE LICENSE IN TERMS" }),
  ];
  expect(() => billOfMaterials(folders)).toThrow(/: closed@1.0.0, lost@1.0.0, silent@1.0.0$/);
});

test("a file belongs to the package that npm installed, and a style sheet brings in what Tailwind loads for it", () => {
  const require = createRequire(import.meta.url);
  const files = [require.resolve("preact/hooks"), path.join(root, "src/app/globals.css"), import.meta.filename];
  const names = packagesIn(files).map((folder) => require(path.join(folder, "package.json")).name);
  expect(names.slice(0, 4)).toEqual(["preact", "tailwindcss", "tw-animate-css", "@tailwindcss/typography"]);
  expect(names).not.toContain("carillon");
});
