import { homedir } from "node:os";
import { expect, it } from "vitest";
import { parseSettings } from "@/server/settings";

it("reads settings as people type them", () => {
  const typed = {
    PORT: " 8080 ",
    DATABASE_URL: "",
    CARILLON_DATA_DIR: "~/data",
    CARILLON_OPEN_SIGN_UP: "Yes",
    CARILLON_LOG_LEVEL: "WARN",
  };
  const settings = parseSettings(typed);
  expect(settings).toMatchObject({
    PORT: 8080,
    CARILLON_DATA_DIR: `${homedir()}/data`,
    CARILLON_OPEN_SIGN_UP: true,
    CARILLON_LOG_LEVEL: "warn",
  });
  expect(settings.DATABASE_URL).toBeUndefined();
});

it("reads addresses as people paste them", () => {
  const pasted = {
    CARILLON_PUBLIC_URL: "HTTPS://Carillon.Example.com/",
    CARILLON_OIDC_ISSUER: "https://id.example.com/team/.well-known/openid-configuration",
    CARILLON_OIDC_CLIENT_ID: "id",
    CARILLON_OIDC_CLIENT_SECRET: "secret",
  };
  expect(parseSettings(pasted)).toMatchObject({
    CARILLON_PUBLIC_URL: "https://carillon.example.com",
    CARILLON_OIDC_ISSUER: "https://id.example.com/team",
  });
});

it("listens on loopback by default", () => {
  expect(parseSettings({})).toMatchObject({
    PORT: 3000,
    CARILLON_HOST: "127.0.0.1",
    CARILLON_DATA_DIR: `${homedir()}/.carillon`,
  });
});

it.each([
  [{ PORT: "70000" }, "PORT must be a whole number from 1 to 65535."],
  [{ DATABASE_URL: "mysql://host/db" }, "DATABASE_URL must look like postgres://"],
  [{ OPENAI_BASE_URL: "localhost:11434" }, "OPENAI_BASE_URL must be a URL"],
  [{ CARILLON_INIT_API_KEY: "short" }, "CARILLON_INIT_API_KEY must have at least 32 characters."],
  [{ CARILLON_INIT_EMAIL: "a@example.com" }, "set CARILLON_INIT_PASSWORD too"],
  [{ CARILLON_PUBLIC_URL: "carillon.example.com" }, "CARILLON_PUBLIC_URL must be a site's address"],
  [{ CARILLON_PUBLIC_URL: "https://example.com/carillon" }, "with no path"],
  [{ CARILLON_SMTP_URL: "mail.example.com:587" }, "CARILLON_SMTP_URL must look like smtps://"],
  [{ CARILLON_SMTP_URL: "smtp://mail", CARILLON_MAIL_FROM: "a@example.com" }, "set CARILLON_PUBLIC_URL too"],
  [{ CARILLON_GITHUB_CLIENT_ID: "id" }, "set CARILLON_GITHUB_CLIENT_SECRET too"],
  [{ CARILLON_OIDC_CLIENT_ID: "id", CARILLON_OIDC_CLIENT_SECRET: "secret" }, "set CARILLON_OIDC_ISSUER too"],
  [{ INNGEST_EVENT_KEY: "key" }, "set INNGEST_SIGNING_KEY too"],
  [{ CARILLON_MODEL: "gpt" }, "set OPENAI_API_KEY or OPENAI_BASE_URL too"],
])("refuses %j", (environment, message) => {
  expect(() => parseSettings(environment)).toThrow(message);
});
