import { it } from "vitest";
import {
  beginTask,
  button,
  chooseOption,
  expect,
  link,
  runHistory,
  setUpBrowser,
  taskRow,
} from "../../support/browser";
import { openScreen, seriousFaults, settle } from "../../support/screens";

const app = setUpBrowser();

const inDays = (days: number) => new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);

it("closes the office, schedules around it, and leaves a heartbeat watching", async () => {
  const { page } = app;
  const base = new URL(page.url()).pathname.replace(/\/tasks$/, "");
  await openScreen(page, { path: `${base}/settings/workdays` });
  await expect(page.getByLabel("Public holidays of")).toHaveText("No country");
  await chooseOption(page, "Public holidays of", "Germany");
  await chooseOption(page, "Region", "Berlin");
  const daysOff = page.getByLabel("Added days off");
  await daysOff.fill("03/04/2031");
  await button(page, "Save").click();
  await expect(daysOff).toHaveAccessibleDescription(/ambiguous/);
  await daysOff.fill(`Office move ${inDays(-1).replaceAll("-", "/")} to ${inDays(20)}`);
  await button(page, "Save").click();
  await expect(daysOff).toHaveValue(`${inDays(-1)} ~ ${inDays(20)}: Office move`);
  await expect(page.getByRole("region", { name: "Holidays and make-up days" })).toContainText("Ascension Day");

  await openScreen(page, { path: `${base}/tasks` });
  await beginTask(page, "Stand-up", "List what is blocked");
  await chooseOption(page, "Working days", "on working days only");
  const preview = page.getByRole("region", { name: "Next fires" });
  await expect(preview).toContainText(/Skips .* \(Office move\)/);
  const first = await preview.locator("time").first().getAttribute("datetime");
  await button(page, "Create task").click();
  await expect(taskRow(page, "Stand-up")).toContainText("Every working day at 09:00");
  expect((await app.server.api("GET", "/tasks")).body.items[0].nextRunAt).toBe(first);

  await app.server.api("PATCH", "/workdays", { weekend: [5, 6] });
  await openScreen(page, { path: `${base}/tasks`, keys: "c" });
  await page.getByRole("radio", { name: "Weekly" }).click();
  await expect(page.getByLabel("Days of the week").locator("[data-state=on]")).toHaveText([
    "Mon",
    "Tue",
    "Wed",
    "Thu",
    "Sun",
  ]);
  await expect(preview).toContainText("Every weekday at 09:00");

  await openScreen(page, { path: `${base}/calendar` });
  await expect(page.getByText("Office move").first()).toBeVisible();

  app.model.script = () => "The build has been red since noon.";
  await link(page, "Heartbeat").click();
  await button(page, "Insert a sample").click();
  const every = page.getByLabel("Every", { exact: true });
  const onSwitch = page.getByRole("switch", { name: "Heartbeat" });
  const checklist = await page.getByLabel("Checklist").inputValue();
  await page.reload();
  await expect(page.getByLabel("Checklist")).toHaveValue(checklist);
  await every.fill("often");
  await onSwitch.click();
  await expect(every).toHaveAccessibleDescription(/not an interval/);
  await every.fill("2h 30m");
  await onSwitch.click();
  await expect(page.getByText("Next beat in")).toBeVisible();
  await button(page, "Beat now").click();
  await expect(runHistory(page)).toContainText("Succeeded");
  expect(app.model.requests[0].prompt).toBe(await page.getByLabel("Checklist").inputValue());
  await settle(page);
  expect(await seriousFaults(page)).toEqual([]);
  await page.getByRole("link", { name: /^Inbox/ }).click();
  await expect(page.getByText("The build has been red since noon.")).toBeVisible();
});

it("keeps everything until retention is given a number of days", async () => {
  const { page } = app;
  await openScreen(page, { path: new URL(page.url()).pathname.replace(/\/tasks$/, "/settings/retention") });
  await page.getByRole("switch", { name: "Runs", exact: true }).click();
  const days = page.getByLabel("Days to keep: Runs");
  for (const typed of ["", "a month"]) {
    await days.fill(typed);
    await button(page, "Save").click();
    await expect(days).toHaveAccessibleDescription(/from 1 to 3,650/);
  }
  await days.fill("30 days");
  await button(page, "Save").click();
  await button(page, "Save and remove").click();
  await expect
    .poll(async () => (await app.server.api("GET", "/retention")).body)
    .toMatchObject({ days: null, runDays: 30 });
});
