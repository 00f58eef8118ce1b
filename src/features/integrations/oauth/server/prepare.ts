import { AppError } from "@/lib/errors";
import { required } from "../../server/stored";
import { serviceUrl } from "../../server/urls";
import { joinScopes } from "../rules";
import type { OAuthConfig, OAuthInput } from "../schema";
import { secureUrl } from "./transport";

/** Both are missing on a connection that doesn't use OAuth. */
type Prepared = { oauth?: OAuthConfig; clientSecret?: string };

const METADATA_PATH = /\/\.well-known\/(openid-configuration|oauth-authorization-server)/;

function endpoint(field: string, typed: string | undefined): string | undefined {
  return typed ? secureUrl(serviceUrl(field, typed), field).href : undefined;
}

function providerIn(input: OAuthInput): Partial<OAuthConfig> {
  const parameters = String(new URLSearchParams(input.parameters?.replace(/\s*\n\s*/g, "&"))) || undefined;
  const isCode = input.oauth === "code";
  if (!input.tokenUrl && !(isCode && input.authorizationUrl)) {
    const issuer = endpoint("issuer", input.issuer)?.replace(METADATA_PATH, "").replace(/\/$/, "");
    if (!issuer) throw new AppError("invalid", "oauth.errors.noProvider", { field: "issuer" });
    return { issuer, parameters };
  }
  const given = (field: "tokenUrl" | "authorizationUrl"): string => required(field, endpoint(field, input[field]));
  return { authorizationUrl: isCode ? given("authorizationUrl") : undefined, tokenUrl: given("tokenUrl"), parameters };
}

type Options = {
  /** As an MCP server does, whose provider may also let us register. */
  namesProvider?: boolean;
  /** The edit sends the token to a new place. */
  reachesFurther?: boolean;
};

const secretAgain = (): AppError => new AppError("invalid", "oauth.errors.secretAgain", { field: "clientSecret" });

/** Checks what was typed, and says what to store. */
export function prepareOAuth(input: OAuthInput, old: Prepared, { namesProvider, reachesFurther }: Options): Prepared {
  const keepsClient = (input.oauth ?? old.oauth?.flow) === "client" && old.clientSecret && !input.clientSecret;
  // An account has to be signed in with again. A client's secret alone would get the new place a token.
  if (keepsClient && reachesFurther) throw secretAgain();
  const flow = input.oauth;
  if (!flow) {
    if (!old.oauth && (input.clientId || input.clientSecret)) required("oauth", flow);
    return old.oauth ? { oauth: old.oauth, clientSecret: input.clientSecret || old.clientSecret } : {};
  }
  if (flow === "none") return {};
  const oauth: OAuthConfig = {
    flow,
    clientId: input.clientId || undefined,
    scopes: joinScopes(input.scopes) || undefined,
    ...(!namesProvider && providerIn(input)),
  };
  if (!namesProvider || flow === "client" || input.clientSecret) required("clientId", oauth.clientId);

  const kept = old.oauth?.clientId === oauth.clientId ? old.clientSecret : undefined;
  const hasMoved = old.oauth?.issuer !== oauth.issuer || old.oauth?.tokenUrl !== oauth.tokenUrl;
  if (kept && hasMoved && !input.clientSecret) throw secretAgain();
  const clientSecret = input.clientSecret || kept;
  if (flow === "client") required("clientSecret", clientSecret);
  return { oauth, clientSecret };
}
