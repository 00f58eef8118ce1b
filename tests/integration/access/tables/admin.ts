import { EVERYONE, given, none, type Row, refusedToAll } from "../row";

const TOKEN = "metrics-token-0123456789-0123456789";

export function extend(_world, app) {
  app.configure({ CARILLON_METRICS_TOKEN: TOKEN });
}

// biome-ignore format: a row to a line
export const rows: Row[] = [
  { trpc: "admin.status", may: ["owner"], others: 404 },
  { trpc: "admin.users", input: none, may: ["owner"], others: 404 },
  { trpc: "admin.createResetLink", input: (world) => ({ id: world.bystander.userId }), may: ["owner"], others: 404 },
  { trpc: "admin.allowWorkspaces", input: (world) => ({ id: world.bystander.userId, allowed: true }), may: ["owner"], others: 404 },
  { trpc: "admin.workspaces", input: none, may: ["owner"], others: 404 },
  ...["ownedWorkspaces", "disableAccount", "enableAccount", "deleteAccount"].map((name) => (
    { trpc: `admin.${name}`, input: (world) => ({ id: world.bystander.userId }), may: ["owner"], others: 404 }
  )),
  { route: "GET metrics", url: () => "/api/metrics", input: given({ authorization: `Bearer ${TOKEN}` }), may: EVERYONE },
  // Neither a session nor the admin's API key will do.
  { route: "GET metrics", url: () => "/api/metrics", input: given({ authorization: "Bearer owner" }), ...refusedToAll(401) },
];
