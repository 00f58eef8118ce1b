import { expect, it } from "vitest";
import { withVerifiedTls } from "@/server/database/server-url";

it.each([
  ["postgres://u:p@db.example.com/app", "?sslmode=verify-full"],
  ["postgres://u:p@10.0.0.5:5432/app?application_name=x", "&sslmode=verify-full"],
  ["postgres://u:p@localhost/app?host=db.example.com", "&sslmode=verify-full"],
  ["postgres://u:p@db.example.com/app?sslmode=disable", ""],
  ["postgres://u:p@db.example.com/app?sslrootcert=ca.pem", ""],
  ["postgres://u:p@LOCALHOST/app", ""],
  ["postgres://u:p@127.0.0.1/app", ""],
  ["postgres://u:p@[::1]/app", ""],
  ["postgres:///app?host=/run/postgresql", ""],
  ["postgres://u@%2Frun%2Fpostgresql/app", ""],
])("connects to %s with %j added", (url, added) => {
  expect(withVerifiedTls(url, "")).toBe(url + added);
});

it("leaves the choice to PGSSLMODE where that is set", () => {
  expect(withVerifiedTls("postgres://u:p@db.example.com/app", "disable")).toBe("postgres://u:p@db.example.com/app");
});
