// Turbopack reaches the packages that it leaves external through links with hashed names, which `npm pack` drops and
// which suit only the layout that they were built in. So it is given none: each of `dependencies` is an alias of a
// module that calls Node's own `require`. To get a package's ES build, use `import(/* turbopackIgnore: true */ name)`.
import { dependencies } from "../stages/project.mjs";

/** Next decides for itself what to bundle of these. */
const FRAMEWORK = ["next", "react", "react-dom"];
const LOADER = "./scripts/turbopack/require-loader.cjs";

const names = dependencies.filter((name) => !FRAMEWORK.includes(name)).flatMap((name) => [name, `${name}/*`]);

export const externals = {
  // An alias must lead to a file. The loader reads only the query, so its own file will do.
  resolveAlias: Object.fromEntries(names.map((name) => [name, `${LOADER}?${name}`])),
  rules: { "require-loader.cjs": { loaders: [LOADER] } },
};
