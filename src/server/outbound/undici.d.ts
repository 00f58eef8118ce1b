declare module "undici/lib/web/fetch/constants.js" {
  const constants: { badPortsSet: Set<string> };
  export default constants;
}
