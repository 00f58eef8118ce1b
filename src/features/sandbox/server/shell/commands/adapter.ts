import {
  type ByteString,
  type Command,
  type ExecResult,
  latin1FromBytes,
  type ResolvedCommandContext,
  unsafeBytesFromLatin1,
} from "just-bash";

export type Context = ResolvedCommandContext;
export type Execute = Command["execute"];
/** Goes around one of just-bash's commands. */
export type Adapter = (execute: Execute, name: string) => Execute;

/** Copies by descriptors, since a context has getters and hidden members. */
export function withChanges<T extends object>(original: T, changes: Partial<T>): T {
  const descriptors = { ...Object.getOwnPropertyDescriptors(original), ...Object.getOwnPropertyDescriptors(changes) };
  return Object.create(Object.getPrototypeOf(original), descriptors);
}

/** The context of a command that gets its input and every file through `view`. */
export function withInputView(context: Context, view: (text: string, path?: string) => string): Context {
  const readFile = async (path: string): Promise<string> => view(await context.fs.readFile(path), path);
  const readFileBytes = async (path: string): Promise<ByteString> => unsafeBytesFromLatin1(await readFile(path));
  return withChanges(context, {
    stdin: unsafeBytesFromLatin1(view(latin1FromBytes(context.stdin))),
    fs: withChanges(context.fs, { readFile, readFileBytes }),
  });
}

export const when =
  (applies: (args: string[], context: Context) => boolean, adapter: Adapter): Adapter =>
  (execute, name) =>
  (args, context) =>
    (applies(args, context) ? adapter(execute, name) : execute)(args, context);

export const refusal = (name: string, cause: string): ExecResult => ({
  stdout: "",
  stderr: `${name}: ${cause}\n`,
  exitCode: 2,
});
