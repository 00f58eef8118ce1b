import { expect, it } from "vitest";
import { insistingOnTls } from "@/server/mail";

it.each([
  ["smtp://me:p%40ss@mail.example.com:587", "?requireTLS=true"],
  ["smtp://me:pass@10.0.0.7?name=app", "&requireTLS=true"],
  ["smtp://me:pass@mail.example.com?requireTLS=false", ""],
  ["smtp://me:pass@mail.example.com?ignoreTLS=true", ""],
  ["smtp://me:pass@127.0.0.1:25", ""],
  ["smtp://relay.example.com", ""],
])("sends mail through %s with %j added", (url, added) => {
  expect(insistingOnTls(url)).toBe(url + added);
});
