import { z } from "zod";
import { anonymous, idempotentMutation, mutation, query, signedIn } from "@/access/procedure";
import { byIdSchema, lineSchema, pageSchema } from "@/lib/schemas";
import { router } from "@/server/trpc";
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
  signUp: anonymous.mutation(signUpSchema, signUp),
  requestReset: anonymous.mutation(z.object({ email: emailSchema }), requestReset),
  resetPassword: anonymous.mutation(resetPasswordSchema, resetPassword),

  acceptInvitation: signedIn.mutation(byTokenSchema, acceptInvitation),
  adoptTimezone: signedIn.mutation(z.object({ timezone: z.string() }), adoptTimezone),
  updateProfile: signedIn.mutation(profileSchema, updateProfile),
  signInMethods: signedIn.query(signInMethods),
  changePassword: signedIn.mutation(changePasswordSchema, changePassword),
  unlinkProvider: signedIn.mutation(z.object({ provider: z.enum(PROVIDER_IDS) }), unlinkProvider),
  signOutEverywhere: signedIn.mutation(signOutEverywhere),

  listUsers: signedIn.query(listUsersSchema, listUsers),
  createResetLink: signedIn.idempotentMutation(byIdSchema, createResetLink),
  allowWorkspaces: signedIn.mutation(allowWorkspacesSchema, allowWorkspaces),

  listKeys: query(pageSchema, listKeys),
  createKey: idempotentMutation(z.object({ name: lineSchema }), createKey),
  revokeKey: mutation(byIdSchema, revokeKey),
});
