// npm runs this before it packs the folder or installs it from a git URL, so that what it installs comes built.
import { listBundledPackages } from "./stages/package-list.mjs";
import { buildWeb } from "./stages/web.mjs";

// It also runs during the `npm ci` of `npm start` and `npm run check`, which build only what they need.
if (process.env.npm_command !== "ci") {
  await import("./prepare.mjs");
  await buildWeb();
  await listBundledPackages();
}
