import { agentUseSchema, agentViewSchema, newAgentSchema } from "@/features/agents/schema";
import { countAgentUse, createAgent, deleteAgent, listAgents } from "@/features/agents/server/agents";
import { agentWithHeartbeatSchema, patchAgentSchema } from "@/features/heartbeat/schema";
import { patchAgent } from "@/features/heartbeat/server/change";
import { getAgentWithHeartbeat } from "@/features/heartbeat/server/read";
import { byIdSchema, pageOf, pageSchema } from "@/lib/schemas";
import { idempotentRoute } from "../idempotent-route";
import { type Route, route } from "../route";

export const agentRoutes: Route[] = [
  route("GET", "/agents", {
    name: "listAgents",
    summary: "List agents",
    input: pageSchema,
    output: pageOf(agentViewSchema),
    service: listAgents,
  }),
  idempotentRoute("/agents", {
    name: "createAgent",
    summary: "Create an agent",
    input: newAgentSchema,
    output: agentViewSchema,
    status: 201,
    service: createAgent,
  }),
  route("GET", "/agents/{id}", {
    name: "getAgent",
    summary: "Get an agent and its heartbeat",
    description: "`default` works as an id, here and wherever an agent is named.",
    input: byIdSchema,
    output: agentWithHeartbeatSchema,
    service: getAgentWithHeartbeat,
  }),
  route("PATCH", "/agents/{id}", {
    name: "updateAgent",
    summary: "Change an agent, its plan settings or its heartbeat",
    input: patchAgentSchema,
    output: agentWithHeartbeatSchema,
    service: patchAgent,
  }),
  route("DELETE", "/agents/{id}", {
    name: "deleteAgent",
    summary: "Delete an agent",
    input: byIdSchema,
    output: agentViewSchema,
    service: deleteAgent,
  }),
  route("GET", "/agents/{id}/use", {
    name: "getAgentUse",
    summary: "Count the conversations and tasks that use an agent",
    input: byIdSchema,
    output: agentUseSchema,
    service: countAgentUse,
  }),
];
