import { beforeEach, expect, it } from "vitest";
import { linkIdentity, signInMethods, signInWithIdentity, unlinkProvider } from "@/features/accounts/server/identities";
import { findViewer } from "@/features/accounts/server/sessions";
import { db } from "@/server/database/client";
import { emptyInstance, givenInvitation, register } from "../../support/accounts";
import { givenOutsider, setUpApp } from "../../support/app";
import { asAnyone, asUser } from "../../support/callers";

const ISSUER = "https://id.example.com";
const app = setUpApp({
  CARILLON_GITHUB_CLIENT_ID: "id",
  CARILLON_GITHUB_CLIENT_SECRET: "secret",
  CARILLON_OIDC_ISSUER: ISSUER,
  CARILLON_OIDC_CLIENT_ID: "id",
  CARILLON_OIDC_CLIENT_SECRET: "secret",
});
beforeEach(emptyInstance);

const identity = { provider: ISSUER, subject: "7" };
const arrive = (fields = {}, invitation?: string) =>
  signInWithIdentity(asAnyone(), { identity, name: "Newcomer", email: "New@Example.com", ...fields, invitation });

it("makes the first person the admin, and knows them again by identity alone", async () => {
  const claim = await arrive();
  expect(await findViewer(claim)).toMatchObject({ name: "Newcomer", email: "new@example.com", isInstanceAdmin: true });
  expect(await arrive({ email: "moved@example.com" })).toEqual(claim);
});

it("lets anyone else in only by invitation or open sign-up", async () => {
  const owner = await register("owner@example.com");
  expect(await arrive()).toEqual({ refusal: "sign_up_closed" });
  expect(await arrive({}, "no-such-token")).toEqual({ refusal: "invitation_gone" });
  const invited = await findViewer(await arrive({}, await givenInvitation(owner)));
  expect(invited).toMatchObject({ isInstanceAdmin: false, workspaces: [{ id: owner.workspaceId, role: "viewer" }] });

  app.configure({ CARILLON_OPEN_SIGN_UP: "true" });
  const walkIn = await arrive({ identity: { provider: "github", subject: "7" }, email: "walk-in@example.com" });
  expect(await findViewer(walkIn)).toMatchObject({ email: "walk-in@example.com", workspaces: [{ role: "owner" }] });
});

it("never opens an account because its address matches, until its user links the identity", async () => {
  const { userId } = await register("new@example.com");
  expect(await arrive()).toEqual({ refusal: "email_taken" });
  expect(await db().identity.count()).toBe(0);

  expect(await linkIdentity(userId, identity)).toBeUndefined();
  expect(await linkIdentity((await givenOutsider()).userId, identity)).toBe("linked_elsewhere");
  expect(await arrive()).toEqual({ userId, sessionVersion: 0 });
});

it.each([
  [undefined, "new"],
  ["\0", "new"],
  ["x".repeat(300), "x".repeat(200)],
])("makes do with whatever name the provider gives (%#)", async (given, name) => {
  expect(await findViewer(await arrive({ name: given }))).toMatchObject({ name });
});

it("needs an address for a new account", async () => {
  expect(await arrive({ email: undefined })).toEqual({ refusal: "no_email" });
});

it("keeps a last way to sign in, even when two are unlinked at once", async () => {
  const { userId } = await arrive();
  await linkIdentity(userId, { provider: "github", subject: "1" });
  const results = await Promise.allSettled([
    unlinkProvider(asUser(userId), { provider: "github" }),
    unlinkProvider(asUser(userId), { provider: "oidc" }),
  ]);
  expect(results.map((result) => result.reason?.code ?? "unlinked").sort()).toEqual(["conflict", "unlinked"]);
  expect(await db().identity.count()).toBe(1);
});

it("doesn't count an identity from an earlier issuer", async () => {
  const { userId } = await arrive();
  expect((await signInMethods(asUser(userId))).providers).toContainEqual({ id: "oidc", name: "SSO", isLinked: true });
  app.configure({ CARILLON_OIDC_ISSUER: "https://other.example.com" });
  expect((await signInMethods(asUser(userId))).providers).toContainEqual({ id: "oidc", name: "SSO", isLinked: false });
});
