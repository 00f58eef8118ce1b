import { expect, it } from "vitest";
import { handleRest } from "@/api/rest/handler";
import { createKey } from "@/features/accounts/server/api-keys";
import { finish, givenTask, givenTeammate, restAs, setUpApp, tick } from "../../support/app";

const app = setUpApp();

/** For bodies that aren't JSON. */
async function raw(method: string, path: string, body?: Uint8Array) {
  const headers = { authorization: `Bearer ${(await createKey(app.owner, { name: "raw" })).key}` };
  return handleRest(new Request(`http://carillon.test/api/v1${path}`, { method, headers, body }));
}

it("shares a topic with a member who is found by name, and archives it", async () => {
  const [rest, viewer] = [await restAs(app.owner), await restAs(await givenTeammate(app.owner, "viewer"))];
  const { body: me } = await viewer("GET", "/me");
  expect(me).toMatchObject({ role: "viewer", workspace: { id: app.owner.workspaceId } });
  const [{ userId }] = (await rest("GET", "/members?search=viewer")).body.items;
  expect(userId).toBe(me.user.id);

  const { body: topic } = await rest("POST", "/topics", { name: "Releases" });
  await rest("POST", `/topics/${topic.id}/members`, { userId });
  expect((await viewer("GET", `/topics/${topic.id}`)).body.memberCount).toBe(2);
  await rest("DELETE", `/topics/${topic.id}/members/${userId}`);
  expect((await viewer("GET", `/topics/${topic.id}`)).status).toBe(404);

  await rest("PATCH", `/topics/${topic.id}`, { archived: true });
  const listed = async (query: string) => (await rest("GET", `/topics${query}`)).body.items.length;
  expect([await listed(""), await listed("?archived=false"), await listed("?archived=True")]).toEqual([0, 0, 1]);
});

it("uploads a file, attaches it, gives the same bytes back and deletes it", async () => {
  const rest = await restAs(app.owner);
  const conversation = `/conversations/${(await rest("POST", "/conversations", {})).body.id}`;
  const bytes = Uint8Array.from({ length: 256 }, (_, byte) => byte);
  const { path } = await (await raw("POST", `${conversation}/files?name=月报 1.bin`, bytes)).json();
  expect(path).toContain("月报");
  await rest("POST", `${conversation}/messages`, { text: "Read it", attachments: [path] });
  expect((await rest("GET", `${conversation}/activity`)).body.queued).toMatchObject([{ attachments: [path] }]);

  const query = `?${new URLSearchParams({ path })}`;
  expect(new Uint8Array(await (await raw("GET", `${conversation}/files/content${query}`)).arrayBuffer())).toEqual(
    bytes,
  );
  await rest("DELETE", `${conversation}/files${query}`);
  expect((await rest("GET", `${conversation}/files`)).body.items).toEqual([]);

  app.configure({ CARILLON_MAX_UPLOAD_BYTES: "255" });
  expect((await raw("POST", `${conversation}/files?name=a`, bytes)).status).toBe(413);
});

it("counts and exports runs, and counts what they left unread", async () => {
  const rest = await restAs(app.owner);
  const { body: run } = await rest("POST", `/tasks/${(await givenTask(app.owner, {}, new Date())).id}/run`);
  await tick(new Date());
  await finish(run.id);

  const { buckets } = (await rest("GET", "/runs/outcomes")).body;
  expect(buckets.flatMap(({ counts }) => Object.entries(counts))).toEqual([["succeeded", 1]]);
  expect(await (await raw("GET", "/runs/export?status=succeeded")).text()).toContain("Digest");
  expect(await (await raw("GET", "/runs/export?status=failed")).text()).not.toContain("Digest");
  expect((await rest("GET", "/inbox/unread")).body).toEqual({ count: 1 });
  expect((await rest("GET", `/runs/${run.id}/plan`)).body.plan).toBeNull();
});
