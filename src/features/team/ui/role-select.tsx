"use client";

import { useTranslations } from "next-intl";
import type { ComponentProps, ReactNode } from "react";
import { Select, SelectContent, SelectItem, SelectTrigger, SelectValue } from "@/components/ui/select";
import { GRANTABLE_ROLES, type GrantableRole } from "@/features/team/options";

type RoleSelectProps = Omit<ComponentProps<typeof SelectTrigger>, "value" | "onChange"> & {
  value: GrantableRole;
  onChange: (role: GrantableRole) => void;
};

export function RoleSelect({ value, onChange, ...trigger }: RoleSelectProps): ReactNode {
  const t = useTranslations("team");
  return (
    <Select value={value} onValueChange={(role) => onChange(role as GrantableRole)}>
      <SelectTrigger {...trigger}>
        <SelectValue>{t(`roles.${value}`)}</SelectValue>
      </SelectTrigger>
      <SelectContent align="end" className="w-72">
        {GRANTABLE_ROLES.map((role) => (
          <SelectItem key={role} value={role} className="py-1.5">
            {t(`roles.${role}`)}
            <span className="block text-muted-foreground text-xs">{t(`roleHints.${role}`)}</span>
          </SelectItem>
        ))}
      </SelectContent>
    </Select>
  );
}
