import {
  changedWorkdaysSchema,
  changeWorkdaysSchema,
  placesRequestSchema,
  placesSchema,
  workdaysViewSchema,
} from "@/features/workdays/schema";
import { inDatesThread } from "@/features/workdays/server/in-thread";
import { changeWorkdays, getWorkdays } from "@/features/workdays/server/workdays";
import { type Route, route } from "../route";

export const workdayRoutes: Route[] = [
  route("GET", "/workdays", {
    name: "getWorkdays",
    summary: "Get the workspace's working days",
    output: workdaysViewSchema,
    service: getWorkdays,
  }),
  route("PATCH", "/workdays", {
    name: "changeWorkdays",
    summary: "Change the workspace's working days",
    description: "`moved` counts the tasks that got another next fire, and `paused` those left with none.",
    input: changeWorkdaysSchema,
    output: changedWorkdaysSchema,
    service: changeWorkdays,
  }),
  route("GET", "/workdays/places", {
    name: "listHolidayPlaces",
    summary: "List the countries and regions whose holidays are known",
    input: placesRequestSchema,
    output: placesSchema,
    service: (_, input) => inDatesThread("listPlaces", input),
  }),
];
