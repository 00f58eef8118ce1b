import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { isDirectAndLocal, sourceOf } from "@/server/client-address";
import { parseSettings } from "@/server/settings";

const trusting = (CARILLON_TRUSTED_PROXIES = "") =>
  parseSettings({ CARILLON_TRUSTED_PROXIES }).CARILLON_TRUSTED_PROXIES;

describe("a request's source", () => {
  it.each([
    ["192.0.2.1", "", "", "192.0.2.1"],
    ["::ffff:192.0.2.1", "198.51.100.7", "", "192.0.2.1"],
    ["127.0.0.1", "", "", "127.0.0.1"],
    ["127.0.0.1", "198.51.100.7, 192.0.2.1", "", "192.0.2.1"],
    ["::1", "192.0.2.1:50123", "", "192.0.2.1"],
    ["127.0.0.1", "[2001:db8:1:2:3::4]:443", "", "2001:db8:1:2::/64"],
    ["2001:db8:1:2:ffff::9", "", "", "2001:db8:1:2::/64"],
    ["127.0.0.1", "192.0.2.1, unknown", "", "127.0.0.1"],
    ["127.0.0.1", "192.0.2.1", "none", "127.0.0.1"],
    ["10.0.0.2", "198.51.100.7,192.0.2.1, 172.18.0.1", "10.0.0.2， 172.16.0.0/12", "192.0.2.1"],
  ])("from %s, forwarded for “%s” and trusting “%s”, is %s", (peer, forwardedFor, trusted, source) => {
    expect(sourceOf(peer, forwardedFor, trusting(trusted))).toBe(source);
  });

  it("is the same whatever the sender puts in the header", () => {
    const trusted = trusting();
    const property = fc.property(fc.oneof(fc.string(), fc.ipV4(), fc.ipV6()), (forged) => {
      expect(sourceOf("192.0.2.1", forged, trusted)).toBe("192.0.2.1");
      expect(sourceOf("127.0.0.1", `${forged}, 192.0.2.1`, trusted)).toBe("192.0.2.1");
    });
    fc.assert(property, { seed: 1 });
  });

  it.each(["nginx", "10.0.0.0/33", "1", "true"])("can't be trusted to “%s”", (typed) => {
    expect(() => trusting(typed)).toThrow("CARILLON_TRUSTED_PROXIES must be IP addresses");
  });
});

describe("a client at this machine", () => {
  const host = "localhost:3000";

  it.each(["127.0.0.1:3000", "localhost:8080", "[::1]:3000"])("may open %s", (host) => {
    expect(isDirectAndLocal("::ffff:127.0.0.1", "1.1", { host, origin: `http://${host}` })).toBe(true);
  });

  it.each([
    ["192.0.2.1", "1.1", { host }],
    ["127.0.0.1", "1.0", { host }],
    ["127.0.0.1", "1.1", { host: "carillon.example.com" }],
    ["127.0.0.1", "1.1", { host: "localhost.example.com" }],
    ["127.0.0.1", "1.1", { host, origin: "https://carillon.example.com" }],
    ...["x-forwarded-for", "x-forwarded-proto", "x-real-ip", "forwarded", "via", "cf-connecting-ip"].map((name) => [
      "127.0.0.1",
      "1.1",
      { host, [name]: "127.0.0.1" },
    ]),
  ])("is not one from %s over HTTP/%s with %j", (peer, version, headers) => {
    expect(isDirectAndLocal(peer, version, headers)).toBe(false);
  });
});
