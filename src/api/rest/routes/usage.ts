import { setWorkspaceBudget } from "@/features/team/server/budget";
import { budgetStatusSchema, reportRequestSchema, reportSchema, setBudgetSchema } from "@/features/usage/schema";
import { getWorkspaceBudget } from "@/features/usage/server/budgets";
import { getReport } from "@/features/usage/server/report";
import { type Route, route } from "../route";

export const usageRoutes: Route[] = [
  route("GET", "/usage", {
    name: "getUsage",
    summary: "Report tokens and cost",
    input: reportRequestSchema,
    output: reportSchema,
    service: getReport,
  }),
  route("GET", "/usage/budget", {
    name: "getWorkspaceBudget",
    summary: "Get the workspace's budget and what is used",
    output: budgetStatusSchema,
    service: getWorkspaceBudget,
  }),
  route("PATCH", "/usage/budget", {
    name: "setWorkspaceBudget",
    summary: "Set the workspace's budget",
    input: setBudgetSchema,
    output: budgetStatusSchema,
    service: setWorkspaceBudget,
  }),
];
