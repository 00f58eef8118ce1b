import { type Actor, findActor } from "@/access/actor";
import { callerOf } from "@/access/caller";
import { createFirstAdmin, signUpState } from "@/features/accounts/server/sign-up";
import { instanceModel } from "@/features/agents/server/instance-model";
import { createModel } from "@/features/agents/server/models";
import { testModel } from "@/features/agents/server/test-model";
import { changeHeartbeat } from "@/features/heartbeat/server/change";
import { openDatabase } from "@/server/database/open";
import { log } from "@/server/log";
import { loadSettings, localUrl } from "@/server/settings";
import { newToken } from "@/server/tokens";
import type { InitOptions } from "../commands/init";
import { checkDataDir } from "../data-dir";
import { CliError, UsageError } from "../errors";
import { oneLine } from "../output";
import { packageRoot } from "../package-root";
import { loginFile, saveLogin } from "../saved-login";
import { type Answers, defaultAnswers } from "./answers";

export async function init({ defaults, email: typedEmail }: InitOptions): Promise<void> {
  if (!defaults && !process.stdin.isTTY) throw new UsageError("There is no terminal to ask on. Add --defaults.");
  // A server needs these together. Here, whichever is missing is asked for or made up.
  const { CARILLON_INIT_EMAIL, CARILLON_INIT_PASSWORD, CARILLON_INIT_API_KEY, ...environment } = process.env;
  const email = typedEmail ?? (CARILLON_INIT_EMAIL?.trim() || undefined);
  const password = CARILLON_INIT_PASSWORD || undefined;
  const key = CARILLON_INIT_API_KEY?.trim() || `carillon_${newToken()}`;
  if (key.length < 32) throw new UsageError("CARILLON_INIT_API_KEY must have at least 32 characters.");
  const presets = defaults && defaultAnswers({ email, password });

  const settings = loadSettings(environment);
  log.level = "error";
  checkDataDir(settings);
  const place = settings.DATABASE_URL ? "the PostgreSQL in DATABASE_URL" : settings.CARILLON_DATA_DIR;
  console.log(`Opening the database in ${place}…`);
  const database = await openDatabase(settings, packageRoot);
  try {
    if ((await signUpState()) !== "first") {
      console.log("It has users already, so nothing was changed. Start it with `carillon serve`.");
      return;
    }
    const answers = presets || (await (await import("./questions")).askAnswers(email));
    const owner = await createOwner(answers, key);
    console.log(`User       ${answers.email} (${answers.timezone})`);
    if (presets && !password) console.log(`Password   ${answers.password}   It is shown only now.`);
    await setUpAgent(owner, answers);
    console.log(`API key    ${keepKey(key)}`);
    console.log(`\nRun \`carillon serve\`, and open ${settings.CARILLON_PUBLIC_URL ?? localUrl()}`);
  } finally {
    await database.close();
  }
}

async function createOwner({ email, password, timezone }: Answers, key: string): Promise<Actor> {
  const account = await createFirstAdmin({ email, password, timezone, key: { name: "carillon init", value: key } });
  if (!account) throw new CliError("Someone has just signed up, so nothing was changed.");
  return (await findActor(account)) as Actor;
}

async function setUpAgent(owner: Actor, { model, heartbeat }: Answers): Promise<void> {
  const { enabled, every } = await changeHeartbeat(callerOf(owner), { id: "default", heartbeat });
  console.log(
    `Heartbeat  ${enabled ? `on, every ${every}` : "off. Turn it on with `carillon heartbeat set --enabled --edit`."}`,
  );
  if (!model) {
    const name = instanceModel()?.name;
    console.log(
      `Model      ${name ? `${name}. Keep its variables set for the server.` : "none. Add one under Settings, Models."}`,
    );
    return;
  }
  const { name } = await createModel(owner, model);
  const { ok, message } = await testModel(owner, model);
  console.log(`Model      ${name}: ${oneLine(message)}${ok ? "" : " It is saved. Change it under Settings, Models."}`);
}

/** The user exists by now, so a login that can't be saved must not lose the key. */
function keepKey(key: string): string {
  try {
    saveLogin({ url: new URL(localUrl()).origin, key });
    return `saved in ${loginFile()}`;
  } catch (error) {
    return `${key}   It is shown only now. ${(error as Error).message}`;
  }
}
