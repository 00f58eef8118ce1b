import { z } from "zod";
import { ROLES, type Role } from "@/access/roles";
import { LOCALES, type Locale } from "@/i18n/locales";
import { failsWith, idAndName, instant, lineSchema, named, textSchema } from "@/lib/schemas";
import { MIN_PASSWORD_LENGTH } from "./rules";

export const emailSchema = z
  .string()
  .transform((email) => email.normalize("NFKC").trim().toLowerCase())
  // The browser's own rule, which unlike zod's default allows a host with no dot, as on an intranet.
  .refine((email) => email.length <= 254 && z.regexes.html5Email.test(email), failsWith("errors.input.email"));

export const passwordSchema = textSchema.min(MIN_PASSWORD_LENGTH).max(1000);

export const signUpSchema = z.object({
  name: lineSchema,
  email: emailSchema,
  password: passwordSchema,
  /** The browser's zone. One that the server doesn't know is left unset. */
  timezone: z.string().optional(),
  /** The token of an invitation link, or of the setup link. */
  invitation: z.string().optional(),
});
export type SignUp = z.infer<typeof signUpSchema>;

export const signInSchema = z.object({ email: emailSchema, password: z.string().max(1000) });
export type SignIn = z.infer<typeof signInSchema>;

export const requestResetSchema = signInSchema.pick({ email: true });

export const byTokenSchema = z.object({ token: z.string() });
export type ByToken = z.infer<typeof byTokenSchema>;

export const profileSchema = z
  .strictObject({ name: lineSchema, timezone: z.string().max(100), locale: z.enum(LOCALES).nullable() })
  .partial();
export type ProfileChange = z.infer<typeof profileSchema>;

export const changePasswordSchema = z.object({
  /** Left out by someone who has no password yet. */
  currentPassword: z.string().max(1000).optional(),
  password: passwordSchema,
});
export type ChangePassword = z.infer<typeof changePasswordSchema>;

export const resetPasswordSchema = byTokenSchema.extend({ password: passwordSchema });
export type ResetPassword = z.infer<typeof resetPasswordSchema>;

export const PROVIDER_IDS = ["github", "google", "oidc"] as const;
export type ProviderId = (typeof PROVIDER_IDS)[number];
export type ProviderView = { id: ProviderId; name: string };

export type SignUpState = "first" | "open" | "closed";

export type Viewer = {
  userId: string;
  name: string;
  email: string;
  /** Null for an account made with no browser, until its first visit. */
  timezone: string | null;
  /** Null follows the browser. */
  locale: Locale | null;
  isInstanceAdmin: boolean;
  mayCreateWorkspaces: boolean;
  workspaces: { id: string; slug: string; name: string; role: Role }[];
};

const roleSchema = named("Role", z.enum(ROLES));

const keyTermsSchema = z.object({ readOnly: z.boolean(), expiresAt: instant.nullable() });
export type KeyTerms = z.infer<typeof keyTermsSchema>;

export const callerViewSchema = z.object({
  user: idAndName.extend({ email: z.string(), timezone: z.string() }),
  workspace: idAndName.extend({ slug: z.string() }),
  role: roleSchema,
  key: keyTermsSchema,
});
export type CallerView = z.infer<typeof callerViewSchema>;

export const memberSummarySchema = z.object({
  userId: z.string(),
  name: z.string(),
  email: z.string(),
  role: roleSchema,
});

export type SignInMethods = { hasPassword: boolean; providers: (ProviderView & { isLinked: boolean })[] };

export const newKeySchema = z.object({
  name: lineSchema,
  readOnly: z.boolean().optional(),
  expiresInDays: z.int().min(1).max(3650).nullish(),
});
export type NewKey = z.infer<typeof newKeySchema>;

export type ApiKeyView = KeyTerms & {
  id: string;
  name: string;
  hint: string;
  isExpired: boolean;
  createdAt: string;
  lastUsedAt: string | null;
};
