import { z } from "zod";
import { ROLES } from "@/access/roles";
import { idAndName, instant, named } from "./common";

const role = named("Role", z.enum(ROLES));

export const topicMemberShape = named(
  "TopicMember",
  z.object({ userId: z.string(), name: z.string(), email: z.string(), role }),
);
export const memberShape = named(
  "Member",
  topicMemberShape.extend({ isDisabled: z.boolean().describe("By the admin of the instance."), joinedAt: instant }),
);

export const callerShape = z.object({
  user: idAndName.extend({ email: z.string(), timezone: z.string() }),
  workspace: idAndName.extend({ slug: z.string() }),
  role,
});
