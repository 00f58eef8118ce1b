import { text } from "node:stream/consumers";
import type { Command } from "commander";
import { createClient } from "../client";
import { type ConnectionOptions, chooseUrl, givenConnection } from "../connection";
import { UsageError } from "../errors";
import { examples } from "../help";
import { loginFile, saveLogin } from "../saved-login";
import { describeMe, whoAmI } from "../whoami";

export function addLogin(program: Command): void {
  program
    .command("login")
    .description("check an API key, and save it for the other commands")
    .argument("[url]", "the server (default: CARILLON_URL, then the last login)")
    .option("--base-url <url>", "the same as the argument")
    .option("--api-key <key>", "the key (default: CARILLON_API_KEY, then a prompt or standard input)")
    .addHelpText("after", examples("carillon login https://carillon.example.com", "carillon login < key.txt"))
    .action((url: string | undefined, options: ConnectionOptions) =>
      logIn({ ...options, baseUrl: url ?? options.baseUrl }),
    );
}

async function logIn(options: ConnectionOptions): Promise<void> {
  const url = chooseUrl(options);
  const given = givenConnection({});
  const key = (givenConnection(options).key ?? (await askForKey(url))).trim().replace(/^Bearer\s+/i, "");
  if (!key) throw new UsageError("Give an API key. The console makes them under Settings, API keys.");

  const me = await whoAmI(createClient({ url, key }));
  saveLogin({ url, key });
  console.log(`Logged in to ${url} as ${describeMe(me)}. The key is in ${loginFile()}`);
  if (given.url && given.url !== url) console.error("CARILLON_URL names another server, and comes first. Unset it.");
  if (given.key && given.key !== key) console.error("CARILLON_API_KEY holds another key, and comes first. Unset it.");
}

async function askForKey(url: string): Promise<string> {
  if (!process.stdin.isTTY) return text(process.stdin);
  const [{ password }, { answerTo }] = await Promise.all([import("@clack/prompts"), import("../prompt")]);
  return (await answerTo(password({ message: `Paste a key from Settings, API keys, at ${url}` }))) ?? "";
}
