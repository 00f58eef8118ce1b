const MAX_LENGTH = 300;
/** Anything shorter is no credential, and hiding it would garble the words around it. */
const MIN_SECRET = 6;

/** The parts of an address that may be a credential: its query's values, and its path's long segments. */
export function secretsInUrl(url: string): string[] {
  if (!URL.canParse(url)) return [url];
  const { pathname, searchParams } = new URL(url);
  return [...pathname.split("/").filter((segment) => segment.length >= 16), ...searchParams.values()];
}

/** A service's words, made fit to store and show: one short line, with no address or secret in it. */
export function toDetail(words: string, secrets: (string | undefined)[]): string {
  const hidden = secrets
    .filter((secret): secret is string => secret !== undefined && secret.length >= MIN_SECRET)
    .flatMap((secret) => [secret, new URLSearchParams({ "": secret }).toString().slice(1)])
    .sort((a, b) => b.length - a.length);
  const line = hidden
    .reduce((text, secret) => text.replaceAll(secret, "…"), words)
    .replace(/\b(?:https?|wss?):\/\/[^\s"'<>，。]*[^\s"'<>，。)\]]/gi, "…")
    .replace(/[\s\p{Cc}\p{Cs}]+/gu, " ")
    .trim();
  const characters = [...line.slice(0, 2 * MAX_LENGTH + 2)];
  return characters.length > MAX_LENGTH ? `${characters.slice(0, MAX_LENGTH).join("")}…` : line;
}
