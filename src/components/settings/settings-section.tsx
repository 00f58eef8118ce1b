import { type ReactNode, useId } from "react";

type SettingsSectionProps = { title: string; description?: string; action?: ReactNode; children?: ReactNode };

export function SettingsSection({ title, description, action, children }: SettingsSectionProps): ReactNode {
  const titleId = useId();
  return (
    <section aria-labelledby={titleId} className="space-y-4">
      <div className="flex items-start gap-4">
        <div className="min-w-0 flex-1">
          <h2 id={titleId} className="font-semibold text-[0.9375rem]">
            {title}
          </h2>
          {description && <p className="mt-1 text-muted-foreground">{description}</p>}
        </div>
        {action}
      </div>
      {children}
    </section>
  );
}
