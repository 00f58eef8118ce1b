import { expect, it } from "vitest";
import { previewOf } from "@/features/inbox/rules";

const table = "Sizes\n\n| Table | Rows |\n| :-- | --: |\n| **orders** | 12 |";

it("reads an agent's table out as a line, and leaves a text task's words alone", () => {
  expect(previewOf(table, "agent")).toBe("Sizes Table, Rows; orders, 12;");
  expect(previewOf("| a | **b** |", "text")).toBe("| a | **b** |");
});
