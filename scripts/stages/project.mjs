import { readFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const fromRoot = (...names) => path.resolve(root, ...names);
export const readJson = (...names) => JSON.parse(readFileSync(fromRoot(...names), "utf8"));

/** The only packages that an installed copy has. Node loads these, and every other is bundled. */
export const dependencies = Object.keys(readJson("package.json").dependencies);

/** Every package in the lock file, by the folder that npm gives it. */
export function lockedPackages() {
  const { "": _project, ...packages } = readJson("package-lock.json").packages;
  return packages;
}
