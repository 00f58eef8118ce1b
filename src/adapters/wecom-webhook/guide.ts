import type { Adapter } from "../adapter";

export const guide: Adapter["guide"] = {
  en: {
    name: "WeCom group webhook",
    summary: "Posts to one internal WeCom group.",
    steps: [
      "Open the group’s **⋯** menu and choose **Message Push**, which older versions call **Group Robot**.",
      "Add one, name it, and copy its webhook URL.",
      "Readers need WeCom 4.1.36 or later (4.1.38 on Android). Older versions show plain text.",
    ],
    fields: { url: { label: "Webhook URL" } },
  },
  zh: {
    name: "企业微信群机器人",
    summary: "把消息发到一个企业微信内部群。",
    steps: [
      "打开群聊右上角的 **⋯** 菜单，选择 **消息推送**（旧版本叫 **群机器人**）。",
      "添加一个并填写名称，复制 Webhook 地址。",
      "群成员需使用企业微信 4.1.36 及以上版本（安卓为 4.1.38），更早的版本只显示纯文本。",
    ],
    fields: { url: { label: "Webhook 地址" } },
  },
};
