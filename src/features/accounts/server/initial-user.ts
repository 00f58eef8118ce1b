import { exclusively } from "@/server/database/client";
import type { Settings } from "@/server/settings";
import { StartupError } from "@/server/startup-error";
import { MIN_PASSWORD_LENGTH } from "../rules";
import { emailSchema, passwordSchema } from "../schema";
import { storedForm } from "./api-keys";
import { hashPassword } from "./passwords";
import { createAccount, signUpState } from "./sign-up";

/** Creates the first user, workspace and API key from the start-up variables, if the database has no user. */
export async function createInitialUser(settings: Settings): Promise<void> {
  if (!settings.CARILLON_INIT_EMAIL || (await signUpState()) !== "first") return;

  const { data: email } = emailSchema.safeParse(settings.CARILLON_INIT_EMAIL);
  if (!email) throw new StartupError("CARILLON_INIT_EMAIL must be an e-mail address.");
  const { data: password } = passwordSchema.safeParse(settings.CARILLON_INIT_PASSWORD);
  if (!password) throw new StartupError(`CARILLON_INIT_PASSWORD must have at least ${MIN_PASSWORD_LENGTH} characters.`);

  const passwordHash = await hashPassword(password);
  await exclusively("signUp", async (tx) => {
    if ((await signUpState(tx)) !== "first") return;
    const name = email.slice(0, email.indexOf("@"));
    const account = await createAccount(tx, { name, email, passwordHash, isInstanceAdmin: true });
    const key = settings.CARILLON_INIT_API_KEY;
    if (key) await tx.apiKey.create({ data: { ...account, name: "CARILLON_INIT_API_KEY", ...storedForm(key) } });
  });
}
