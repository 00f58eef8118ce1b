import { expect, it } from "vitest";
import { PERIOD_NAMES, type Period } from "@/features/runs/retention-schema";
import { ageOf, REMOVALS } from "@/features/runs/server/retention/periods";
import { db } from "@/server/database/client";
import { setUpApp } from "../../support/app";

// Every table has an answer here to "what stops it from growing for ever?". A new table needs one too.

const app = setUpApp();

/** Its old rows go once an admin sets this period. */
const BY_PERIOD: Record<string, Period> = {
  runs: "runDays",
  tasks: "runDays", // Those that were deleted. The rest have a limit in each workspace.
  conversations: "conversationDays",
  inbox_items: "inboxDays",
  deliveries: "deliveryDays",
  delivery_lanes: "deliveryDays",
  audit_events: "auditDays",
  invitations: "auditDays",
  usage_days: "usageDays",
  script_days: "usageDays",
  spending: "usageDays",
  reservations: "usageDays",
  budget_warnings: "usageDays",
};

/** Each row of the first has a limited number of these, which are deleted with it. */
const WITH_PARENT: Record<string, string> = {
  runs: "run_steps attachments approvals ratings share_links plan_requests join_arrivals",
  run_steps: "step_replies recorded_calls proposals trials",
  tasks: `grants incidents heartbeats qwenpaw_jobs trigger_urls task_links task_memories task_people saved_plans
    script_states script_baselines learning_states replays prompt_drafts mail_watches precheck_snapshots`,
  trigger_events: "event_body_parts",
  conversations: "sandboxes",
  sandboxes: "sandbox_files sandbox_originals",
  skills: "skill_files",
  connections: "oauth_grants",
  channels: "channel_connections chat_users",
  chats: "chat_visits",
  topics: "topic_members",
  members: "link_codes summaries",
  users: "identities password_resets",
  workspaces: "search_providers work_calendars",
};

/** People make these one at a time, and can delete them. Time and runs add none. */
const BY_HAND = "users workspaces members api_keys agents models connections channels chats topics skills";

const OTHERWISE: Record<string, string> = {
  messages: "conversationDays, also in a conversation that goes on",
  plans: "with their run or their conversation",
  task_revisions: "auditDays, but for each task's latest",
  attachment_contents: "with the last attachment that has them, and a limit in each workspace",
  file_parts: "with the last file or attachment that has them",
  loose_parts: "emptied as their parts are checked",
  backfills: "each task keeps its latest few",
  trigger_events: "30 days, and a limit for each task",
  seen_deliveries: "7 days",
  seen_mail: "90 days",
  inbound_events: "forgotten some time after they are handled",
  idempotency_keys: "24 hours",
  ended_sessions: "the expired ones go at their user's next sign-out",
  rate_limits: "the expired ones go when a new count begins",
  search_entries: "with the text that each stands for",
  search_queue: "emptied by the indexer",
  engine_pulse: "one row",
  secret_fingerprint: "one row",
  _prisma_migrations: "one row for each migration",
};

const words = (text: string) => text.split(/\s+/);
const children = Object.entries(WITH_PARENT).flatMap(([parent, tables]) =>
  words(tables).map((table) => [table, parent]),
);

it("has one answer for each table", async () => {
  const tables = await db().$queryRaw<
    { name: string }[]
  >`SELECT tablename::text AS name FROM pg_tables WHERE schemaname = 'public'`;
  const answered = [
    ...Object.keys({ ...BY_PERIOD, ...OTHERWISE }),
    ...children.map(([table]) => table),
    ...words(BY_HAND),
  ];
  expect(tables.map(({ name }) => name).sort()).toEqual(answered.sort());
});

it("deletes with its parent each table that is said to go so", async () => {
  const keys = await db().$queryRaw<{ pair: string }[]>`
    SELECT conrelid::regclass || ',' || confrelid::regclass AS pair FROM pg_constraint WHERE confdeltype = 'c'`;
  expect(children.map(String).filter((pair) => !keys.some((key) => key.pair === pair))).toEqual([]);
});

it("sweeps each table that is said to have a period", async () => {
  const swept = [];
  for (const period of PERIOD_NAMES)
    for (const { table } of await REMOVALS[period](ageOf(app.owner.workspaceId, 1, new Date())))
      swept.push([table, period]);
  expect(swept).toEqual(expect.arrayContaining(Object.entries(BY_PERIOD)));
});
