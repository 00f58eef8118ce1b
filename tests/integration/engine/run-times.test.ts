import { expect, inject, it } from "vitest";
import { callerOf } from "@/access/caller";
import { claimDue } from "@/engine/schedule/claim";
import { startRuns } from "@/engine/schedule/start";
import { createConversation } from "@/features/conversations/server/conversations";
import { deleteConversation } from "@/features/conversations/server/delete-conversation";
import { transaction } from "@/server/database/client";
import { at, cron, givenTask, runsOf, setUpApp, tick } from "../../support/app";
import { concurrently } from "../../support/shared-database";
import { eventually } from "../../support/wait";

// A server can stall between reading its clock and writing. The history must still show things in their true order.

const app = setUpApp();

const givenTarget = async () =>
  ({ mode: "fixed", conversationId: (await createConversation(app.owner, {})).id }) as const;

it.runIf(inject("database") === "postgres").each(["agent", "text"] as const)(
  "dates a stalled %s start after the end of the run that it follows",
  async (type) => {
    const target = await givenTarget();
    const first = await givenTask(app.owner, { target });
    const second = await givenTask(app.owner, { type, target, schedule: cron("1 9 * * *") });
    let now = at("09:00");
    await tick(now);
    now = at("09:01");
    await claimDue(now);

    let starting: Promise<boolean>;
    await transaction(async (tx) => {
      await tx.$executeRaw`LOCK TABLE runs`;
      starting = concurrently(() => startRuns(() => now));
      const waiters = () => tx.$queryRaw`SELECT 1 FROM pg_locks WHERE relation = 'runs'::regclass AND NOT granted
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`;
      await eventually(async () => expect(await waiters()).toHaveLength(1));
      now = at("09:01:08");
      await tx.run.updateMany({ where: { taskId: first.id }, data: { status: "succeeded", finishedAt: now } });
    });
    await starting;

    expect(await runsOf(app.owner, second)).toMatchObject([{ startedAt: at("09:01:08").toISOString() }]);
  },
);

it("never dates a stalled cancel before the start of the run that it ends", async () => {
  const target = await givenTarget();
  const task = await givenTask(app.owner, { target });
  await tick(at("09:00:05"));
  await deleteConversation(callerOf(app.owner, at("09:00:01")), { id: target.conversationId });

  const started = at("09:00:05").toISOString();
  expect(await runsOf(app.owner, task)).toMatchObject([
    { status: "cancelled", startedAt: started, finishedAt: started },
  ]);
});
