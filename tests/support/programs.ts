import { accessSync, constants, existsSync, readdirSync, realpathSync } from "node:fs";
import path from "node:path";

export const root = path.resolve(import.meta.dirname, "../..");

/** All that a process started by a test inherits: where programs are, and the clock if `faketime` has moved it. */
export const inheritedEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => /^(PATH|LD_PRELOAD|FAKETIME.*)$/i.test(name)),
);

function find(names: string[], extraFolders: string[] = []) {
  const folders = [...(process.env.PATH ?? "").split(path.delimiter), ...extraFolders];
  return names
    .flatMap((name) => folders.map((folder) => path.resolve(folder, name)))
    .find((file) => {
      try {
        accessSync(file, constants.X_OK);
        return true;
      } catch {
        return false;
      }
    });
}

// Debian keeps the server's programs off the PATH.
const DEBIAN_POSTGRES = "/usr/lib/postgresql";
const debianFolders = existsSync(DEBIAN_POSTGRES)
  ? readdirSync(DEBIAN_POSTGRES).map((version) => path.join(DEBIAN_POSTGRES, version, "bin"))
  : [];
const initdb = find(["initdb"], debianFolders);

/** What the tests can use on this machine. Each is undefined if it isn't there. */
export const programs = {
  postgresFolder: initdb && path.dirname(realpathSync(initdb)),
  chromium:
    process.env.CHROMIUM_PATH ??
    find(
      ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "Google Chrome"],
      ["/Applications/Google Chrome.app/Contents/MacOS"],
    ),
  tinyproxy: find(["tinyproxy"]),
  dovecot: find(["dovecot"], ["/usr/sbin"]),
  radicale: find(["radicale"]),
  mariadb: find(["mariadbd"], ["/usr/sbin"]),
  faketimeLibrary: ["x86_64-linux-gnu", "aarch64-linux-gnu", "."]
    .map((folder) => `/usr/lib/${folder}/faketime/libfaketimeMT.so.1`)
    .find(existsSync),
  llamaServer: find(["llama-server"]),
  inngest: find(["inngest", "inngest-cli"]),
  redis: find(["redis-server"]),
};
