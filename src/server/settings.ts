import { homedir } from "node:os";
import path from "node:path";
import { z } from "zod";
import { parseRange } from "./client-address";
import { PROXY_FORMAT, parseProxy, proxyVariables } from "./outbound/proxy-rules";
import { processWide } from "./process-wide";
import { StartupError } from "./startup-error";

function wholeNumber(fallback: number, min = 1, max = 2_000_000_000): z.ZodDefault<z.ZodCoercedNumber> {
  const error = `must be a whole number from ${min} to ${max}`;
  return z.coerce.number({ error }).int({ error }).min(min, { error }).max(max, { error }).default(fallback);
}

const fullPath = (typed: string): string => path.resolve(typed.replace(/^~(?=$|[/\\])/, homedir()));
const flag = z.stringbool({ error: "must be true or false" }).default(false);
const webUrl = z.url({ protocol: /^https?$/, error: "must be a URL that starts with http:// or https://" }).optional();
const longSecret = z.string().min(32, { error: "must have at least 32 characters" }).optional();
const priceError = { error: "must be a number of US dollars per million tokens" };
const price = z.coerce.number(priceError).min(0, priceError).optional();
const siteError = { error: "must be a site's address with no path, like https://carillon.example.com" };
const siteOrigin = z
  .url({ protocol: /^https?$/, abort: true, ...siteError })
  .refine((url) => new URL(url).href === `${new URL(url).origin}/`, siteError)
  .transform((url) => new URL(url).origin);
const list = (fallback: string): z.ZodType<string[], string | undefined> =>
  z
    .string()
    .default(fallback)
    .transform((text) =>
      text
        .normalize("NFKC")
        .toLowerCase()
        .split(/[\s,;、]+/)
        .filter(Boolean),
    );
const addressRanges = list("127.0.0.0/8, ::1")
  .refine((entries) => entries.every((entry) => entry === "none" || parseRange(entry)), {
    error: "must be IP addresses or ranges like 10.0.0.0/8, with commas between, or none",
  })
  .transform((entries) => entries.map(parseRange).filter((range) => range !== null));
