/** Feishu gives 9499 for a malformed request too, so only its words tell the two apart. */
export function saysTooMany({ code, msg }: Record<string, unknown>): boolean {
  return code === 9499 && /too many request/i.test(String(msg));
}
