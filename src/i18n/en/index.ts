import accounts from "./accounts.json";
import admin from "./admin.json";
import agents from "./agents.json";
import alerts from "./alerts.json";
import apiReference from "./apiReference.json";
import approvals from "./approvals.json";
import bots from "./bots.json";
import calendar from "./calendar.json";
import channels from "./channels.json";
import common from "./common.json";
import conversations from "./conversations.json";
import errors from "./errors.json";
import heartbeat from "./heartbeat.json";
import importing from "./import.json";
import inbox from "./inbox.json";
import integrations from "./integrations.json";
import plans from "./plans.json";
import reasons from "./reasons.json";
import runs from "./runs.json";
import sandbox from "./sandbox.json";
import schedules from "./schedules.json";
import search from "./search.json";
import shell from "./shell.json";
import tasks from "./tasks.json";
import team from "./team.json";
import usage from "./usage.json";
import workdays from "./workdays.json";

export const en = {
  accounts,
  admin,
  agents,
  alerts,
  apiReference,
  approvals,
  bots,
  calendar,
  channels,
  common,
  conversations,
  errors,
  heartbeat,
  import: importing,
  inbox,
  integrations,
  plans,
  reasons,
  runs,
  sandbox,
  schedules,
  search,
  shell,
  tasks,
  team,
  usage,
  workdays,
};
