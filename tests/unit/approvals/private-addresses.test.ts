import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { givesAddress, hostOf, hostsIn, passesOn } from "@/features/approvals/addresses";

const isNamed = (text: string, address: string) => hostsIn(text).has(hostOf(new URL(address)));

describe("a host that the owner named", () => {
  it.each([
    ["See https://api.example.com/v1/items.", "https://api.example.com/other?x=1"],
    ["Check example.com, then stop", "https://www.example.com/a"],
    ["Check (WWW.Example.COM).", "http://example.com/"],
    ["访问example.com查看价格", "https://example.com/a"],
    ["访问https://example.com查看价格", "https://example.com/a"],
    ["看看 ｅｘａｍｐｌｅ．ｃｏｍ：８４４３。", "https://example.com:8443/"],
    ["Use 127.0.0.1:9000", "http://127.0.0.1:9000/x"],
    ["Read https://bun.sh", "https://bun.sh/blog"],
    ["Read bun.sh/blog", "https://bun.sh/docs"],
    ["Use localhost:3000", "http://localhost:3000/x"],
    ["Use http://wiki/start", "http://wiki/other"],
    ["Use http://[::1]:8080/", "http://[::1]:8080/x"],
    ["Use https://me:pass@git.example.com/", "https://git.example.com/x"],
    ["Use https://bücher.example/", "https://xn--bcher-kva.example/x"],
    ["[the page](https://example.com:443)", "https://example.com./x"],
  ])("%s names %s", (text, address) => expect(isNamed(text, address)).toBe(true));

  it.each([
    ["example.com", "https://rows.example.com/"],
    ["api.example.com", "https://example.com/"],
    ["example.com", "https://example.com.other.test/"],
    ["example.com", "https://example.com@other.test/"],
    ["example.com", "https://example.co/"],
    ["example.com", "https://example.com:8443/"],
    ["http://127.0.0.1:9000/", "http://127.0.0.1:900/"],
    ["http://127.0.0.1:9000/", "http://127.0.0.1/"],
    ["Write to pat@mail.test", "https://mail.test/"],
    ["Read notes/week.md", "https://week.md/"],
    ["Follow README.md, then run check.sh", "https://readme.md/"],
    ["Unpack data.zip", "https://data.zip/"],
    ["Read the wiki", "http://wiki/"],
  ])("%s does not name %s", (text, address) => expect(isNamed(text, address)).toBe(false));
});

describe("an address that was given", () => {
  it.each([
    ["1. Title\nhttps://a.test/x?y=1\nExcerpt", "https://a.test/x?y=1#part"],
    ["Read [this](https://a.test/x).", "https://a.test/x"],
    ["It is at https://a.test/x.", "https://a.test/x"],
    ["见https://a.test/x。", "https://a.test/x"],
    ['{"next":"https:\\/\\/a.test\\/x?a=1\\u0026b=2"}', "https://a.test/x?a=1&b=2"],
    ['<a href="https://a.test/x?a=1&amp;b=2">', "https://a.test/x?a=1&b=2"],
    ['<https://a.test/x?page=2>; rel="next"', "https://a.test/x?page=2"],
    ["https://a.test/wiki/Z%C3%BCrich_(city)", "https://a.test/wiki/Zürich_(city)"],
    ["https://a.test", "https://a.test/"],
  ])("%s gives %s", (text, address) => expect(givesAddress(text, new URL(address))).toBe(true));

  it("takes a relative link only on the host that it came from", () => {
    const [text, url] = ['{"next":"/items?page=2"}', new URL("https://a.test/items?page=2")];
    expect(givesAddress(text, url, new URL("https://a.test/items"))).toBe(true);
    expect(givesAddress(text, url, new URL("https://b.test/items"))).toBe(false);
  });

  it("gives no address with anything added or left off", () => {
    const word = fc.stringMatching(/^[a-z0-9]{1,8}$/);
    const property = fc.property(word, word, (path, data) => {
      const given = `https://a.test/${path}x`;
      const changed = [
        ...["", "/", "?", "?d="].map((joint) => given + joint + data),
        `https://${data}.a.test/${path}x`,
        `https://${data}@a.test/${path}x`,
        `https://a.test/${path}`,
      ];
      expect(givesAddress(`See ${given} now`, new URL(given))).toBe(true);
      expect(changed.filter((address) => givesAddress(`See ${given} now`, new URL(address)))).toEqual([]);
    });
    fc.assert(property, { seed: 7 });
  });
});

it.each([
  ["https://a.test/go?to=https%3A%2F%2Fb.test%2F", "https://b.test/", true],
  ["https://a.test/r?d=Zürich", "https://b.example/?d=Z%C3%BCrich", true],
  ["https://a.test/r/aHR0cHM6Ly9iLmV4YW1wbGUv", "https://b.example/", true],
  ["https://a.test/latest", "https://cdn.example/files/9.zip", false],
])("tells whether %s passes anything on to %s", (asked, next, expected) => {
  expect(passesOn(new URL(asked), new URL(next))).toBe(expected);
});
