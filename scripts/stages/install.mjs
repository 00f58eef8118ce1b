// Nothing may be installed yet, so the files of this folder import packages only inside their functions.
import { existsSync } from "node:fs";
import { fail, runCommand } from "./command.mjs";
import { fromRoot, lockedPackages, readJson } from "./project.mjs";

function isInstalled([folder, { version, optional }]) {
  const manifest = fromRoot(folder, "package.json");
  return optional || (existsSync(manifest) && readJson(manifest).version === version);
}

export async function install() {
  // The web app requires ES modules, as Node can from 20.19 and 22.12 on.
  if (!process.features.require_module) {
    fail(`Carillon needs Node 20.19, 22.12 or later, and this is ${process.versions.node}. Upgrade Node.`);
  }
  if (Object.entries(lockedPackages()).every(isInstalled)) return;
  console.log("Installing packages…");
  await runCommand("The install", "npm ci --include=dev --loglevel=error", [], { shell: true });
}
