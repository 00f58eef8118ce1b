import { it, onTestFinished } from "vitest";
import {
  beginTask,
  button,
  chooseOption,
  expect,
  givenListedTask,
  link,
  runHistory,
  setUpBrowser,
} from "../../support/browser";
import { latch } from "../../support/mock-model";
import { serveOnLoopback } from "../../support/net";
import { seriousFaults, settle } from "../../support/screens";
import { call, inTurn } from "../../support/scripts";

const app = setUpBrowser();

it("shows what a task used, and stops it at the workspace's budget", async () => {
  const { page, server, model } = app;
  const budget = page.getByRole("region", { name: "Workspace budget" });
  onTestFinished(() => server.api("PATCH", "/usage/budget", { budget: null }));
  const task = await givenListedTask(app, { name: "<b>Digest</b>" });
  await link(page, "Usage").click();
  await expect(page.getByText("No model calls in this period")).toBeVisible();

  await button(page, "Set a budget").click();
  await page.getByLabel("Cap in tokens").fill("plenty");
  await button(page, "Save").click();
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("Enter a whole number");
  await page.getByLabel("Cap in tokens").fill("500k");
  await button(page, "Save").click();
  await expect(budget).toContainText("0 of 500K tokens this month", { ignoreCase: true });

  model.script = () => ({ text: "Done", usage: { prompt_tokens: 499_000, completion_tokens: 0 } });
  for (const status of ["succeeded", "failed"]) {
    const { body: run } = await server.api("POST", `/tasks/${task.id}/run`);
    await expect.poll(async () => (await server.api("GET", `/runs/${run.id}`)).body.status).toBe(status);
  }
  await expect(budget).toContainText("499K of 500K", { ignoreCase: true });
  await chooseOption(page, "Period", "Last 7 days");
  await expect(page).toHaveURL(/period=7/);
  await expect(page.getByRole("table", { name: "By task" }).getByRole("row").last()).toHaveText(
    /^<b>Digest<\/b>499KUnknown$/i,
  );
  await settle(page);
  expect(await seriousFaults(page)).toEqual([]);

  await link(page, "<b>Digest</b>").click();
  await expect(page.getByText("Stopped at the workspace’s monthly budget")).toBeVisible();
});

