import type { TRPCMutationProcedure, TRPCQueryProcedure } from "@trpc/server";
import type { z } from "zod";
import { AppError } from "@/lib/errors";
import { announceChange } from "@/server/changes";
import { baseProcedure, type Context, idempotent } from "@/server/trpc";
import { requireActor } from "./actor";
import { type AnonymousCaller, type Caller, callerOf, type UserCaller } from "./caller";

type Kind = "query" | "mutation";

type Procedure<K extends Kind, Input, Output> = {
  query: TRPCQueryProcedure<{ input: Input; output: Awaited<Output>; meta: object }>;
  mutation: TRPCMutationProcedure<{ input: Input; output: Awaited<Output>; meta: object }>;
}[K];

/** Makes a procedure of a service and, if it takes an input, that input's schema. */
type Expose<K extends Kind, Who> = {
  <Output>(service: (caller: Who) => Output): Procedure<K, void, Output>;
  <Schema extends z.ZodType, Output>(
    schema: Schema,
    service: (caller: Who, input: z.output<Schema>) => Output,
  ): Procedure<K, z.input<Schema>, Output>;
};

type Procedures<Who> = {
  query: Expose<"query", Who>;
  mutation: Expose<"mutation", Who>;
  /** For a mutation that would make or send a second thing if it ran twice. */
  idempotentMutation: Expose<"mutation", Who>;
};

type AnyCaller = AnonymousCaller | Caller;
type AnyService = (caller: AnyCaller, input: unknown) => unknown;

function proceduresFor<Who extends AnyCaller>(identify: (ctx: Context) => Who | Promise<Who>): Procedures<Who> {
  const identified = baseProcedure.use(async ({ ctx, type, next }) => {
    const caller: AnyCaller = await identify(ctx);
    const workspaceId = "workspaceId" in caller ? caller.workspaceId : null;
    const result = await next({ ctx: { caller, workspaceId } });
    if (workspaceId && type === "mutation" && result.ok) announceChange(workspaceId);
    return result;
  });

  function expose<K extends Kind>(kind: K, base = identified): Expose<K, Who> {
    return ((...given: [AnyService] | [z.ZodType, AnyService]) => {
      const [builder, service] = given.length === 1 ? [base, given[0]] : [base.input(given[0]), given[1]];
      return (builder as typeof base)[kind](({ ctx, input }) => service(ctx.caller, input));
    }) as unknown as Expose<K, Who>;
  }

  return {
    query: expose("query"),
    mutation: expose("mutation"),
    idempotentMutation: expose("mutation", identified.use(idempotent)),
  };
}

function requireUser({ userId, locale, client }: Context): UserCaller {
  if (!userId) throw new AppError("unauthenticated", "errors.signedOut");
  return callerOf({ userId, locale, client });
}

export const anonymous = proceduresFor<AnonymousCaller>(({ locale, client }) => callerOf({ locale, client }));

export const signedIn = proceduresFor(requireUser);

/** For a member of the workspace that the request names. */
export const { query, mutation, idempotentMutation } = proceduresFor<Caller>(async (ctx) =>
  callerOf(await requireActor(requireUser(ctx).userId, ctx.workspaceSlug ?? "", ctx.locale)),
);
