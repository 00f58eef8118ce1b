import { z } from "zod";
import { failsWith, lineSchema } from "@/lib/schemas";
import { bareHost, parseHost } from "@/server/guarded-fetch-rules";

export const SECURITIES = ["starttls", "tls", "none"] as const;
const USUAL_PORTS = { starttls: 587, tls: 465, none: 25 };
const MAX_RECIPIENTS = 50;

const typed = lineSchema.max(5000).normalize("NFKC");
const isAddress = (text: string): boolean => z.regexes.html5Email.test(text);

/** The addresses in "a@x.com; Bo Li <b@x.com>", apart by commas, semicolons or spaces. */
function addressesIn(text: string): string[] {
  const bare = text.replace(/"[^"]*"/g, "").split(/[,;、\n]/);
  const addresses = bare.flatMap((entry) => entry.replace(/^[^<@]*</, "").split(/[\s<>]+/)).filter(Boolean);
  return [...new Map(addresses.map((address) => [address.toLowerCase(), address])).values()];
}

function senderIn(text: string): { name: string; address: string } {
  const [, name = "", address = text] = /^([^<]*)<([^>]*)>$/.exec(text) ?? [];
  return { name: name.replaceAll('"', "").trim() || "Carillon", address: address.trim() };
}

const notAnAddress = failsWith("errors.input.email");

export const configSchema = z
  .strictObject({
    host: typed.refine((host) => parseHost(host) !== null && (parseHost(host)?.port ?? 1) > 0),
    port: z.preprocess((port) => Number(String(port).normalize("NFKC")), z.int().min(1).max(65_535)).optional(),
    security: z.enum(SECURITIES).default("starttls"),
    user: lineSchema.max(500).optional(),
    password: lineSchema.max(1000).optional(),
    from: typed.transform(senderIn).refine(({ address }) => isAddress(address), notAnAddress),
    to: typed
      .transform(addressesIn)
      .pipe(z.array(z.string()).max(MAX_RECIPIENTS))
      .refine((addresses) => addresses.length > 0 && addresses.every(isAddress), notAnAddress),
  })
  .refine(({ user, password }) => !user || password, { path: ["password"], ...failsWith("errors.input.required") })
  .transform(({ host, port, security, ...rest }) => {
    const server = parseHost(host);
    const chosen = port ?? server?.port ?? USUAL_PORTS[security];
    // Port 465 never speaks STARTTLS, and would only hang.
    const fitting = chosen === USUAL_PORTS.tls ? "tls" : security;
    return { ...rest, host: bareHost(server?.host ?? host), port: chosen, security: fitting };
  });

export type Config = z.infer<typeof configSchema>;
