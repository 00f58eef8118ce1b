export function isRetentionDays(days: number): boolean {
  return Number.isInteger(days) && days >= 1 && days <= 3650;
}
