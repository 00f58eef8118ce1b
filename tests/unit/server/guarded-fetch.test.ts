import type { RequestListener } from "node:http";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, it, onTestFinished } from "vitest";
import { asBlockedHost, cappedFetch, guardedFetch, withinFetchTime } from "@/server/guarded-fetch";
import { isListed, isPublicAddress } from "@/server/guarded-fetch-rules";
import { loadSettings } from "@/server/settings";
import { serveOnLoopback } from "../../support/net";

async function givenSite(listener: RequestListener = (_request, response) => response.end("hello")) {
  const seen = { hits: 0 };
  const server = await serveOnLoopback((request, response) => {
    seen.hits++;
    listener(request, response);
  });
  onTestFinished(server.stop);
  return Object.assign(seen, server);
}

describe("the rules, which open no socket", () => {
  it.each([
    ...["0.0.0.0", "10.1.2.3", "100.64.0.1", "127.8.8.8", "169.254.1.1", "172.31.0.1", "192.168.0.1", "224.0.0.1"],
    ...["255.255.255.255", "::", "::1", "fe80::1", "fd00::1", "fec0::1", "ff02::1", "::ffff:10.0.0.1", "::a00:1"],
    ...["64:ff9b::a00:1", "2002:a00:1::", "not an address"],
  ])("holds %s not to be public", (address) => expect(isPublicAddress(address)).toBe(false));

  it.each(["8.8.8.8", "172.32.0.1", "2606:4700::1"])("holds %s to be public", (address) =>
    expect(isPublicAddress(address)).toBe(true),
  );

  it("judges an IPv4 address alike when it is written as IPv6", () => {
    const alike = (address: string) => isPublicAddress(`::ffff:${address}`) === isPublicAddress(address);
    fc.assert(fc.property(fc.ipV4(), alike), { seed: 1 });
  });

  it.each([
    ["db.internal", "DB.internal.", 5432, true],
    ["http://db.internal:80/v1", "db.internal", 80, true],
    ["db.internal:80", "db.internal", 81, false],
    ["db.internal", "x.db.internal", 80, false],
    ["fd00:0::1", "[fd00::1]", 80, true],
    ["[fd00::1]:80", "fd00::1", 80, true],
  ])("with %s listed, %s port %d is allowed: %s", (entry, host, port, allowed) =>
    expect(isListed([entry], host, port)).toBe(allowed),
  );
});

describe("guardedFetch", () => {
  it.each(["127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"])("refuses %s", async (host) => {
    const site = await givenSite();
    loadSettings({});
    const error = await guardedFetch(`http://${host}:${site.port}`).catch((error) => error);
    expect(error.message).toContain("CARILLON_ALLOWED_HOSTS");
    expect(error.message).toContain(asBlockedHost(new Error("wrapped", { cause: error }))?.host);
    expect(site.hits).toBe(0);
  });

  it("reaches a listed host, with a Request too, and no longer once it is off the list", async () => {
    const site = await givenSite((request, response) => request.pipe(response));
    loadSettings({ CARILLON_ALLOWED_HOSTS: "127.0.0.1" });
    expect(await (await guardedFetch(new Request(site.url, { method: "POST", body: "é" }))).text()).toBe("é");
    loadSettings({});
    await expect(guardedFetch(site.url)).rejects.toThrow("127.0.0.1 is a private address");
  });

  it.each(["127.0.0.1", "localhost"])("checks a redirect to %s", async (host) => {
    const inner = await givenSite();
    const outer = await givenSite((_request, response) =>
      response.writeHead(302, { location: `http://${host}:${inner.port}` }).end(),
    );
    loadSettings({ CARILLON_ALLOWED_HOSTS: `127.0.0.1:${outer.port}` });
    await expect(guardedFetch(outer.url)).rejects.toMatchObject({ host });
    expect([outer.hits, inner.hits]).toEqual([1, 0]);
  });

  it("takes only http and https", async () => {
    await expect(guardedFetch("data:text/plain,hello")).rejects.toMatchObject({ key: "integrations.fetch.notWeb" });
  });
});

describe("the limits", () => {
  it("counts a body after decompression", async () => {
    const site = await givenSite((request, response) =>
      response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync("x".repeat(Number(request.url?.slice(1))))),
    );
    loadSettings({ CARILLON_ALLOWED_HOSTS: "127.0.0.1", CARILLON_MAX_FETCH_BYTES: "1000" });
    expect(await (await cappedFetch(`${site.url}/1000`)).text()).toHaveLength(1000);
    await expect((await cappedFetch(`${site.url}/1001`)).text()).rejects.toMatchObject({
      values: { size: 1000, unit: "B" },
    });
  });

  it("ends a body that never finishes", async () => {
    const site = await givenSite((_request, response) => response.write("a start"));
    loadSettings({ CARILLON_ALLOWED_HOSTS: "127.0.0.1", CARILLON_MAX_FETCH_SECONDS: "1" });
    const read = withinFetchTime(undefined, async (signal) => (await cappedFetch(site.url, { signal })).text());
    await expect(read).rejects.toMatchObject({ key: "integrations.fetch.tooSlow" });
  });
});
