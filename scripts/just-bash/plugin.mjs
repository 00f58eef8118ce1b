// Patches just-bash while it is bundled, so that an installed copy has the patches too. They quote the pinned
// version's minified code, and the build fails on every quotation that it doesn't find.
import { readFile } from "node:fs/promises";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { BYTE_PATCHES } from "./bytes.mjs";
import { FIXES } from "./fixes.mjs";

/** The packages that just-bash's own build copies into its bundle: its dependencies, less those that it imports. */
export const INLINED_PACKAGES = [
  "fast-xml-parser",
  "file-type",
  "ini",
  "modern-tar",
  "papaparse",
  "re2js",
  "smol-toml",
  "yaml",
];

/** A file beside just-bash's entry point. */
export const justBashFile = (name) => fileURLToPath(new URL(name, import.meta.resolve("just-bash")));

const ours = (name) =>
  JSON.stringify(fileURLToPath(new URL(`../../src/features/sandbox/server/shell/${name}`, import.meta.url)));
const IMPORTS = `import * as BYTES from ${ours("bytes.ts")}; import * as POSIX from ${ours("posix.ts")};
import { limitsReached } from ${ours("limits.ts")};`;

async function patch(name, file) {
  let code = await readFile(file, "utf8");
  const errors = [];
  for (const [quotation, replacement] of [BYTE_PATCHES, FIXES].flatMap((patches) => patches[name] ?? [])) {
    const patched = code.replaceAll(quotation, replacement);
    if (patched === code) errors.push({ text: `just-bash's ${name} doesn't contain ${quotation}` });
    code = patched;
  }
  return { contents: `${IMPORTS}\n${code}`, errors };
}

export const patchJustBash = {
  name: "patch just-bash",
  setup(build) {
    const unpatched = new Set(Object.keys({ ...BYTE_PATCHES, ...FIXES }));
    const folder = justBashFile(".");
    build.onLoad({ filter: /just-bash/ }, ({ path: file }) => {
      const name = path.basename(file);
      return file.startsWith(folder) && unpatched.delete(name) ? patch(name, file) : undefined;
    });
    build.onEnd(() => ({ errors: [...unpatched].map((name) => ({ text: `just-bash has no ${name} to patch` })) }));
  },
};
