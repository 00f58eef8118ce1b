import { byTokenSchema } from "@/features/accounts/schema";
import { startedRunSchema } from "@/features/runs/schema";
import { currentTriggerUrlSchema, newTriggerUrlSchema, noTriggerUrlSchema } from "@/features/tasks/schema";
import { createTriggerUrl, getTriggerUrl, revokeTriggerUrl } from "@/features/tasks/server/trigger-url";
import { byIdSchema } from "@/lib/schemas";
import { idempotentRoute } from "../idempotent-route";
import { type Endpoint, type Route, route } from "../route";

export const triggerRoutes: Route[] = [
  route("GET", "/tasks/{id}/trigger", {
    name: "getTrigger",
    summary: "See whether a task has a trigger URL",
    input: byIdSchema,
    output: currentTriggerUrlSchema,
    service: getTriggerUrl,
  }),
  idempotentRoute("/tasks/{id}/trigger", {
    name: "createTrigger",
    summary: "Create or replace a task's trigger URL",
    description: "Any earlier URL stops working.",
    input: byIdSchema,
    output: newTriggerUrlSchema,
    status: 201,
    service: createTriggerUrl,
  }),
  route("DELETE", "/tasks/{id}/trigger", {
    name: "revokeTrigger",
    summary: "Revoke a task's trigger URL",
    input: byIdSchema,
    output: noTriggerUrlSchema,
    service: revokeTriggerUrl,
  }),
];

/** It takes no key, so `handleTrigger` serves it apart from the routes. */
export const triggerEndpoint: Endpoint = {
  method: "POST",
  path: "/triggers/{token}",
  name: "callTrigger",
  summary: "Start a run through a trigger URL",
  description:
    "The body may be any text, or empty. The agent gets it marked as untrusted data. 409 while the task is paused.",
  input: byTokenSchema,
  upload: "*/*",
  output: startedRunSchema,
  status: 202,
  takesIdempotencyKey: true,
  needsNoKey: true,
};
