// With one kind of string in the interpreter, most commands are true to bytes as they are. These are for the others.
import { BYTE_ORDER_MARK } from "../../../rules";
import { fromByte, hasStrays, joinBytes, splitBytes, straysFor, toBytes } from "../bytes";
import { type Adapter, type Context, refusal, withChanges, withInputView } from "./adapter";

const isAscii = (text: string): boolean => !/[^\0-\x7f]/.test(text);

/** For a command that wants a character for each byte. */
export const bytewise: Adapter = (execute) => (args, context) => execute(args, withInputView(context, splitBytes));

/** For one that computes with the bytes' values, and so reads and prints Latin-1. */
export const binary: Adapter = (execute) => async (args, context) => {
  const seen = withInputView(context, (text) => toBytes(text).toString("latin1"));
  // What these read as text is a list of names.
  const result = await execute(
    args,
    withChanges(seen, { fs: withChanges(seen.fs, { readFile: context.fs.readFile }) }),
  );
  const isBinary = result.stdoutKind === "bytes" || result.stdoutEncoding === "binary";
  return isBinary ? { ...result, stdout: straysFor(result.stdout) } : result;
};

/** Replaces the escapes that `pattern` finds, in hexadecimal or else in octal. An escaped backslash starts none. */
function withBytesFor(pattern: RegExp, arg: string): string {
  const bytes = arg.replace(new RegExp(`\\\\\\\\|${pattern.source}`, "g"), (found, hex?: string, octal?: string) =>
    found === "\\\\" ? found : fromByte(hex ? Number.parseInt(hex, 16) : Number.parseInt(octal ?? "", 8)),
  );
  return joinBytes(bytes);
}

export const isCLocale = ({ env }: Context): boolean =>
  /^(C|POSIX)$/.test(env.get("LC_ALL") || env.get("LC_CTYPE") || env.get("LANG") || "");

/** For a command with patterns. It works on characters, unless the locale is C or the patterns name only bytes. */
export const matching =
  (byteEscape?: RegExp): Adapter =>
  (execute) =>
  (typed, context) => {
    const args = byteEscape ? typed.map((arg) => withBytesFor(byteEscape, arg)) : typed;
    const namesBytes = args.some(hasStrays) && typed.every(isAscii);
    if (!isCLocale(context) && !namesBytes) return execute(args, context);
    return execute(args.map(splitBytes), withInputView(context, splitBytes));
  };

const CONTROLS: Record<string, string> = { a: "\x07", b: "\b", f: "\f", v: "\v" };

/** `tr` knows few escapes. It works on bytes, as GNU's does, unless a set has a character that this would break. */
export const translating: Adapter = (execute, name) => async (typed, context) => {
  const args = typed.map((arg) =>
    arg.replace(/\\(?:([0-3][0-7]{2}|[0-7]{1,2})|([abfv])|\\)/g, (found, octal?: string, control?: string) => {
      const character = octal ? fromByte(Number.parseInt(octal, 8)) : CONTROLS[control ?? ""];
      return character?.replace(/[\\[-]/, "\\$&") ?? found;
    }),
  );
  if (typed.every(isAscii)) return execute(args, withInputView(context, splitBytes));
  // It would pair the sets' UTF-16 units, and so mix up the halves of emoji.
  if (args.some((arg) => /[\u{10000}-\u{10ffff}]/u.test(arg))) {
    return refusal(name, "a set can't hold an emoji in this shell. Use sed.");
  }
  return execute(args, context);
};

/** For a parser of a format that is Unicode. It is shown no byte order mark, and a file that it rewrites keeps its own. */
export const parsing: Adapter = (execute, name) => async (args, context) => {
  const marked = new Set<string | undefined>();
  let foreign: string | undefined;
  const seen = withInputView(context, (text, path) => {
    if (hasStrays(text)) {
      foreign = path ?? "standard input";
      if (path) throw new Error("not UTF-8");
    }
    if (text.startsWith(BYTE_ORDER_MARK)) marked.add(path);
    return text.startsWith(BYTE_ORDER_MARK) ? text.slice(1) : text;
  });
  const writeFile: Context["fs"]["writeFile"] = (path, content, options) =>
    context.fs.writeFile(
      path,
      marked.has(path) && typeof content === "string" ? BYTE_ORDER_MARK + content : content,
      options,
    );
  if (args.some(hasStrays)) foreign = "an argument";
  const result = foreign
    ? undefined
    : await execute(args, withChanges(seen, { fs: withChanges(seen.fs, { writeFile }) }));
  if (result && !foreign) return result;
  return refusal(name, `${foreign} is not UTF-8. Convert it first, with iconv -f ITS_ENCODING -t UTF-8.`);
};

/** Bash's `printf` counts a width in bytes. A quote before an argument asks for its character's number. */
export const formatting: Adapter = (execute) => (args, context) =>
  execute(args[0] === "-v" ? args : args.map((arg) => (/^['"]/.test(arg) ? arg : splitBytes(arg))), context);
