import { afterAll, beforeAll, beforeEach, describe, expect, it, vi } from "vitest";
import { requestReset, resetAddress, resetPassword } from "@/features/accounts/server/password-reset";
import { changePassword } from "@/features/accounts/server/passwords";
import { updateProfile } from "@/features/accounts/server/profile";
import { findViewer, signOutEverywhere } from "@/features/accounts/server/sessions";
import { checkCredentials } from "@/features/accounts/server/sign-in";
import { createResetLink, listUsers } from "@/features/admin/server/users";
import { watchChanges } from "@/server/changes";
import { db } from "@/server/database/client";
import { log } from "@/server/log";
import { emptyInstance, from, PASSWORD, register } from "../../support/accounts";
import { givenOutsider, setUpApp } from "../../support/app";
import { asAnyone, asUser } from "../../support/callers";
import { startMailbox } from "../../support/mailbox";
import { eventually } from "../../support/wait";

const app = setUpApp();
const email = "admin@example.com";
const password = "another long password";
const inHours = (hours: number) => new Date(Date.now() + hours * 3_600_000);
const tokenOf = ({ link }: { link: string }) => link.split("/").at(-1) as string;

let userId: string;
let workspaceId: string;
beforeEach(async () => {
  await emptyInstance();
  ({ userId, workspaceId } = await register(email));
});

async function expectReplaced() {
  expect(await findViewer({ userId, sessionVersion: 0 })).toBeNull();
  expect(await checkCredentials(asAnyone(), { email, password: PASSWORD })).toEqual({ refusal: "wrong_credentials" });
  expect(await checkCredentials(asAnyone(), { email, password })).toEqual({ userId, sessionVersion: 1 });
}

describe("changing a password", () => {
  it("ends every session and any reset link", async () => {
    const token = tokenOf(await createResetLink(asUser(userId), { id: userId }));
    await changePassword(asUser(userId), { currentPassword: PASSWORD, password });
    await expectReplaced();
    expect(await resetAddress(token)).toBeNull();
  });

  it("needs the current one, and guesses at it count as failed sign-ins", async () => {
    app.configure({ CARILLON_MAX_FAILED_SIGN_INS_PER_MINUTE: "2" });
    for (const currentPassword of [undefined, "wrong"]) {
      await expect(changePassword(asUser(userId), { currentPassword, password })).rejects.toMatchObject({
        field: "currentPassword",
      });
    }
    await expect(changePassword(asUser(userId), { currentPassword: PASSWORD, password })).rejects.toMatchObject({
      code: "rate_limited",
    });
    expect(await checkCredentials(asAnyone(), { email, password: PASSWORD })).toEqual({ refusal: "too_many_attempts" });
    expect(await findViewer({ userId, sessionVersion: 0 })).not.toBeNull();
  });

  it("needs none from someone who has none", async () => {
    await db().user.updateMany({ data: { passwordHash: null } });
    await changePassword(asUser(userId), { password });
    await expectReplaced();
  });
});

it("signs one user out everywhere, and tells their open pages", async () => {
  const other = await givenOutsider();
  await db().member.create({ data: { userId, workspaceId: other.workspaceId, role: "member" } });
  const told = [workspaceId, other.workspaceId].map((id) => new Promise<void>((resolve) => watchChanges(id, resolve)));
  await signOutEverywhere(asUser(userId));
  await Promise.all(told);
  expect(await findViewer({ userId, sessionVersion: 0 })).toBeNull();
  expect(await findViewer({ userId: other.userId, sessionVersion: 0 })).not.toBeNull();
});