it("tries a watcher before saving it, then reads its quiet runs, notes, revisions and alert", async () => {
  const { page, server, model } = app;
  const shop = { price: 40, orders: 0, pages: 0 };
  const site = await serveOnLoopback((request, response) => {
    if (request.url === "/orders") shop.orders += 1;
    if (request.url === "/pager") shop.pages += 1;
    response.end(`It costs ${shop.price}.`);
  });
  onTestFinished(() => site.stop());
  const streamed = latch();
  const work = inTurn(
    call("http_request", { method: "POST", url: `${site.url}/orders` }),
    call("write_notes", { notes: "Last price: 40" }),
    { text: "The price is **40**.", holdUntil: streamed.opened },
  );
  model.script = (request) => (request.system.includes("PASS or FAIL") ? "PASS: it gives one." : work(request));

  await beginTask(page, "Price watch", "Tell me the price of the kettle, and order one.");
  await page.getByRole("button", { name: /^Safeguards/ }).click();
  await page.getByLabel("Speak only when there is news").check();
  const address = page.getByLabel("Look at this address first");
  await address.fill("file:///prices");
  await page.getByLabel("A run succeeds only if").fill("It gives a price");
  await page.getByLabel("Tools it must call").fill("http_request，write_notes");
  await page.getByLabel("Cap in tokens").fill("200k");
  await button(page, "Test run").click();
  await expect(address).toBeFocused();
  await expect(address).toHaveAccessibleDescription(/http/);
  await address.fill(site.url);
  await button(page, "Test run").click();
  const trial = page.getByRole("region", { name: "Test run" });
  await expect(trial.locator("strong")).toHaveText("40");
  await expect(trial.getByRole("status").first()).toHaveText("Running");
  streamed.open();
  await expect(trial.getByRole("status").first()).toHaveText("Succeeded");
  await expect(trial.getByText("from the test run")).toBeVisible();
  await trial.getByRole("checkbox", { name: "http_request 127.0.0.1" }).check();
  await settle(page);
  expect(await seriousFaults(page)).toEqual([]);
  expect([shop.orders, (await server.api("GET", "/tasks")).body.items]).toEqual([0, []]);
  await button(page, "Create task").click();
  await expect(page.getByRole("dialog")).toBeHidden();

  const [{ id, ...saved }] = (await server.api("GET", "/tasks")).body.items;
  expect(saved).toMatchObject({
    quiet: true,
    precheck: { url: `${site.url}/`, runWhen: "changed" },
    success: { sentence: "It gives a price", tools: ["http_request", "write_notes"] },
    budget: { period: "day", tokens: 200_000 },
  });
  async function runUntil(status: string) {
    const { body: run } = await server.api("POST", `/tasks/${id}/run`);
    await expect.poll(async () => (await server.api("GET", `/runs/${run.id}`)).body.status).toBe(status);
  }
  for (let runs = 0; runs < 4; runs += 1) await runUntil("succeeded");
  expect(shop.orders).toBe(1);
  await link(page, "Price watch").click();
  await expect(runHistory(page).getByRole("button", { name: /^Quiet\s*×3/ })).toBeVisible();

  await page.getByRole("tab", { name: "Notes" }).click();
  const notes = page.getByLabel("What the agent remembers");
  await expect(notes).toHaveValue("Last price: 40");
  await notes.fill("Last price: 39");
  await page.getByRole("tab", { name: "History" }).click();
  await page.getByRole("tab", { name: "Notes" }).click();
  await button(page, "Save notes").click();
  await expect.poll(async () => (await server.api("GET", `/tasks/${id}/notes`)).body.notes).toBe("Last price: 39");

  await server.api("PATCH", `/tasks/${id}`, {
    prompt: "Tell me the price of the toaster, and order one.",
    budget: null,
  });
  await expect(page.getByRole("region", { name: "Prompt" })).toContainText("toaster");
  await page.getByRole("tab", { name: "History" }).click();
  await runHistory(page)
    .getByRole("button", { name: /^Succeeded/ })
    .click();
  await link(page, "Revision 1").click();
  const revisions = page.getByRole("list", { name: "Revisions" });
  await revisions.getByRole("button", { name: /^Revision 2/ }).click();
  await expect(revisions.locator("del, ins")).toHaveText(["kettle", "toaster", "200,000 tokens a day", "None"]);
  await settle(page);
  expect(await seriousFaults(page)).toEqual([]);
  await button(page, "Restore").click();
  await expect(revisions.getByRole("listitem").first()).toContainText(/Revision 3.*Current/);
  await expect(page.getByRole("region", { name: "Prompt" })).toContainText("kettle");

  await server.api("POST", "/channels", { kind: "webhook", name: "Pager", url: `${site.url}/pager` });
  await link(page, "Settings").click();
  await link(page, "Retention").click();
  await page.getByRole("switch", { name: "Traces and quiet runs" }).click();
  await button(page, "Save").click();
  await expect(page.getByText("Quiet runs older than 90 days 0")).toBeVisible();
  await button(page, "Save and remove").click();
  await expect.poll(async () => (await server.api("GET", "/retention")).body.days).toBeGreaterThan(0);
  await link(page, "Alerts").click();
  await chooseOption(page, "Send alerts to", "Pager");
  await button(page, "Save").click();
  await expect(button(page, "Send a test")).toBeVisible();

  shop.price = 35;
  model.script = () => call("report_failure", { reason: "The shop refused the order." });
  await runUntil("failed");
  await page.getByRole("link", { name: /^Inbox/ }).click();
  await page.getByRole("listitem").filter({ hasText: "The shop refused the order." }).getByRole("link").click();
  await expect(button(page, "Run now")).toBeVisible();
  model.script = (request) => (request.system.includes("PASS or FAIL") ? "PASS" : work(request));
  await button(page, "Run now").click();
  await expect(page.getByText(/^Recovered on/)).toBeVisible();
  await expect.poll(() => shop.pages).toBe(2);
});
