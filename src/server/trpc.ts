import { initTRPC, type TRPC_ERROR_CODE_KEY, TRPCError } from "@trpc/server";
import type { Locale } from "@/i18n/locales";
import { AppError, type ErrorCode } from "@/lib/errors";
import type { ClientInfo } from "./client-info";
import { asAppError, describeError } from "./describe-error";
import { once } from "./idempotency";

export type Context = {
  userId: string | null;
  workspaceSlug: string | null;
  locale: Locale;
  client: ClientInfo;
  idempotencyKey?: string | null;
};

const TRPC_CODES: Record<ErrorCode, TRPC_ERROR_CODE_KEY> = {
  invalid: "BAD_REQUEST",
  unauthenticated: "UNAUTHORIZED",
  forbidden: "FORBIDDEN",
  not_found: "NOT_FOUND",
  wrong_method: "METHOD_NOT_SUPPORTED",
  conflict: "CONFLICT",
  too_large: "PAYLOAD_TOO_LARGE",
  rate_limited: "TOO_MANY_REQUESTS",
};

const trpc = initTRPC.context<Context>().create({
  isDev: false,
  errorFormatter({ shape, error, ctx }) {
    const isTrpcsOwn = error.code !== "INTERNAL_SERVER_ERROR" && !(error.cause instanceof AppError);
    const { message, field } = isTrpcsOwn
      ? { message: shape.message, field: undefined }
      : describeError(error.cause, ctx?.locale ?? "en");
    return { ...shape, message, data: { ...shape.data, field } };
  },
});

export const router = trpc.router;

export const baseProcedure = trpc.procedure.use(async ({ next, getRawInput }) => {
  const result = await next();
  if (result.ok) return result;
  const refusal = asAppError(result.error.cause, await getRawInput());
  throw refusal ? new TRPCError({ code: TRPC_CODES[refusal.code], cause: refusal }) : result.error;
});

type MiddlewareResult = { ok: true; data: unknown } | { ok: false; error: TRPCError };
type MiddlewareCall<Result> = {
  ctx: Context & { workspaceId: string | null };
  path: string;
  getRawInput(): Promise<unknown>;
  next(): Promise<Result>;
};

/** A middleware by which a mutation happens once, though it is sent again. */
export async function idempotent<Result extends MiddlewareResult>({
  ctx,
  path,
  getRawInput,
  next,
}: MiddlewareCall<Result>): Promise<Result> {
  // A browser keeps its key until it has heard back, so here another input is another attempt, and no clash.
  const holder = JSON.stringify([ctx.userId, path, await getRawInput()]);
  const attempt = { key: ctx.idempotencyKey ?? null, workspaceId: ctx.workspaceId, holder, request: path };
  const { result } = await once(attempt, async () => {
    const result = await next();
    if (!result.ok) throw result.error;
    return result;
  });
  return result;
}
