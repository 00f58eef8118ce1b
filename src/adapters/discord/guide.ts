import type { Adapter } from "../adapter";

export const guide: Adapter["guide"] = {
  en: {
    name: "Discord",
    summary: "Posts to one Discord channel through a webhook.",
    steps: [
      "Open **Edit Channel → Integrations → Webhooks**. You need the Manage Webhooks permission.",
      "Choose **New Webhook**, name it, then **Copy Webhook URL**.",
    ],
    fields: { url: { label: "Webhook URL", hint: "For a thread or a forum post, add ?thread_id= and its id." } },
  },
  zh: {
    name: "Discord",
    summary: "通过 Webhook，把消息发到一个 Discord 频道。",
    steps: [
      "打开 **编辑频道 → 整合 → Webhook**，需要有“管理 Webhook”权限。",
      "新建一个 Webhook，填写名称，然后复制它的 URL。",
    ],
    fields: { url: { label: "Webhook 地址", hint: "要发到子区或论坛帖子，请在末尾加上 ?thread_id= 和它的 ID。" } },
  },
};
