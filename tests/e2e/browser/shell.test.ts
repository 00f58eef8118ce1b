import { it } from "vitest";
import {
  BROWSER_ZONE,
  button,
  chooseFromMenu,
  expect,
  givenListedTask,
  link,
  returnToTab,
  runHistory,
  setUpBrowser,
  signIn,
  taskRow,
} from "../../support/browser";
import { OWNER } from "../../support/server";

const app = setUpBrowser({ model: false });

it("says how to set a model, and gives that as the reason why an agent run failed", async () => {
  const { page } = app;
  await expect(page.getByRole("status").filter({ hasText: "No model is set" })).toContainText(
    /CARILLON_MODEL.*OPENAI_API_KEY.*OPENAI_BASE_URL.*restart/,
  );

  await givenListedTask(app);
  await chooseFromMenu(page, "Digest", "Run now");
  await button(page, "Run now").click();
  await link(page, "Digest").click();
  await expect(runHistory(page).getByRole("listitem")).toHaveText([/Failed.*No model is set/]);
});

it("gives an account with no zone the browser's", async () => {
  await givenListedTask(app, { schedule: { kind: "once", runAt: "2099-01-01T00:00:00Z" } });
  await expect(taskRow(app.page, "Digest")).toContainText("Jan 1, 2099, 09:00");
  await button(app.page, "New task").click();
  await expect(app.page.getByRole("combobox", { name: "Time zone" })).toContainText(BROWSER_ZONE);
});

it("says when the server can't be reached, until it can", async () => {
  const { page } = app;
  const banner = page.getByText("What you see may be out of date");
  await page.context().setOffline(true);
  await returnToTab(page);
  await expect(banner).toBeVisible();
  await page.context().setOffline(false);
  await expect(banner).toBeHidden();
});

it("signs out, keeps the workspace shut, and refuses a wrong password", async () => {
  const { page } = app;
  const workspace = page.url();
  await button(page, "owner").click();
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await expect(page).toHaveURL("/sign-in");
  await page.goto(workspace);
  await expect(page).toHaveURL(`/sign-in?${new URLSearchParams({ next: new URL(workspace).pathname })}`);

  await signIn(page, { ...OWNER, password: "not the password" });
  await expect(page.getByText("don’t match an account")).toBeVisible();
  await signIn(page, { ...OWNER, email: " Owner@Example.com " });
  await expect(page).toHaveURL(workspace);

  await page.goto("/w/someone-elses/tasks");
  await expect(page.getByRole("heading", { name: "Page not found" })).toBeVisible();
});

it("gives the panel the whole of a phone's screen, and the sidebar a sheet", async () => {
  const { page } = app;
  await page.setViewportSize({ width: 375, height: 700 });
  await givenListedTask(app, { name: "Unbroken".repeat(20) });
  await link(page, "Unbroken".repeat(20)).click();
  await expect(runHistory(page)).toBeVisible();
  expect(await page.getByRole("complementary", { name: "Task details" }).boundingBox()).toMatchObject({
    x: 0,
    width: 375,
  });

  await link(page, "Close").click();
  await button(page, "Menu").click();
  await link(page, "Conversations").click();
  await expect(button(page, "New conversation")).toBeVisible();
  await expect(page.getByRole("dialog")).toBeHidden();
});

it("keeps the task list's JavaScript under 292 kB gzipped", async () => {
  // Loaded afresh, so that the sign-in page's scripts aren't counted.
  await app.page.reload();
  await givenListedTask(app);
  const sizes = await app.page.evaluate(() =>
    (performance.getEntriesByType("resource") as PerformanceResourceTiming[])
      .filter(({ name }) => /\.js$/.test(name))
      .map(({ encodedBodySize }) => encodedBodySize),
  );
  const total = sizes.reduce((sum, size) => sum + size, 0);
  expect(total).toBeGreaterThan(0);
  expect(total).toBeLessThan(292_000);
});
