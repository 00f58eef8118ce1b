import {
  previewRetentionSchema,
  retentionPreviewSchema,
  retentionSchema,
  setRetentionSchema,
} from "@/features/runs/retention-schema";
import {
  listRunsSchema,
  outcomesSchema,
  passSchema,
  runDetailSchema,
  runFilterSchema,
  runViewSchema,
  stepContentSchema,
  stepRefSchema,
} from "@/features/runs/schema";
import { countOutcomes } from "@/features/runs/server/outcomes";
import { getRetention, previewRetention, setRetention } from "@/features/runs/server/retention/settings";
import { cancelRun, getPass, getRun, listRuns } from "@/features/runs/server/runs";
import { getShares, getSharing, setSharing, shareRun, unshareRun } from "@/features/runs/server/share";
import { getStep } from "@/features/runs/server/steps";
import {
  newShareLinkSchema,
  runSharesSchema,
  setSharingSchema,
  shareRunSchema,
  sharingSchema,
} from "@/features/runs/share-schema";
import { byIdSchema, pageOf } from "@/lib/schemas";
import { runsAsCsv } from "../../file-transfer";
import { type Route, rawRoute, route } from "../route";

export const runRoutes: Route[] = [
  route("GET", "/runs", {
    name: "listRuns",
    summary: "List runs, by due time",
    description:
      "`from` and `to` bound the due time, both included. Each is an instant, or a date that means its whole day in your profile's zone.",
    input: listRunsSchema,
    output: pageOf(runViewSchema),
    service: listRuns,
  }),
  route("GET", "/runs/outcomes", {
    name: "countOutcomes",
    summary: "Count runs by status, for each hour or day",
    input: runFilterSchema,
    output: outcomesSchema,
    service: countOutcomes,
  }),
  rawRoute("GET", "/runs/export", {
    name: "exportRuns",
    summary: "Export runs as CSV",
    input: runFilterSchema,
    output: "text/csv",
    respond: ({ caller, input }) => runsAsCsv(caller, input),
  }),
  route("GET", "/runs/{id}", {
    name: "getRun",
    summary: "Get a run and its steps",
    input: byIdSchema,
    output: runDetailSchema,
    service: getRun,
  }),
  route("GET", "/runs/{id}/pass", {
    name: "getPass",
    summary: "List the runs of a run's pass through its chain",
    input: byIdSchema,
    output: passSchema,
    service: getPass,
  }),
  route("POST", "/runs/{id}/cancel", {
    name: "cancelRun",
    summary: "Cancel a run",
    description: "409 if it has ended in another way.",
    input: byIdSchema,
    output: runViewSchema,
    service: cancelRun,
  }),
  route("GET", "/runs/{id}/steps/{index}", {
    name: "getStep",
    summary: "Get all that a step holds",
    input: stepRefSchema,
    output: stepContentSchema,
    service: getStep,
  }),
  route("POST", "/runs/{id}/share", {
    name: "shareRun",
    summary: "Make a link to a run's result",
    description: "Earlier links keep working. 403 if sharing is turned off, and 409 if the run has no result.",
    input: shareRunSchema,
    output: newShareLinkSchema,
    status: 201,
    service: shareRun,
  }),
  route("GET", "/runs/{id}/share", {
    name: "getShares",
    summary: "List a run's links",
    input: byIdSchema,
    output: runSharesSchema,
    service: getShares,
  }),
  route("DELETE", "/runs/{id}/share", {
    name: "unshareRun",
    summary: "Revoke all of a run's links",
    input: byIdSchema,
    output: runSharesSchema,
    service: unshareRun,
  }),
  route("GET", "/sharing", {
    name: "getSharing",
    summary: "Get whether results may be shared by link",
    output: sharingSchema,
    service: getSharing,
  }),
  route("PATCH", "/sharing", {
    name: "setSharing",
    summary: "Turn sharing by link on or off",
    description: "Turning it off revokes every link for good.",
    input: setSharingSchema,
    output: sharingSchema,
    service: setSharing,
  }),
  route("GET", "/retention", {
    name: "getRetention",
    summary: "Get how long old data is kept",
    output: retentionSchema,
    service: getRetention,
  }),
  route("PATCH", "/retention", {
    name: "setRetention",
    summary: "Set how long old data is kept",
    input: setRetentionSchema,
    output: retentionSchema,
    service: setRetention,
  }),
  route("GET", "/retention/preview", {
    name: "previewRetention",
    summary: "Count what these periods would remove",
    input: previewRetentionSchema,
    output: retentionPreviewSchema,
    service: previewRetention,
  }),
];
