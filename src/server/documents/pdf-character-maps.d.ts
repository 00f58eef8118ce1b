/** Made by scripts/stages/server.mjs, from the files that come with pdf.js. */
declare module "pdf-character-maps" {
  const byFileName: Map<string, () => Promise<{ default: Uint8Array }>>;
  export default byFileName;
}
