// Options that just-bash lacks or takes for something else. Each is made to work as GNU's does, or refused by name.
import { type Adapter, refusal, withChanges, withInputView } from "./adapter";

/** `sed -i.bak` would edit the file and make no backup. */
export const backingUp: Adapter = (execute) => (args, context) => {
  const suffix = args.map((arg) => /^(?:-[nErs]*i|--in-place=)(.+)$/.exec(arg)?.[1]).find(Boolean);
  if (!suffix) return execute(args, context);
  const { fs } = context;
  const edited = new Set<string>();
  const readFile = (path: string): Promise<string> => fs.readFile(path).finally(() => edited.add(path));
  const writeFile: typeof fs.writeFile = async (path, content) => {
    if (edited.has(path)) await fs.cp(path, path + suffix);
    await fs.writeFile(path, content);
  };
  const plain = args.map((arg) => arg.replace(/^(-[nErs]*i|--in-place(?==)).+$/, "$1"));
  return execute(plain, withChanges(context, { fs: withChanges(fs, { readFile, writeFile }) }));
};

/** `grep` takes every file for text, but refuses the flag that asks for just that. */
export const withoutTextFlag: Adapter = (execute) => (args, context) => {
  const isFlags = (index: number): boolean => args[index - 1] !== "-e" && !args.slice(0, index).includes("--");
  const kept = args.flatMap((arg, index) => {
    if (!isFlags(index)) return arg;
    return arg === "-a" || arg === "--text" ? [] : arg.replace(/^(-[EFPHchilnoqrsvwx]*)a/, "$1");
  });
  return execute(kept, context);
};

/** Turns `-n1` into `-n 1`, for the options named that come before any other word. */
export const detaching =
  (letters: string): Adapter =>
  (execute) =>
  (args, context) => {
    const isWord = (arg: string, index: number): boolean =>
      !arg.startsWith("-") && !new RegExp(`^-[${letters}]$`).test(args[index - 1] ?? "");
    const end = args.some(isWord) ? args.findIndex(isWord) : args.length;
    const attached = new RegExp(`^(-[${letters}])(.+)$`, "s");
    return execute(
      args.flatMap((arg, index) => (index < end && attached.exec(arg)?.slice(1)) || arg),
      context,
    );
  };

/** `tail -c +4` would give the last four bytes. */
export const fromByteOn: Adapter = (execute) => (args, context) => {
  const at = args.findIndex(
    (arg, index) => /^(-c|--bytes=)\+\d+$/.test(arg) || (args[index - 1] === "-c" && /^\+\d+$/.test(arg)),
  );
  if (at < 0) return execute(args, context);
  const skipped = Math.max(0, Number(args[at]?.split("+")[1]) - 1);
  const others = args.filter((arg, index) => index !== at && arg !== "-c");
  return execute(
    ["-n", "+1", ...others],
    withInputView(context, (bytes) => bytes.slice(skipped)),
  );
};

/** For something that the command would get wrong without a word. */
export const refusing =
  (pattern: RegExp, cause: string): Adapter =>
  (execute, name) =>
  async (args, context) =>
    args.some((arg) => pattern.test(arg)) ? refusal(name, cause) : execute(args, context);

/** The parsers hold numbers as doubles, so an id of 18 digits would come out as another. */
export const keepingLongNumbers: Adapter = (execute, name) => async (args, context) => {
  const longNumbersIn = (text: string): string[] => text.match(/(?<![\d.])\d{16,}/g) ?? [];
  const given = new Set<string>();
  const seen = withInputView(context, (text) => {
    for (const digits of longNumbersIn(text)) given.add(digits);
    return text;
  });
  let spoiled: string | undefined;
  function check(output: string): void {
    const printed = new Set(longNumbersIn(output).filter((digits) => !given.has(digits)));
    spoiled ??= [...given].find((digits) => printed.has(String(Number(digits))));
  }
  const writeFile: typeof context.fs.writeFile = async (path, content, options) => {
    check(String(content));
    if (!spoiled) await context.fs.writeFile(path, content, options);
  };
  const result = await execute(args, withChanges(seen, { fs: withChanges(seen.fs, { writeFile }) }));
  check(result.stdout);
  return spoiled
    ? refusal(name, `the number ${spoiled} would be rounded. Put quotes around it first, with sed.`)
    : result;
};