describe("a reset by e-mail", () => {
  let mailbox: Awaited<ReturnType<typeof startMailbox>>;
  const withMail = (env = {}) =>
    app.configure({ ...mailbox.env, CARILLON_PUBLIC_URL: "https://carillon.example.com/", ...env });
  beforeAll(async () => {
    mailbox = await startMailbox();
  });
  afterAll(() => mailbox.stop());

  it("mails a link on the public URL only to an account, stores its hash, and works once", async () => {
    withMail();
    expect(await requestReset(asAnyone(), { email: "nobody@example.com" })).toEqual(
      await requestReset(asAnyone(), { email }),
    );
    const mail = await mailbox.next();
    expect(mail).toMatchObject({
      to: [email],
      link: expect.stringMatching(/^https:\/\/carillon.example.com\/reset-password\/[\w-]{43}$/),
    });
    const token = tokenOf(mail);
    expect(JSON.stringify(await db().passwordReset.findMany())).not.toContain(token);

    const uses = await Promise.allSettled([1, 2, 3].map(() => resetPassword(asAnyone(), { token, password })));
    expect(uses.map((use) => use.reason?.code ?? "used").sort()).toEqual(["not_found", "not_found", "used"]);
    await expectReplaced();
    expect(mailbox.mails).toEqual([]);
  });

  it("is in the profile's language, and lasts an hour or until the next", async () => {
    withMail();
    await updateProfile(asUser(userId), { locale: "zh" });
    await requestReset(asAnyone(), { email });
    const first = await mailbox.next();
    expect(first.text).toContain("重置");
    expect(await resetAddress(tokenOf(first), inHours(0.9))).toBe(email);
    await expect(
      resetPassword(asAnyone({ now: inHours(1) }), { token: tokenOf(first), password }),
    ).rejects.toMatchObject({
      code: "not_found",
    });
    await requestReset(asAnyone(), { email });
    expect(await resetAddress(tokenOf(await mailbox.next()))).toBe(email);
    expect(await resetAddress(tokenOf(first))).toBeNull();
  });

  it("is limited for an address, known or not, and for the instance", async () => {
    withMail({ CARILLON_MAX_RESETS_PER_ADDRESS: "1", CARILLON_MAX_RESETS_PER_MINUTE: "4" });
    for (const address of [email, "nobody@example.com"]) {
      await requestReset(asAnyone(), { email: address });
      await expect(requestReset(asAnyone(), { email: address })).rejects.toMatchObject({
        key: "accounts.errors.tooManyResetsTo",
      });
    }
    await expect(requestReset(asAnyone(), { email: "third@example.com" })).rejects.toMatchObject({
      key: "accounts.errors.tooManyResets",
    });
    expect((await mailbox.next()).to).toEqual([email]);
  });

  it("is limited for one source, which leaves the instance's allowance to the others", async () => {
    withMail({ CARILLON_MAX_RESETS_PER_SOURCE: "2", CARILLON_MAX_RESETS_PER_MINUTE: "3" });
    const asked = await Promise.allSettled(
      [1, 2, 3, 4].map((n) => requestReset(asAnyone({ client: from("192.0.2.1") }), { email: `${n}@example.com` })),
    );
    expect(asked.filter(({ reason }) => reason?.key === "accounts.errors.tooManyResetsFrom")).toHaveLength(2);
    await requestReset(asAnyone({ client: from("192.0.2.2") }), { email });
    expect((await mailbox.next()).to).toEqual([email]);
  });

  it("tells only the log when the mail server refuses", async () => {
    withMail({ CARILLON_SMTP_URL: mailbox.env.CARILLON_SMTP_URL.replace("word", "wrong") });
    const logged = vi.spyOn(log, "error");
    await requestReset(asAnyone(), { email });
    await eventually(() =>
      expect(logged.mock.lastCall?.[0]).toEqual({ cause: expect.stringContaining("Wrong password") }),
    );
    logged.mockRestore();
  });

  it("says so when no mail server is set", async () => {
    await expect(requestReset(asAnyone(), { email })).rejects.toMatchObject({ key: "accounts.auth.forgot.noMail" });
  });
});

describe("the instance's admin", () => {
  it("makes a link that lasts a day, and that lets in someone whom guesses have locked out", async () => {
    app.configure({ CARILLON_MAX_FAILED_SIGN_INS_PER_MINUTE: "2" });
    for (const guess of ["a", "b", "c"]) await checkCredentials(asAnyone(), { email, password: guess });
    const token = tokenOf(await createResetLink(asUser(userId), { id: userId }));
    expect(await resetAddress(token, inHours(24))).toBeNull();
    await resetPassword(asAnyone({ now: inHours(23) }), { token, password });
    await expectReplaced();
  });

  it("pages and searches the users", async () => {
    await db().user.createMany({
      data: ["c", "b", "d"].map((name) => ({ name: `${name} 100%`, email: `${name}@example.com` })),
    });
    const first = await listUsers(asUser(userId), { limit: 2, search: "%" });
    const second = await listUsers(asUser(userId), { limit: 2, search: "%", cursor: first.nextCursor });
    expect([...first.items, ...second.items].map((user) => user.email[0])).toEqual(["b", "c", "d"]);
    expect(second.nextCursor).toBeNull();
    expect((await listUsers(asUser(userId), { limit: 9, search: "ADMIN@" })).items).toEqual([
      {
        id: userId,
        name: "Owner",
        email,
        isInstanceAdmin: true,
        mayCreateWorkspaces: false,
        isDisabled: false,
        createdAt: expect.any(String),
      },
    ]);
  });

  it("is the only one who can do either", async () => {
    const other = await givenOutsider();
    await expect(listUsers(asUser(other.userId), { limit: 9 })).rejects.toMatchObject({ code: "not_found" });
    await expect(createResetLink(asUser(other.userId), { id: userId })).rejects.toMatchObject({ code: "not_found" });
    expect(await db().passwordReset.count()).toBe(0);
  });
});
