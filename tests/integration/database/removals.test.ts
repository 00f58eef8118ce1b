import { randomBytes } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { expect, it } from "vitest";
import { findActor } from "@/access/actor";
import { callerOf } from "@/access/caller";
import { redeemInvitation } from "@/access/invitations";
import { finishRemovals } from "@/engine/upkeep/removals";
import { createConversation, getConversation } from "@/features/conversations/server/conversations";
import { hideConversation } from "@/features/conversations/server/delete-conversation";
import { markAllRead } from "@/features/inbox/server/inbox";
import { deleteFile, openFile, restoreFile, uploadFile, writeFile } from "@/features/sandbox/server/files";
import { PART_BYTES } from "@/features/sandbox/server/parts";
import { cleanLinesWith } from "@/features/sandbox/server/private-files";
import { changeSandbox, readEntries, readSlice } from "@/features/sandbox/server/store";
import { createInvitation } from "@/features/team/server/invitations";
import { clearAway } from "@/features/team/server/member-work";
import { endMembership } from "@/features/team/server/members";
import { changeQueue } from "@/ledger/lock";
import { db, transaction } from "@/server/database/client";
import { at, givenOutsider, givenTask, givenTeammate, setUpApp } from "../../support/app";

const app = setUpApp();
const ROWS = 1100;

/** A conversation with this many runs, each with a step, a message and an inbox item. */
async function givenHistory(owner, runs = ROWS) {
  const { id } = await createConversation(owner, {});
  await db().$executeRaw`
    WITH made AS (
      INSERT INTO runs (id, workspace_id, owner_id, conversation_id, origin, type, status, scheduled_for, finished_at, output)
      SELECT gen_random_uuid(), ${owner.workspaceId}::uuid, ${owner.userId}::uuid, ${id}::uuid, 'chat', 'agent',
             'succeeded', ${at("09:00")}, ${at("09:00")}, 'Said' FROM generate_series(1, ${runs}::int) RETURNING *
    ), stepped AS (
      INSERT INTO run_steps (run_id, index, kind, name, content, started_at) SELECT id, 0, 'model', '', '{}', now() FROM made
    ), filed AS (
      INSERT INTO inbox_items (id, workspace_id, user_id, kind, run_id, created_at)
      SELECT id, workspace_id, owner_id, 'result', id, finished_at FROM made
    )
    INSERT INTO messages (id, conversation_id, run_id, role, text) SELECT id, conversation_id, id, 'assistant', output FROM made`;
  return { id };
}

const counts = () =>
  Promise.all([db().message.count(), db().runStep.count(), db().inboxItem.count(), db().run.count()]);

it("marks any number of items read, and finishes removing a conversation that a killed server had only hidden", async () => {
  const [gone, kept] = [await givenHistory(app.owner), await givenHistory(app.owner, 2)];
  const newest = await db().inboxItem.findFirst({ orderBy: { id: "desc" } });
  expect(await markAllRead(app.owner, { upTo: newest.id })).toEqual({ count: ROWS + 2 });

  await hideConversation(app.owner, gone);
  await expect(getConversation(app.owner, gone)).rejects.toMatchObject({ code: "not_found" });
  await finishRemovals(at("09:00"));

  expect(await db().conversation.findMany()).toMatchObject([kept]);
  expect([await counts(), await db().run.count({ where: { output: null } })]).toEqual([[2, 2, 2, ROWS + 2], ROWS]);
  // A row's `xmin` names the transaction that last wrote it.
  const [{ most }] = await db().$queryRaw<{ most: number }[]>`
    SELECT max(rows)::int AS most FROM (SELECT count(*) AS rows FROM runs GROUP BY xmin::text) written`;
  expect(most).toBeLessThanOrEqual(1000);
});

it("finishes removing a member and a workspace, and nothing of anyone else's", async () => {
  const [member, outsider] = [await givenTeammate(app.owner), await givenOutsider()];
  for (const who of [app.owner, member, outsider]) await givenHistory(who, 3);
  for (const who of [member, outsider]) await givenTask(who);

  await changeQueue((tx) => endMembership(tx, app.owner, member, at("09:00")));
  await db().workspace.update({ where: { id: outsider.workspaceId }, data: { deletedAt: at("09:00") } });
  expect(await findActor({ userId: member.userId, workspaceId: member.workspaceId })).toBeNull();
  await finishRemovals(at("09:00"));

  expect(await db().member.findMany({ where: { workspaceId: member.workspaceId } })).toMatchObject([{ role: "owner" }]);
  expect(await db().workspace.count({ where: { id: outsider.workspaceId } })).toBe(0);
  expect(await db().task.findMany()).toMatchObject([{ status: "paused", statusReason: { code: "ownerGone" } }]);
  // The owner has their three items, and the alert that a task needs an owner.
  expect(await counts()).toEqual([6, 6, 4, 6]);
});

it("keeps a large file in parts, which its copies share and which go with the last of them", async () => {
  const ref = { conversationId: (await createConversation(app.owner, {})).id };
  const line = "see https://example.com/across-parts";
  const content = Buffer.concat([randomBytes(PART_BYTES - 20), Buffer.from(`\n${line}\n`), randomBytes(PART_BYTES)]);
  const isWhole = async (path: string) =>
    content.equals(await buffer((await openFile(app.owner, { ...ref, path })).content));
  const partsLater = async () => {
    await finishRemovals(new Date(Date.now() + 2 * 3_600_000));
    return db().filePart.count();
  };

  const { path } = await uploadFile(app.owner, { ...ref, name: "a.bin" }, async () => content);
  const { id } = await db().sandbox.findFirst();
  const across = await readSlice(id, (await readEntries(db(), id)).get(path), PART_BYTES - 19, line.length);
  expect([String(across), await cleanLinesWith(ref.conversationId, "example.com/across")]).toEqual([line, [line]]);

  await changeSandbox(app.owner, ref.conversationId, () => [{ kind: "copy", path: "copy.bin", from: path }]);
  expect((await writeFile(app.owner, { ...ref, path }, Buffer.from(content))).replacedUploads).toEqual([]);
  expect((await writeFile(app.owner, { ...ref, path }, Buffer.from("x"))).replacedUploads).toEqual([path]);
  expect([await partsLater(), await isWhole("copy.bin")]).toEqual([6, true]);

  await deleteFile(app.owner, { ...ref, path: "copy.bin" });
  await restoreFile(app.owner, { ...ref, path });
  expect([await partsLater(), await isWhole(path)]).toEqual([3, true]);
  await deleteFile(app.owner, { ...ref, path });
  expect([await partsLater(), await db().looseParts.count()]).toEqual([0, 0]);
});

it("lets a removed member back in only once they are cleared away, and then leaves their work alone", async () => {
  const member = await givenTeammate(app.owner);
  await changeQueue((tx) => endMembership(tx, app.owner, member, at("09:00")));
  const later = new Date(Date.now() + 1000);
  const { token } = await createInvitation(callerOf(app.owner, later), { role: "member", days: 1, uses: 1 });
  const user = { id: member.userId, name: member.name };
  const join = () => transaction((tx) => redeemInvitation(tx, token, user, later));
  await expect(join()).rejects.toMatchObject({ key: "team.errors.stillLeaving" });

  await finishRemovals(later);
  await join();
  await givenHistory(member, 3);
  const { id } = await givenTask(member);
  await clearAway(member, later);
  expect(await db().task.findUnique({ where: { id } })).toMatchObject({ status: "active" });
  expect(await db().inboxItem.count({ where: { userId: member.userId } })).toBe(3);
});
