import { text } from "node:stream/consumers";
import { it } from "vitest";
import { beginTask, button, expect, link, setUpBrowser } from "../../support/browser";
import { call, inTurn } from "../../support/scripts";

const app = setUpBrowser();

it("makes a task for the workspace, and shares its result with a stranger until the link is revoked", async () => {
  const { page, server } = app;
  app.model.script = inTurn(
    call("write_file", { path: "周报.csv", content: "a,b" }),
    `Sold <b>41</b>:\n\n${"-".repeat(3000)}\n\n[rows](周报.csv)`,
  );
  await beginTask(page, "Quarterly figures", "Add up the ledger");
  await expect(page.getByRole("dialog")).toContainText("Every member can read the prompt");
  await page.getByRole("radio", { name: "Whole workspace" }).click();
  await button(page, "Create task").click();
  await expect(link(page, "Quarterly figures")).toBeVisible();
  const [task] = (await server.api("GET", "/tasks")).body.items;
  expect(task.visibleToWorkspace).toBe(true);

  const { body: run } = await server.api("POST", `/tasks/${task.id}/run`);
  await page.goto(page.url().replace(/\/tasks.*/, `/runs/${run.id}`));
  await button(page, "Share").click();
  await button(page, "Create link").click();
  const address = await page.getByRole("textbox", { name: "Share link" }).inputValue();

  const stranger = await page.context().browser().newPage({ locale: "en-GB" });
  const response = await stranger.goto(address);
  expect(response.headers()).toMatchObject({
    "referrer-policy": "no-referrer",
    "x-robots-tag": expect.stringContaining("noindex"),
    "cache-control": expect.stringContaining("no-store"),
  });
  await expect(stranger.getByRole("article")).toContainText("Sold <b>41</b>");
  expect(await response.text()).not.toMatch(new RegExp(`Quarterly figures|Add up the ledger|${run.id}|${task.id}`));
  // The browser draws all but the start, since a long text would hold up the server.
  expect(await response.text()).not.toContain("<hr");
  await expect(stranger.getByRole("article").locator("hr")).toBeVisible();
  const downloading = stranger.waitForEvent("download");
  await stranger.getByRole("link", { name: "rows" }).click();
  expect(await text(await (await downloading).createReadStream())).toBe("a,b");

  await button(page, "Revoke").click();
  await expect(button(page, "Share")).toBeVisible();
  expect((await stranger.reload()).status()).toBe(404);
  await expect(stranger.getByRole("heading", { name: "This link doesn’t work" })).toBeVisible();
  await stranger.close();
});
