import type { ModelScript } from "../mock-model";
import { call, inTurn } from "../scripts";

const digestScript = (api: string, repository: string, secret: string) => `
const repository = "${repository}";
async function list(query) {
  const all = [];
  let url = \`${api}/repos/\${repository}/issues?per_page=100&\${query}\`;
  while (url) {
    const page = await tools.http_request({ method: "GET", url, headers: { Authorization: "Bearer ${secret}" } });
    all.push(...JSON.parse(page.text));
    url = /<([^>]+)>; rel="next"/.exec(page.headers.link ?? "")?.[1];
  }
  return all.filter((issue) => !issue.pull_request);
}
const daysAgo = (days) => new Date(dates.add(run.dueAt, { days: -days }));
const since = daysAgo(7);
const open = await list("state=open");
const closed = (await list("state=closed&since=" + since.toISOString())).filter((issue) => new Date(issue.closed_at) >= since);
const opened = [...open, ...closed].filter((issue) => new Date(issue.created_at) >= since);
const now = { date: dates.format(run.dueAt, "yyyy-MM-dd"), repository, open: open.length, opened: opened.length, closed: closed.length };

const history = await files.readTable("issue-counts.csv", { ifMissing: [] });
const before = history.findLast((row) => row.repository === repository && row.date <= dates.format(daysAgo(6), "yyyy-MM-dd"));
await files.writeTable("issue-counts.csv", [...history.filter((row) => row.repository !== repository || row.date !== now.date), now]);

const oldest = (issues) => ({
  count: issues.length,
  oldest: issues.sort((a, b) => a.created_at.localeCompare(b.created_at)).slice(0, 10)
    .map(({ number, title, html_url, assignee }) => ({ number, title, url: html_url, assignee: assignee?.login })),
});
return {
  now,
  before,
  blockers: oldest(open.filter((issue) => issue.labels.some(({ name }) => /block/i.test(name)))),
  unanswered: oldest(open.filter((issue) => issue.comments === 0 && new Date(issue.created_at) < daysAgo(3))),
};`;

export function digestOf({ now, before, blockers, unanswered }) {
  const counted = (label: string, key: string) =>
    `- ${label}: ${now[key]} (${before ? `${before[key]} last week` : "the baseline"})`;
  const listed = (issues) =>
    issues.map(({ number, title, url, assignee = "nobody" }) => `- [#${number}](${url}) ${title}, with ${assignee}`);
  return [
    [`## ${now.repository}`],
    [counted("Open", "open"), counted("Opened", "opened"), counted("Closed", "closed")],
    [`Blockers: ${blockers.count}`],
    listed(blockers.oldest),
    [`Unanswered: ${unanswered.count}`],
    listed(unanswered.oldest),
    ["## Most in need of attention"],
    listed(blockers.oldest.slice(0, 3)),
  ]
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}

/** It knows GitHub's API, as any model does. The address and repository come from the prompt, the secret from its tools. */
export const digestModel: ModelScript = inTurn(
  (_results, { prompt, body }) => {
    const [api] = /https?:\/\/[^\s,]+/.exec(prompt);
    const [repository] = /^[\w-]+\/[\w-]+$/m.exec(prompt);
    const [secret] = /\{\{GITHUB\w*\}\}/.exec(JSON.stringify(body.tools));
    return call("run_script", { code: digestScript(api, repository, secret) });
  },
  ([result]) => digestOf(JSON.parse(result.split("\n")[0])),
);