const postgresUrl = z
  .string()
  .regex(/^postgres(ql)?:\/\//, { error: "must look like postgres://user:password@host:5432/database" })
  .optional();
const proxyUrl = z.string().refine(parseProxy, { error: PROXY_FORMAT }).optional();
const LOG_LEVELS = ["debug", "info", "warn", "error", "silent"] as const;

const settingsSchema = z.object({
  PORT: wholeNumber(3000, 1, 65_535),
  CARILLON_HOST: z.string().default("127.0.0.1"),
  CARILLON_DATA_DIR: z.string().default("~/.carillon").transform(fullPath),
  DATABASE_URL: postgresUrl,
  CARILLON_DATABASE_TIMEOUT_SECONDS: wholeNumber(120, 1, 86_400),
  CARILLON_PUBLIC_URL: siteOrigin.optional(),
  CARILLON_TRUSTED_PROXIES: addressRanges,
  CARILLON_SECRET: longSecret,
  CARILLON_LOST_SECRET: z.string().optional(),
  CARILLON_METRICS_TOKEN: longSecret,
  CARILLON_OPEN_SIGN_UP: flag,
  CARILLON_LOG_LEVEL: z
    .string()
    .toLowerCase()
    .pipe(z.enum(LOG_LEVELS, { error: `must be one of ${LOG_LEVELS.join(", ")}` }))
    .default("info"),

  HTTPS_PROXY: proxyUrl,
  HTTP_PROXY: proxyUrl,
  NO_PROXY: z.string().optional(),
  CARILLON_PROXY_BLOCKS_PRIVATE: flag,

  CARILLON_SMTP_URL: z
    .url({ protocol: /^smtps?$/, hostname: /./, error: "must look like smtps://user:password@host:465" })
    .optional(),
  CARILLON_MAIL_FROM: z.string().includes("@", { error: "must be an e-mail address" }).optional(),

  CARILLON_GITHUB_CLIENT_ID: z.string().optional(),
  CARILLON_GITHUB_CLIENT_SECRET: z.string().optional(),
  CARILLON_GOOGLE_CLIENT_ID: z.string().optional(),
  CARILLON_GOOGLE_CLIENT_SECRET: z.string().optional(),
  // Providers show the discovery document's address more often than the issuer's own.
  CARILLON_OIDC_ISSUER: webUrl.transform((url) => url?.replace(/\/\.well-known\/openid-configuration$/, "")).optional(),
  CARILLON_OIDC_CLIENT_ID: z.string().optional(),
  CARILLON_OIDC_CLIENT_SECRET: z.string().optional(),
  CARILLON_OIDC_NAME: z.string().default("SSO"),

  INNGEST_BASE_URL: webUrl,
  INNGEST_EVENT_KEY: z.string().optional(),
  INNGEST_SIGNING_KEY: z.string().optional(),
  INNGEST_SERVE_ORIGIN: webUrl,
  CARILLON_INNGEST_DATABASE_URL: postgresUrl,
  // No less than a day, since Inngest dates some rows in a zone that it doesn't record.
  CARILLON_INNGEST_HISTORY_DAYS: wholeNumber(1, 1, 36_500),

  OPENAI_BASE_URL: webUrl,
  OPENAI_API_KEY: z.string().optional(),
  CARILLON_MODEL: z.string().optional(),
  CARILLON_MODEL_CONTEXT_TOKENS: wholeNumber(128_000, 2000),
  CARILLON_MODEL_MAX_CALLS: wholeNumber(100),
  CARILLON_MODEL_INPUT_PRICE: price,
  CARILLON_MODEL_OUTPUT_PRICE: price,
  CARILLON_MODEL_CACHED_INPUT_PRICE: price,

  CARILLON_INIT_EMAIL: z.string().optional(),
  CARILLON_INIT_PASSWORD: z.string().optional(),
  CARILLON_RESET_EMAIL: z.string().optional(),
  CARILLON_INIT_API_KEY: longSecret,

  CARILLON_ALLOWED_HOSTS: list(""),
  CARILLON_MAX_FETCH_BYTES: wholeNumber(20 * 1024 * 1024),
  CARILLON_MAX_PAGE_BYTES: wholeNumber(5 * 1024 * 1024),
  CARILLON_MAX_FETCH_SECONDS: wholeNumber(30, 1, 3600),
  CARILLON_MAX_SANDBOX_BYTES: wholeNumber(100 * 1024 * 1024),
  CARILLON_MAX_ATTACHMENT_BYTES: wholeNumber(25 * 1024 * 1024),
  CARILLON_MAX_WORKSPACE_ATTACHMENT_BYTES: wholeNumber(10 * 1024 ** 3, 1, Number.MAX_SAFE_INTEGER),
  CARILLON_MAX_COMMAND_SECONDS: wholeNumber(60, 1, 3600),
  CARILLON_MAX_SCRIPT_SECONDS: wholeNumber(30, 1, 3600),
  CARILLON_MAX_RESCUES_PER_DAY: wholeNumber(24, 0),
  CARILLON_MAX_UPLOAD_BYTES: wholeNumber(20 * 1024 * 1024),

  CARILLON_BROWSER_PATH: z.string().optional(),
  CARILLON_BROWSER_URL: z
    .url({ protocol: /^(http|ws)s?$/, error: "must look like http://host:9222 or wss://host/path" })
    .optional(),
  CARILLON_BROWSER_NO_SANDBOX: flag,
  CARILLON_MAX_BROWSER_PAGES: wholeNumber(3),

  CARILLON_MCP_SERVERS: z.string().transform(fullPath).optional(),
  CARILLON_MAX_MCP_PROGRAMS: wholeNumber(10),

  CARILLON_PING_URL: webUrl,
  CARILLON_MAX_RUN_TOKENS: wholeNumber(2_000_000),
  CARILLON_CAPPED_OUTPUT_TOKENS: wholeNumber(8000),
  CARILLON_STARTING_DAILY_TOKENS: wholeNumber(500_000),
  CARILLON_MAX_NOTES_CHARS: wholeNumber(8000),

  CARILLON_LEASE_SECONDS: wholeNumber(30, 2, 3600),
  CARILLON_MAX_RUNNING: wholeNumber(200),
  CARILLON_MAX_TURNS: wholeNumber(50),
  CARILLON_MAX_NAME_CHARS: wholeNumber(200),
  CARILLON_MAX_PROMPT_CHARS: wholeNumber(100_000),
  CARILLON_MAX_BODY_BYTES: wholeNumber(2 * 1024 * 1024),
  CARILLON_MAX_IMPORT_BYTES: wholeNumber(10 * 1024 * 1024),
  CARILLON_MAX_TASKS: wholeNumber(100_000),
  CARILLON_MAX_REQUESTS_PER_MINUTE: wholeNumber(6000),
  CARILLON_MAX_TRIGGER_BYTES: wholeNumber(25 * 1024 * 1024),
  CARILLON_MAX_TRIGGERS_PER_MINUTE: wholeNumber(3000),
  CARILLON_MAX_WAITING_EVENTS: wholeNumber(1000),
  CARILLON_MAIL_POLL_SECONDS: wholeNumber(60, 1, 86_400),
  CARILLON_MAX_FAILED_SIGN_INS_PER_MINUTE: wholeNumber(10),
  CARILLON_MAX_FAILED_SIGN_INS_PER_SOURCE: wholeNumber(30),
  CARILLON_MAX_FAILED_SIGN_INS_OVERALL: wholeNumber(100),
  CARILLON_MAX_SIGN_UPS_PER_MINUTE: wholeNumber(60),
  CARILLON_MAX_RESETS_PER_MINUTE: wholeNumber(60),
  CARILLON_MAX_RESETS_PER_SOURCE: wholeNumber(10),
  CARILLON_MAX_RESETS_PER_ADDRESS: wholeNumber(3),
});

export type Settings = z.infer<typeof settingsSchema>;
type Environment = Record<string, string | undefined>;

/** A setting, and the ones of which it needs at least one. */
const COMPANIONS: [keyof Settings, (keyof Settings)[]][] = [
  ["INNGEST_EVENT_KEY", ["INNGEST_SIGNING_KEY"]],
  ["INNGEST_SIGNING_KEY", ["INNGEST_EVENT_KEY"]],
  ["CARILLON_MODEL", ["OPENAI_API_KEY", "OPENAI_BASE_URL"]],
  ["CARILLON_MODEL_INPUT_PRICE", ["CARILLON_MODEL_OUTPUT_PRICE"]],
  ["CARILLON_MODEL_OUTPUT_PRICE", ["CARILLON_MODEL_INPUT_PRICE"]],
  ["CARILLON_MODEL_CACHED_INPUT_PRICE", ["CARILLON_MODEL_INPUT_PRICE"]],
  ["CARILLON_INIT_EMAIL", ["CARILLON_INIT_PASSWORD"]],
  ["CARILLON_INIT_PASSWORD", ["CARILLON_INIT_EMAIL"]],
  ["CARILLON_INIT_API_KEY", ["CARILLON_INIT_EMAIL"]],
  ["CARILLON_SMTP_URL", ["CARILLON_MAIL_FROM"]],
  ["CARILLON_SMTP_URL", ["CARILLON_PUBLIC_URL"]],
  ["CARILLON_MAIL_FROM", ["CARILLON_SMTP_URL"]],
  ["CARILLON_GITHUB_CLIENT_ID", ["CARILLON_GITHUB_CLIENT_SECRET"]],
  ["CARILLON_GITHUB_CLIENT_SECRET", ["CARILLON_GITHUB_CLIENT_ID"]],
  ["CARILLON_GOOGLE_CLIENT_ID", ["CARILLON_GOOGLE_CLIENT_SECRET"]],
  ["CARILLON_GOOGLE_CLIENT_SECRET", ["CARILLON_GOOGLE_CLIENT_ID"]],
  ["CARILLON_OIDC_ISSUER", ["CARILLON_OIDC_CLIENT_ID"]],
  ["CARILLON_OIDC_CLIENT_ID", ["CARILLON_OIDC_CLIENT_SECRET"]],
  ["CARILLON_OIDC_CLIENT_SECRET", ["CARILLON_OIDC_ISSUER"]],
];

export function parseSettings(environment: Environment): Settings {
  // Compose files and shells leave variables empty or padded where people mean "unset". A password is kept as it is.
  const given = Object.entries({ ...environment, ...proxyVariables(environment) })
    .filter(([, value]) => value?.trim())
    .map(([name, value]) => [name, name.endsWith("PASSWORD") ? value : value?.trim()]);
  const { data, error } = settingsSchema.safeParse(Object.fromEntries(given));
  if (error) throw new StartupError(`${error.issues[0]?.path.join(".")} ${error.issues[0]?.message}.`);

  for (const [name, companions] of COMPANIONS) {
    if (data[name] !== undefined && companions.every((companion) => data[companion] === undefined)) {
      throw new StartupError(`${name} is set, so set ${companions.join(" or ")} too.`);
    }
  }
  if (data.CARILLON_BROWSER_PATH && data.CARILLON_BROWSER_URL) {
    throw new StartupError("Set CARILLON_BROWSER_PATH or CARILLON_BROWSER_URL, not both.");
  }
  // The server calls itself at the address that it listens on.
  return { ...data, NO_PROXY: [data.NO_PROXY, localUrl(data)].filter(Boolean).join() };
}

const loaded = processWide<{ settings?: Settings }>("settings", () => ({}));

export function loadSettings(environment: Environment): Settings {
  loaded.settings = parseSettings(environment);
  return loaded.settings;
}

export function settings(): Settings {
  return loaded.settings ?? loadSettings(process.env);
}

/** What a thread must load to connect as this one does. */
export function networkEnvironment(): Environment {
  const { HTTPS_PROXY, HTTP_PROXY, NO_PROXY, CARILLON_PROXY_BLOCKS_PRIVATE, CARILLON_ALLOWED_HOSTS } = settings();
  return {
    HTTPS_PROXY,
    HTTP_PROXY,
    NO_PROXY,
    CARILLON_PROXY_BLOCKS_PRIVATE: String(CARILLON_PROXY_BLOCKS_PRIVATE),
    CARILLON_ALLOWED_HOSTS: CARILLON_ALLOWED_HOSTS.join(),
  };
}

/** Where this server can be reached from its own machine. */
export function localUrl({ CARILLON_HOST: bound, PORT }: Settings = settings()): string {
  const host = bound === "0.0.0.0" || bound === "::" ? "127.0.0.1" : bound;
  return `http://${host.includes(":") ? `[${host}]` : host}:${PORT}`;
}
