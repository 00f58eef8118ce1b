import pg from "pg";
import { unseal } from "../sealing";

export type SealedValue = { sealed: string; workspaceId: string };
type RunQuery = <Row>(sql: string) => Promise<Row[]>;

/** Every stored key. It finds them by their columns' names, so it can read a database of any version. */
export async function sealedValues(run: RunQuery): Promise<SealedValue[]> {
  const columns = await run<{ table: string; column: string }>(`
    SELECT table_name::text AS table, column_name::text AS column FROM information_schema.columns
    WHERE table_schema = current_schema() AND starts_with(column_name, 'sealed_')`);
  const selects = columns.map(({ table, column }) => {
    const [from, value] = [table, column].map(pg.escapeIdentifier);
    return `SELECT ${value} AS sealed, workspace_id AS "workspaceId" FROM ${from} WHERE ${value} IS NOT NULL`;
  });
  return selects.length > 0 ? run<SealedValue>(selects.join(" UNION ALL ")) : [];
}

export function opens({ sealed, workspaceId }: SealedValue): boolean {
  try {
    unseal(sealed, workspaceId);
    return true;
  } catch {
    return false;
  }
}
