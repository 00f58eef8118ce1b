import type { ModelScript } from "../mock-model";
import { call, inTurn } from "../scripts";

const databaseScript = (connection: string) => `
const query = async (sql) => (await tools.sql_query({ connection: "${connection}", sql })).rows;
const [now] = await query(\`
  SELECT count(*) AS connections, count(*) FILTER (WHERE state = 'active') AS active,
         count(*) FILTER (WHERE state = 'idle') AS idle,
         count(*) FILTER (WHERE state LIKE 'idle in%') AS in_transaction,
         count(*) FILTER (WHERE wait_event_type = 'Lock') AS waiting,
         count(*) FILTER (WHERE state IS NULL) AS hidden, current_setting('max_connections')::int AS "limit",
         round(pg_database_size(current_database()) / 1e6, 1) AS size_mb
  FROM pg_stat_activity
  WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()\`);
const tables = await query(\`
  SELECT relname AS name, pg_total_relation_size(relid) AS bytes FROM pg_stat_user_tables ORDER BY 2 DESC LIMIT 10\`);
const slow = await query(\`
  SELECT left(regexp_replace(query, '\\\\s+', ' ', 'g'), 60) AS query, round(mean_exec_time) AS mean_ms, calls
  FROM pg_stat_statements ORDER BY mean_exec_time DESC LIMIT 5\`).catch(() => null);

const since = new Date(dates.add(run.dueAt, { days: -30 }));
const earlier = (await files.readTable("database-${connection}.csv", { ifMissing: [] })).filter((row) => new Date(row.time) > since && row.time !== run.dueAt);
await files.writeTable("database-${connection}.csv", [...earlier, { time: run.dueAt, connections: now.connections, size_mb: now.size_mb }]);
const trend = (field, title) => ({
  mark: { type: "line", point: earlier.length < 10 },
  encoding: { x: { field: "time", type: "temporal", title: null }, y: { field, type: "quantitative", title } },
});
const spec = { data: { url: "database-${connection}.csv" }, vconcat: [trend("connections", "Connections"), trend("size_mb", "Size (MB)")] };
await tools.make_chart({ spec, save_to: "trend.png" });
return { now, before: earlier.at(-1), checks: earlier.length + 1, tables, slow };`;

function reportOf({ now, before, checks, tables, slow }) {
  return [
    now.waiting > 0 || now.connections > now.limit * 0.8 ? "**Needs action.**" : "**Healthy.**",
    `- Connections: ${now.connections} (${before ? `${before.connections} at the last check` : "the baseline"})
- Active: ${now.active}
- Idle: ${now.idle}
- Idle in a transaction: ${now.in_transaction}
- Waiting for a lock: ${now.waiting}
- Limit: ${now.limit}`,
    "## Slow queries",
    slow?.map(({ query, mean_ms, calls }) => `- \`${query}\`, ${mean_ms} ms in ${calls} calls`).join("\n") ??
      "I couldn't reach pg_stat_statements.",
    `## Sizes\n\nThe database has ${now.size_mb} MB.`,
    tables.map(({ name, bytes }) => `- Table ${name}: ${bytes} bytes`).join("\n"),
    `## Trend\n\nChecks in the chart: ${checks}`,
    "![Connections and size](trend.png)",
  ].join("\n\n");
}

/** It knows PostgreSQL's statistics, as any model does. The database's name comes from the prompt. */
export const databaseCheckModel: ModelScript = inTurn(
  call("find_tools", { query: "make_chart" }),
  (_results, { prompt }) => call("run_script", { code: databaseScript(/database (\w+),/.exec(prompt)[1]) }),
  ([, result]) => reportOf(JSON.parse(result.split("\n")[0])),
);
