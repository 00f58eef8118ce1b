declare module "cronstrue/locales/zh_CN.js";
