import type { Adapter } from "../adapter";

export const guide: Adapter["guide"] = {
  en: {
    name: "E-mail",
    summary: "Sends mail to a list of people through your SMTP server.",
    steps: [
      "Find the SMTP server’s name in your mail provider’s help, and turn SMTP on for the account if it is off.",
      "Gmail, QQ Mail and 163 Mail want an app password or authorization code, not the account’s own password.",
      "Send from an address that the account may use.",
    ],
    fields: {
      host: { label: "SMTP server" },
      security: { label: "Encryption", options: { starttls: "STARTTLS", tls: "SSL/TLS", none: "None" } },
      port: { label: "Port", hint: "If empty, 587 for STARTTLS, 465 for SSL/TLS and 25 for none." },
      user: { label: "User name", hint: "If empty, the sender’s address." },
      password: { label: "Password" },
      from: { label: "From" },
      to: { label: "To", hint: "Up to 50 addresses, separated by commas." },
    },
  },
  zh: {
    name: "电子邮件",
    summary: "通过你的 SMTP 服务器，给一组收件人发邮件。",
    steps: [
      "在邮箱服务商的帮助中查到 SMTP 服务器地址，并确认账号已开启 SMTP。",
      "QQ 邮箱、163 邮箱和 Gmail 需要填写授权码或应用专用密码，而不是登录密码。",
      "发件人须是该账号有权使用的地址。",
    ],
    fields: {
      host: { label: "SMTP 服务器" },
      security: { label: "加密方式", options: { starttls: "STARTTLS", tls: "SSL/TLS", none: "不加密" } },
      port: { label: "端口", hint: "留空时，STARTTLS 用 587，SSL/TLS 用 465，不加密用 25。" },
      user: { label: "用户名", hint: "留空则使用发件人地址。" },
      password: { label: "密码或授权码" },
      from: { label: "发件人" },
      to: { label: "收件人", hint: "最多 50 个地址，用逗号分隔。" },
    },
  },
};
