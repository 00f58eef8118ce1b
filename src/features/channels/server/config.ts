import { z } from "zod";
import type { Adapter } from "@/adapters/adapter";
import { adapterOf } from "@/adapters/adapters";
import type { Channel } from "@/generated/prisma/client";
import type { Field } from "@/lib/channel-setup";
import { AppError } from "@/lib/errors";
import { textSchema } from "@/lib/schemas";
import { asAppError } from "@/server/describe-error";
import { asBlockedHost, guardedLookup } from "@/server/guarded-fetch";
import { seal, unseal } from "@/server/sealing";
import { settings } from "@/server/settings";

/** An adapter's settings as they were typed, which is how they are stored. */
type RawSettings = Record<string, string>;
type SealedChannel = Pick<Channel, "kind" | "sealedConfig" | "workspaceId">;
export type OpenChannel = { adapter: Adapter; config: unknown };

const MAX_SETTING_CHARS = 4000;
const valueSchema = z
  .preprocess((value) => (typeof value === "number" ? String(value) : value), textSchema.trim().max(MAX_SETTING_CHARS))
  .nullish();

/** Throws an `AppError` if the stored settings can no longer be read. */
export function openChannel(channel: SealedChannel): OpenChannel {
  const adapter = adapterOf(channel.kind);
  const parsed = adapter?.config.safeParse(JSON.parse(unseal(channel.sealedConfig, channel.workspaceId)));
  if (!adapter || !parsed?.success) throw new AppError("conflict", "channels.errors.unreadable");
  return { adapter, config: parsed.data };
}

/** Where a chat service posts a bot's events. It is a bare path when no public URL is set. */
export function eventsUrlOf({ id }: Channel): string {
  return `${settings().CARILLON_PUBLIC_URL ?? ""}/api/channels/${id}/events`;
}

/** Nothing if they can't be decrypted, so that they can be entered again. */
export function storedSettings({ sealedConfig, workspaceId }: SealedChannel): RawSettings {
  try {
    return JSON.parse(unseal(sealedConfig, workspaceId));
  } catch {
    return {};
  }
}

export function sealSettings(typed: RawSettings, workspaceId: string): string {
  return seal(JSON.stringify(typed), workspaceId);
}

/** Checks what was given on top of what is stored. A blank secret keeps the stored one, and null removes it. */
export function mergeSettings(adapter: Adapter, input: Record<string, unknown>, stored: RawSettings = {}): RawSettings {
  const shape = Object.fromEntries(adapter.fields.map(({ name }) => [name, valueSchema]));
  // A script may send one set of fields for every kind, leaving blank those that don't apply.
  const meant = Object.entries(input).filter(([name, value]) => name in shape || (value !== "" && value !== null));
  const given = parse(z.strictObject(shape), Object.fromEntries(meant));
  const keeps = ({ name, type }: Field): boolean =>
    given[name] === undefined || (given[name] === "" && type === "secret");

  const merged: RawSettings = {};
  for (const field of adapter.fields) {
    const value = (keeps(field) ? stored[field.name] : given[field.name]) || field.options?.[0];
    if (value) merged[field.name] = value;
  }
  const config = parse(adapter.config, merged) as Record<string, unknown>;
  for (const { name } of adapter.fields) if (merged[name] !== stored[name]) checkReachable(name, config[name]);

  // Otherwise an admin could read a secret that another entered, by sending it to a server of their own.
  const hasMoved = adapter.fields.some(({ name }) => routeOf(name, merged[name]) !== routeOf(name, stored[name]));
  const kept = adapter.fields.find((field) => field.type === "secret" && keeps(field) && stored[field.name]);
  if (hasMoved && kept) throw new AppError("invalid", "channels.errors.secretAgain", { field: kept.name });
  return merged;
}

/** What a setting says about which server is reached, and how. Adapters name such settings by these endings. */
function routeOf(name: string, value = ""): string | null {
  if (/url$/i.test(name)) return (/^https?:\/\//i.test(value) && URL.parse(value)?.origin) || value;
  return /(host|port|security)$/i.test(name) ? value.toLowerCase() : null;
}

/** Refuses a private address at once. A name is only looked up, and judged, when something is sent. */
function checkReachable(field: string, value: unknown): void {
  const url = /url$/i.test(field) ? URL.parse(String(value)) : null;
  try {
    if (url) guardedLookup(url.hostname, Number(url.port) || (url.protocol === "https:" ? 443 : 80));
  } catch (error) {
    const blocked = asBlockedHost(error);
    throw blocked ? new AppError("invalid", blocked.key, { field, values: blocked.values }) : error;
  }
}

function parse<Output>(schema: z.ZodType<Output>, input: unknown): Output {
  const result = schema.safeParse(input);
  if (!result.success) throw asAppError(result.error, input);
  return result.data;
}
