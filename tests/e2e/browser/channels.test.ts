import { it, onTestFinished } from "vitest";
import {
  beginTask,
  button,
  chooseFromMenu,
  chooseOption,
  expect,
  givenListedTask,
  setUpBrowser,
  taskRow,
} from "../../support/browser";
import { fakeDingTalk } from "../../support/fakes/dingtalk";
import { startReceiver } from "../../support/receiver";
import { seriousFaults, settle } from "../../support/screens";

const app = setUpBrowser();

it("adds and tests a channel, sends a task's result there, and resends it after a failure", async () => {
  const { page } = app;
  const hook = await startReceiver();
  const dialog = page.getByRole("dialog");
  const tasksUrl = page.url();
  const settingsUrl = tasksUrl.replace(/tasks$/, "settings/channels");
  await page.goto(settingsUrl);
  await button(page, "Add channel").click();
  await dialog.getByRole("button", { name: /^Webhook/ }).click();
  await dialog.getByLabel("Name").fill("Ops");
  await page.keyboard.press("Enter");
  await expect(dialog.getByLabel("URL")).toBeFocused();
  await settle(page);
  expect(await seriousFaults(page)).toEqual([]);
  await page.keyboard.type(hook.url);
  await page.keyboard.press("Enter");
  await button(page, "Send test to Ops").click();
  await expect(page.getByText("The test message was sent.")).toBeVisible();
  expect(hook.requests).toMatchObject([{ json: { type: "test" } }]);

  hook.answer = () => ({ status: 410, body: "This hook was retired" });
  await page.goto(tasksUrl);
  await expect(page.getByText("Nothing is scheduled yet")).toBeVisible();
  await beginTask(page, "Digest", "Sum up");
  await chooseOption(page, "Send to", "Ops");
  await button(page, "Create task").click();
  await chooseFromMenu(page, "Digest", "Run now");
  await button(page, "Run now").click();
  await expect(taskRow(page, "Digest").getByRole("img", { name: "Not delivered" })).toBeVisible();

  await taskRow(page, "Digest")
    .getByRole("img", { name: /succeeded/ })
    .locator("> :last-child")
    .hover();
  await expect(page.getByRole("tooltip")).toContainText("Not deliveredOps");

  const [run] = (await app.server.api("GET", "/runs")).body.items;
  await page.goto(tasksUrl.replace(/tasks$/, `runs/${run.id}`));
  const deliveries = page.getByRole("list", { name: "Deliveries" });
  await expect(deliveries).toContainText("HTTP 410: This hook was retired");
  hook.answer = () => undefined;
  await deliveries.getByRole("button", { name: "Resend to Ops" }).click();
  await expect(deliveries).toContainText("Sent");
  expect(hook.requests.slice(1).map(({ json }) => json.result)).toEqual(["Answer to: Sum up", "Answer to: Sum up"]);

  await page.goto(settingsUrl);
  await button(page, "Delete Ops").click();
  await expect(page.getByRole("alertdialog")).toContainText("1 task sends to it (Digest)");
  await button(page, "Delete").click();
  await expect(page.getByText("No channels yet")).toBeVisible();
});

it("sends a stuck delivery now, cancels it, and asks about the next when its task is deleted", async () => {
  const { page, server } = app;
  const hook = await startReceiver(() => ({ status: 503, headers: { "retry-after": "3600" } }));
  const { body: channel } = await server.api("POST", "/channels", { kind: "webhook", name: "Busy", url: hook.url });
  const task = await givenListedTask(app, { name: "Stuck", type: "text", deliverTo: [{ channelId: channel.id }] });
  const tasksUrl = page.url();
  const { body: run } = await server.api("POST", `/tasks/${task.id}/run`);
  await page.goto(tasksUrl.replace(/tasks$/, `runs/${run.id}`));
  const deliveries = page.getByRole("list", { name: "Deliveries" });
  await expect(deliveries).toContainText("Retrying");
  await button(page, "Send now to Busy").click();
  await expect(deliveries).toContainText("2 attempts");
  await button(page, "Cancel sending to Busy").click();
  await expect(deliveries).toContainText("Cancelled by");

  await button(page, "Resend to Busy").click();
  await expect(button(page, "Send now to Busy")).toBeVisible();
  await page.goto(tasksUrl);
  await chooseFromMenu(page, "Stuck", "Delete");
  await expect(page.getByRole("alertdialog")).toContainText("1 delivery is still waiting, and will be cancelled.");
  await page.getByLabel("Send it anyway").check();
  await button(page, "Delete").click();
  await expect(taskRow(page, "Stuck")).toBeHidden();
  expect((await server.api("GET", `/runs/${run.id}`)).body.deliveries).toMatchObject([{ status: "pending" }]);
  await server.api("DELETE", `/channels/${channel.id}`);
});

it("runs a task in a chat that it has seen, and sends to a typed id as well", async () => {
  const { page, server } = app;
  const dingTalk = await fakeDingTalk();
  onTestFinished(dingTalk.stop);
  const { body: bot } = await server.api("POST", "/channels", { kind: "dingtalk", name: "Bot", ...dingTalk.config });
  const tasksUrl = page.url();
  await page.goto(tasksUrl.replace(/tasks$/, "settings/channels"));
  await button(page, "Link my account").click();
  const sender = { id: "staff1", name: "Staff" };
  await dingTalk.say({ sender, text: await page.getByLabel("Message to send").inputValue() });
  await expect(page.getByRole("dialog")).toBeHidden();
  await dingTalk.say({ sender, chat: { id: "cidNews", name: "News" }, text: "Hello" });
  await expect.poll(() => dingTalk.sent.some(({ chat }) => chat === "cidNews")).toBe(true);

  await page.goto(tasksUrl);
  await expect(page.getByText("Nothing is scheduled yet")).toBeVisible();
  await beginTask(page, "Digest", "Sum up");
  await chooseOption(page, "Send to", "Bot");
  await chooseOption(page, "Chat", "News");
  await page.getByRole("switch", { name: "Share session" }).click();
  await button(page, "Add another").click();
  await button(page, "Create task").click();
  await expect(page.getByText("Choose a user or a chat to send to.")).toBeVisible();
  await page.getByRole("combobox", { name: "Or a user" }).last().click();
  await page.getByPlaceholder("Search, or type an id").fill(" ｓｔａｆｆ２ ");
  await page.getByRole("option", { name: "Use the id staff2" }).click();
  await button(page, "Create task").click();
  await expect(taskRow(page, "Digest")).toBeVisible();

  const [task] = (await server.api("GET", "/tasks")).body.items;
  expect(task).toMatchObject({
    target: { mode: "channel" },
    deliverTo: [
      { channelId: bot.id, chatId: "cidNews" },
      { channelId: bot.id, userId: "staff2" },
    ],
  });
  await server.api("POST", `/tasks/${task.id}/run`);
  await expect(taskRow(page, "Digest").getByRole("img", { name: "Sent" })).toBeVisible();
  const results = dingTalk.sent.filter(({ text }) => text.includes("Digest"));
  expect(results.map(({ chat, user }) => chat ?? user).sort()).toEqual(["cidNews", "staff2"]);
});
