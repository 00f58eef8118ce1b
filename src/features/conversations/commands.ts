export const COMMANDS = ["new", "clear", "plan", "help", "approve", "deny"] as const;
export type Command = (typeof COMMANDS)[number];

/** The command that a message wholly is. Anything more, such as a path, goes to the model. */
export function commandIn(text: string): Command | null {
  const typed = text.trim().slice(0, 20).normalize("NFKC").toLowerCase();
  return COMMANDS.find((command) => typed === `/${command}`) ?? null;
}
