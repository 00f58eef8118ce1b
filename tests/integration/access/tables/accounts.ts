import { EVERYONE, given, hidden, id, none, type Row, refusedToAll, SIGNED_IN, TEAM } from "../row";
import { PASSWORD } from "../world";

// biome-ignore format: a row to a line
export const rows: Row[] = [
  { trpc: "instance.status", may: SIGNED_IN },

  { trpc: "accounts.signUp", input: given({ name: "New", email: "new@example.com", password: PASSWORD }), ...refusedToAll(403) },
  { trpc: "accounts.signUp", input: given({ name: "New", email: "new@example.com", password: PASSWORD, invitation: "invitation" }), may: EVERYONE },
  { trpc: "accounts.requestReset", input: given({ email: "nobody@example.com" }), may: EVERYONE },
  { trpc: "accounts.resetPassword", input: (world) => ({ token: world.resetToken, password: PASSWORD }), may: EVERYONE },
  { trpc: "accounts.resetPassword", input: given({ token: "guess", password: PASSWORD }), ...refusedToAll(404) },
  { trpc: "accounts.acceptInvitation", input: given({ token: "invitation" }), may: SIGNED_IN },
  { trpc: "accounts.adoptTimezone", input: given({ timezone: "Asia/Tokyo" }), may: SIGNED_IN },
  { trpc: "accounts.updateProfile", input: given({ name: "Renamed" }), may: SIGNED_IN },
  { trpc: "accounts.signInMethods", may: SIGNED_IN },
  { trpc: "accounts.changePassword", input: given({ currentPassword: PASSWORD, password: "another password" }), may: SIGNED_IN },
  { trpc: "accounts.unlinkProvider", input: given({ provider: "oidc" }), may: SIGNED_IN },
  { trpc: "accounts.signOutEverywhere", may: SIGNED_IN },
  { trpc: "accounts.listKeys", input: none, may: TEAM },
  { trpc: "accounts.createKey", input: given({ name: "Script" }), may: TEAM },
  { trpc: "accounts.revokeKey", input: id("key"), ...hidden },
];
