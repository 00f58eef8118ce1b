// Which packages those files belong to. A package is known by its folder, since two versions of one may be bundled.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { INLINED_PACKAGES, justBashFile } from "../just-bash/plugin.mjs";
import { fromRoot, lockedPackages } from "../stages/project.mjs";

const locked = new Map(Object.entries(lockedPackages()).map(([folder, entry]) => [fromRoot(folder), entry]));

/** Undefined for the project's own files. */
function packageOf(file) {
  if (locked.has(file)) return file;
  return file === path.dirname(file) ? undefined : packageOf(path.dirname(file));
}

/** The package that Node would find by this name. Not every package lets `resolve` reach its manifest or an entry. */
function findPackage(name, importer) {
  const folders = createRequire(importer).resolve.paths(`${name}/`);
  const found = folders.map((folder) => path.join(folder, name)).find((folder) => locked.has(folder));
  if (!found) throw new Error(`${importer} uses ${name}, which is not in the lock file.`);
  return found;
}

/** Tailwind resolves these itself, so Turbopack's record names only the style sheet that asks for them. */
function tailwindPackages(file) {
  const names = readFileSync(file, "utf8").matchAll(/^@(?:import|plugin) "((?:@[^/]+\/)?\w[^/"]*)/gm);
  return [...names].map(([, name]) => findPackage(name, file));
}

/** just-bash is published as a bundle, so esbuild's record doesn't show what is inside it. */
function justBashPackages() {
  const folders = new Set(INLINED_PACKAGES.map((name) => findPackage(name, justBashFile("index.js"))));
  for (const folder of folders) {
    for (const name of Object.keys(locked.get(folder).dependencies ?? {})) {
      folders.add(findPackage(name, path.join(folder, "package.json")));
    }
  }
  return folders;
}

export function packagesIn(files) {
  const folders = files.flatMap((file) => packageOf(file) ?? (file.endsWith(".css") ? tailwindPackages(file) : []));
  return [...new Set([...folders, ...justBashPackages()])];
}
