// How long a search takes at two sizes of history, on both databases, beside a plain scan of the same messages.
import { type Actor, findActor } from "@/access/actor";
import { visibleTo } from "@/access/conversations";
import { searchWorkspace } from "@/features/search/server/search";
import { db } from "@/server/database/client";
import { longTextWithWords } from "@/server/database/search";
import { indexEverything } from "../tests/support/search";
import { count, type Finding, ms, percentile, seconds, timed, times } from "./report";
import { type Lab, newInstall } from "./rig";

const MESSAGES = Number(process.env.BENCH_MESSAGES ?? 300_000);
const PER_CONVERSATION = 10;
const WARM_UP = 5;
const REQUESTS = 40;

const WORDS = `the sales report for this week shows that revenue rose while costs fell in every region and three open
  issues need review before release deploy failed database backup finished customer asked about invoice meeting moved
  本周 销售 报告 显示 收入 增长 成本 下降 华东 地区 问题 需要 处理 发布 失败 备份 完成 客户 会议`.split(/\s+/);
const RARE = "zeppelin 鲸鱼";
export const SEARCHES = {
  "a rare word": "zeppelin",
  "a rare Chinese character": "鲸",
  "a common word": "report",
  "a common Chinese word": "销售",
  "no match": "quokka",
  // Every three letters of it are common.
  "no match, made of common parts": "reviewhile",
};

/** Eight words and a number to a message. Only the three oldest have the rare words. */
export async function addMessages({ workspaceId, userId }: Actor, messages: number): Promise<void> {
  await db().$executeRaw`SELECT setseed(0.5)`;
  await db().$executeRaw`
    WITH opened AS (
      INSERT INTO conversations (id, workspace_id, agent_id, creator_id, title)
      SELECT gen_random_uuid(), ${workspaceId}::uuid, (SELECT id FROM agents LIMIT 1), ${userId}::uuid, 'Chat ' || n
      FROM generate_series(1, ${messages / PER_CONVERSATION}::int) n RETURNING id
    )
    INSERT INTO messages (id, conversation_id, role, text)
    SELECT gen_random_uuid(), id, 'user', concat_ws(' ',
      (SELECT string_agg((${WORDS}::text[])[1 + floor(random() * ${WORDS.length}::int)], ' ') FROM generate_series(n, n + 7)),
      floor(random() * 100000), CASE WHEN row_number() OVER () <= 3 THEN ${RARE} END)
    FROM opened, generate_series(1, ${PER_CONVERSATION}::int) n`;
}

/** A member who may read only the three conversations that were written first, so nearly every match is hidden. */
async function addNewcomer({ workspaceId }: Actor): Promise<Actor> {
  const memberships = { create: { workspaceId, role: "member" as const } };
  const { id: userId } = await db().user.create({ data: { email: "new@example.com", name: "New", memberships } });
  await db().$executeRaw`
    UPDATE conversations SET creator_id = ${userId}::uuid
    WHERE id IN (SELECT conversation_id FROM messages ORDER BY position OFFSET 3 LIMIT 3)`;
  return (await findActor({ userId })) as Actor;
}

type Timing = { p95: number; median: number; scan: number };

async function time(owner: Actor, search: string): Promise<Timing> {
  const taken: number[] = [];
  while (taken.length < WARM_UP + REQUESTS) taken.push(await timed(() => searchWorkspace(owner, { search })));
  const scan = await timed(() =>
    db().conversation.findMany({
      where: { ...visibleTo(owner), messages: { some: { search: longTextWithWords(search) } } },
      orderBy: { lastMessageAt: "desc" },
      take: 6,
    }),
  );
  return { p95: percentile(taken.slice(WARM_UP), 0.95), median: percentile(taken.slice(WARM_UP), 0.5), scan };
}

/** The longest that a trivial query waits, as a fire's would, while `work` goes on. */
async function longestWaitDuring(work: () => Promise<unknown>): Promise<number> {
  let isOver = false;
  const working = work().finally(() => {
    isOver = true;
  });
  let longest = 0;
  while (!isOver) longest = Math.max(longest, await timed(() => db().$queryRaw`SELECT 1`));
  await working;
  return longest;
}

async function measure(lab: Lab, kind: "postgres" | "embedded", messages: number) {
  const measured = { indexingMs: 0, waitMs: 0, timings: [] as Timing[], ofNewcomer: [] as Timing[] };
  await newInstall(lab, kind, async (owner) => {
    await addMessages(owner, messages);
    const newcomer = await addNewcomer(owner);
    await db().$executeRaw`ANALYZE`;
    measured.indexingMs = await timed(indexEverything);
    await db().$executeRaw`VACUUM ANALYZE`;
    for (const search of Object.values(SEARCHES)) measured.timings.push(await time(owner, search));
    for (const search of Object.values(SEARCHES)) measured.ofNewcomer.push(await time(newcomer, search));
    const { conversations } = await searchWorkspace(newcomer, { search: "report" });
    if (conversations.length === 0 || conversations.length > 3) throw new Error("The newcomer's search is wrong.");
    measured.waitMs = await longestWaitDuring(async () => {
      for (const search of Object.values(SEARCHES)) await searchWorkspace(owner, { search });
    });
  });
  return measured;
}

export async function search(lab: Lab): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const kind of ["postgres", "embedded"] as const) {
    const small = await measure(lab, kind, MESSAGES / 10);
    const large = await measure(lab, kind, MESSAGES);
    const among = `${count(MESSAGES)} messages, ${kind}`;
    const compared = (timings: Timing[], atATenth: Timing[], who: string): Finding[] =>
      Object.keys(SEARCHES).map((name, place) => {
        const [{ p95, median, scan }, smaller] = [timings[place], atATenth[place]] as [Timing, Timing];
        return {
          work: `Search for ${name}${who}, ${among}`,
          measured: `p95 ${ms(p95)}, median ${ms(median)}`,
          beside: `a plain scan ${ms(scan)}; median ${ms(smaller.median)} at a tenth of the data`,
          target: [`100 ms, and 2× (${times(median, smaller.median)})`, p95 <= 100 && median <= 2 * smaller.median],
        };
      });
    findings.push(
      ...compared(large.timings, small.timings, ""),
      ...compared(large.ofNewcomer, small.ofNewcomer, " by a member who sees next to nothing"),
      { work: `Indexing ${among}, with no rests`, measured: seconds(large.indexingMs) },
      {
        work: `Another query's longest wait during those searches, ${kind}`,
        measured: ms(large.waitMs),
        target: ["100 ms", large.waitMs <= 100],
      },
    );
  }
  return findings;
}
