import { diagnosticsSchema } from "@/features/admin/schema";
import { testInstanceModel } from "@/features/agents/server/test-model";
import { testResultSchema } from "@/lib/schemas";
import { getDiagnostics } from "../../diagnostics";
import { type Route, route } from "../route";

export const diagnosticRoutes: Route[] = [
  route("GET", "/diagnostics", {
    name: "getDiagnostics",
    summary: "Get the state of the database, the engine and the clocks",
    output: diagnosticsSchema,
    service: getDiagnostics,
  }),
  route("POST", "/instance-model/test", {
    name: "testInstanceModel",
    summary: "Make a short call to the model that the operator set",
    output: testResultSchema,
    service: testInstanceModel,
  }),
];
