import { z } from "zod";
import { creatingProcedure, workspaceProcedure } from "@/access/procedure";
import { byIdSchema, lineSchema, pageSchema } from "@/lib/schemas";
import { idempotent, publicProcedure, router, userProcedure } from "@/server/trpc";
import {
  allowWorkspacesSchema,
  byTokenSchema,
  changePasswordSchema,
  emailSchema,
  listUsersSchema,
  PROVIDER_IDS,
  profileSchema,
  resetPasswordSchema,
  signUpSchema,
} from "./schema";
import { createKey, listKeys, revokeKey } from "./server/api-keys";
import { signInMethods, unlinkProvider } from "./server/identities";
import { acceptInvitation } from "./server/joining";
import { requestReset, resetPassword } from "./server/password-reset";
import { changePassword } from "./server/passwords";
import { adoptTimezone, updateProfile } from "./server/profile";
import { signUp } from "./server/sign-up";
import { allowWorkspaces, createResetLink, listUsers } from "./server/users";
import { signOutEverywhere } from "./server/viewer";

export const accountsRouter = router({
  signUp: publicProcedure.input(signUpSchema).mutation(({ ctx, input }) => signUp(input, ctx.locale, ctx.visitor)),
  requestReset: publicProcedure
    .input(z.object({ email: emailSchema }))
    .mutation(({ ctx, input }) => requestReset(input.email, ctx.locale, ctx.visitor)),
  resetPassword: publicProcedure.input(resetPasswordSchema).mutation(({ input }) => resetPassword(input)),

  acceptInvitation: userProcedure
    .input(byTokenSchema)
    .mutation(({ ctx, input }) => acceptInvitation(ctx.userId, input)),
  adoptTimezone: userProcedure
    .input(z.object({ timezone: z.string() }))
    .mutation(({ ctx, input }) => adoptTimezone(ctx.userId, input.timezone)),
  updateProfile: userProcedure.input(profileSchema).mutation(({ ctx, input }) => updateProfile(ctx.userId, input)),
  signInMethods: userProcedure.query(({ ctx }) => signInMethods(ctx.userId)),
  changePassword: userProcedure
    .input(changePasswordSchema)
    .mutation(({ ctx, input }) => changePassword(ctx.userId, input, ctx.visitor)),
  unlinkProvider: userProcedure
    .input(z.object({ provider: z.enum(PROVIDER_IDS) }))
    .mutation(({ ctx, input }) => unlinkProvider(ctx.userId, input.provider)),
  signOutEverywhere: userProcedure.mutation(({ ctx }) => signOutEverywhere(ctx.userId)),

  listUsers: userProcedure.input(listUsersSchema).query(({ ctx, input }) => listUsers(ctx.userId, input)),
  createResetLink: userProcedure
    .use(idempotent)
    .input(byIdSchema)
    .mutation(({ ctx, input }) => createResetLink(ctx.userId, input)),
  allowWorkspaces: userProcedure
    .input(allowWorkspacesSchema)
    .mutation(({ ctx, input }) => allowWorkspaces(ctx.userId, input)),

  listKeys: workspaceProcedure.input(pageSchema).query(({ ctx, input }) => listKeys(ctx.actor, input)),
  createKey: creatingProcedure
    .input(z.object({ name: lineSchema }))
    .mutation(({ ctx, input }) => createKey(ctx.actor, input.name)),
  revokeKey: workspaceProcedure.input(byIdSchema).mutation(({ ctx, input }) => revokeKey(ctx.actor, input)),
});
