import { expect, it } from "vitest";
import { describeFault, redact, secretsIn } from "@/server/log-redaction";
import { parseSettings } from "@/server/settings";

const logged = (text: string, secrets: string[] = []) => JSON.parse(redact(JSON.stringify({ text }), secrets)).text;

it.each([
  ["GET https://api.example.com/bot1:abc/getMe failed", "GET https://api.example.com/… failed"],
  ['"https://example.com?access_token=abc"\nnext', '"https://example.com/…"\nnext'],
  ["postgres://app:p@ss@db:5432/app", "postgres://db:5432/…"],
  ["SMTPS://user:pw@mail.example.com:465", "SMTPS://mail.example.com:465"],
  ["at run (file:///app/dist/serve.mjs:1:2)", "at run (file:///app/dist/serve.mjs:1:2)"],
])("logs %j as %j", (text, expected) => {
  expect(logged(text)).toBe(expected);
});

it("hides the operator's keys however JSON spells them, and no other setting", () => {
  const password = 'a "quoted\\" password';
  const env = {
    CARILLON_INIT_EMAIL: "owner@example.com",
    CARILLON_INIT_PASSWORD: password,
    OPENAI_API_KEY: "sk-12345678",
  };
  const secrets = secretsIn(
    parseSettings({ ...env, CARILLON_GITHUB_CLIENT_ID: "a", CARILLON_GITHUB_CLIENT_SECRET: "a" }),
  );
  expect(logged(`owner@example.com, ${password}, sk-12345678`, secrets)).toBe("owner@example.com, [hidden], [hidden]");
});

it("keeps an error's causes, and none of the requests and rows that hang on it", () => {
  const cause = Object.assign(new Error("Refused"), { code: "23502", detail: "Failing row contains (private)" });
  const error = new Error("Invalid invocation:\n{ prompt: 'private\n    at home' }\n\nArgument is missing.", { cause });
  Object.assign(error, { name: "PrismaClientValidationError", requestBodyValues: { key: "private" } });
  Object.assign(cause, { cause: error });

  const fault = describeFault(error);
  expect(fault).toMatchObject({ message: "Argument is missing.", cause: { message: "Refused", code: "23502" } });
  expect(fault.stack).toContain("log-redaction.test.ts");
  expect(JSON.stringify(fault)).not.toMatch(/private|at home/);
});
