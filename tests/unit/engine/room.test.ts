import { expect, it } from "vitest";
import { dropQueuedSends, queueLargeSend, queueSend } from "@/engine/deliver/room";
import { latch } from "../../support/mock-model";

it("lets ten of a channel's sends go at once, and begins none of the rest once the server stops", async () => {
  const hang = latch();
  const sends = Array.from({ length: 12 }, () => queueSend("slow", () => hang.opened.then(() => "sent")));
  expect(await queueSend("sound", async () => "sent")).toBe("sent");
  dropQueuedSends();
  hang.open();
  expect(await Promise.all(sends)).toEqual([...Array(10).fill("sent"), null, null]);
});

it("sends for one channel while another hangs with many waiting", async () => {
  const hang = latch();
  const started = [];
  const stuck = [1, 2, 3, 4, 5].map((n) => queueLargeSend("dead", () => started.push(n) && hang.opened));
  expect(await queueLargeSend("sound", async () => "sent")).toBe("sent");
  expect(started).toEqual([1]);
  hang.open();
  await Promise.all(stuck);
  expect(started).toEqual([1, 2, 3, 4, 5]);
});
