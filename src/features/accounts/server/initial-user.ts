import type { Settings } from "@/server/settings";
import { StartupError } from "@/server/startup-error";
import { MIN_PASSWORD_LENGTH } from "../rules";
import { emailSchema, passwordSchema } from "../schema";
import { createFirstAdmin, signUpState } from "./sign-up";

/** Creates the first user, workspace and API key from the start-up variables, if the database has no user. */
export async function createInitialUser(settings: Settings): Promise<void> {
  if (!settings.CARILLON_INIT_EMAIL || (await signUpState()) !== "first") return;

  const { data: email } = emailSchema.safeParse(settings.CARILLON_INIT_EMAIL);
  if (!email) throw new StartupError("CARILLON_INIT_EMAIL must be an e-mail address.");
  const { data: password } = passwordSchema.safeParse(settings.CARILLON_INIT_PASSWORD);
  if (!password) throw new StartupError(`CARILLON_INIT_PASSWORD must have at least ${MIN_PASSWORD_LENGTH} characters.`);

  const value = settings.CARILLON_INIT_API_KEY;
  await createFirstAdmin({ email, password, key: value ? { name: "CARILLON_INIT_API_KEY", value } : undefined });
}
