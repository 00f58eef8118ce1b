import { CheckIcon, MinusIcon } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { can, ROLES, rolesThatMay } from "@/access/roles";
import { SettingsSection } from "@/components/settings/settings-section";

const ABILITIES = [
  { ability: "see", roles: [...ROLES] },
  { ability: "work", roles: ROLES.filter((role) => can({ userId: "", role }, "task:create")) },
  { ability: "oversee", roles: rolesThatMay("task:takeOver") },
  { ability: "manage", roles: rolesThatMay("members:manage") },
  { ability: "own", roles: rolesThatMay("workspace:delete") },
] as const;

export function RoleTable(): ReactNode {
  const t = useTranslations("team");
  return (
    <SettingsSection title={t("abilities.title")}>
      <div className="rounded-lg border">
        <table className="w-full">
          <thead className="text-muted-foreground text-xs">
            <tr>
              <th scope="col">
                <span className="sr-only">{t("abilities.ability")}</span>
              </th>
              {ROLES.map((role) => (
                <th key={role} scope="col" className="w-12 whitespace-nowrap px-1 py-2 font-medium last:pr-2 sm:w-18">
                  {t(`roles.${role}`)}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {ABILITIES.map(({ ability, roles }) => (
              <tr key={ability} className="border-t">
                <th scope="row" className="py-2 pl-4 text-left font-normal max-sm:text-xs">
                  {t(`abilities.${ability}`)}
                </th>
                {ROLES.map((role) => (
                  <td key={role} className="last:pr-1">
                    {roles.some((allowed) => allowed === role) ? (
                      <CheckIcon role="img" aria-label={t("abilities.yes")} className="mx-auto size-4 text-primary" />
                    ) : (
                      <MinusIcon
                        role="img"
                        aria-label={t("abilities.no")}
                        className="mx-auto size-3 text-muted-foreground/60"
                      />
                    )}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </SettingsSection>
  );
}
