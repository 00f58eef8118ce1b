// Which files went into the bundles, by the bundlers' own records.
import { readdirSync } from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";
import { fromRoot, readJson } from "../stages/project.mjs";
import { METAFILE } from "../stages/server.mjs";

const TURBOPACK_ROOT = "turbopack:///[project]/";

const sourcesOf = (map) => map.sections?.flatMap((section) => sourcesOf(section.map)) ?? map.sources;

/** Turbopack's own runtime has no file. It is a part of Next, which has many. */
function mappedFiles(mapFile) {
  return sourcesOf(readJson(mapFile)).flatMap((source) => {
    if (source.startsWith(TURBOPACK_ROOT)) return fromRoot(source.slice(TURBOPACK_ROOT.length));
    const url = new URL(source, pathToFileURL(mapFile));
    return url.protocol === "file:" ? fileURLToPath(url) : [];
  });
}

function webFiles(folder) {
  const maps = readdirSync(fromRoot(folder), { recursive: true }).filter((name) => name.endsWith(".map"));
  if (maps.length === 0) throw new Error(`${folder} has no source maps, so what it holds is not known.`);
  return maps.flatMap((name) => mappedFiles(fromRoot(folder, name)));
}

function serverFiles() {
  const outputs = Object.values(readJson(METAFILE).outputs);
  return outputs.flatMap(({ inputs }) => Object.keys(inputs).map((name) => fromRoot(name)));
}

export const bundledFiles = () => [
  ...new Set([...serverFiles(), ...[".next/server", ".next/static"].flatMap(webFiles)]),
];
