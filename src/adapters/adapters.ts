import type { Adapter } from "./adapter";
import { dingtalk } from "./dingtalk";
import { dingtalkWebhook } from "./dingtalk-webhook";
import { discord } from "./discord";
import { email } from "./email";
import { feishu } from "./feishu";
import { feishuWebhook } from "./feishu-webhook";
import { slack } from "./slack";
import { telegram } from "./telegram";
import { webhook } from "./webhook";
import { wecomWebhook } from "./wecom-webhook";

/** In the order that Settings offers them. */
export const ADAPTERS: Adapter[] = [
  dingtalk,
  feishu,
  slack,
  telegram,
  dingtalkWebhook,
  feishuWebhook,
  wecomWebhook,
  discord,
  email,
  webhook,
];

export function adapterOf(kind: string): Adapter | undefined {
  return ADAPTERS.find((adapter) => adapter.kind === kind);
}
