// just-bash keeps bytes in Latin-1 strings and text in ordinary ones, and often takes one for the other. These patches
// leave it one kind of string, which holds any bytes: see the shell's `bytes.ts`.

const BYTE_ORDER = [/([\w$]+)\.localeCompare\(/g, "BYTES.compareBytes($1,"];

/** For each file of just-bash's bundle, what to find and what to put there. */
export const BYTE_PATCHES = {
  // Pipes: there is nothing to decode, and encoding only mends characters that were printed byte by byte.
  "chunk-GN6CQ3J4.js": [
    ["function a(t,n=d){", "$&return t;"],
    ["function l(t,n=d){", "$&return BYTES.joinBytes(t);"],
  ],
  "index.js": [
    // The final output, which it would decode again if it looked like UTF-8.
    ["function jf(e){", "$&return e;"],
    // Escapes in $'…'.
    ["function Nd(e){", "$&return BYTES.fromBytes(Uint8Array.from(e));"],
    ["parseInt(a,8);r+=String.fromCharCode(c)", "parseInt(a,8);r+=BYTES.fromByte(c)"],
    ["{part:F.literal(r),endIndex:s}}function bi(", "{part:F.literal(BYTES.joinBytes(r)),endIndex:s}}function bi("],
  ],
  // Escapes in `echo -e`.
  "chunk-AGH5UJJI.js": [["String.fromCharCode(l)", "BYTES.fromByte(l)"]],
  // Escapes in the format of `printf`.
  "chunk-6D3WD6YU.js": [
    ["String.fromCharCode(", "BYTES.fromByte("],
    ["{fatal:!0}", "{fatal:!0,ignoreBOM:!0}"],
  ],
  // The %b, %c and %q of `printf`.
  "chunk-4AKAIZPW.js": [
    ["function X(e){", "$&return BYTES.fromBytes(Uint8Array.from(e));"],
    ["String.fromCharCode(parseInt(i,8))", "BYTES.fromByte(parseInt(i,8))"],
    [
      "new TextEncoder().encode(n)[0];return{value:String.fromCharCode(a)",
      "BYTES.toBytes(n)[0];return{value:BYTES.fromByte(a)",
    ],
    ["\\x7f-\\xff", "\\x7f"],
    ["s>=127&&s<=255", "s===127"],
  ],
  // `awk` would take a byte order mark, a no-break space or a carriage return for a blank, and drop it.
  "chunk-4IMUNIUJ.js": [
    [".trim().split(/\\s+/)", ".split(/[ \\t\\n]+/)"],
    ["new X(/\\s+/)", "new X(/[ \\t\\n]+/)"],
    // Its split() would count leading blanks as a field, and its %c would turn a byte into two.
    ['o=k===" "?O("\\\\s+"):k}}else t.FS===" "&&(o=O("\\\\s+"));', "o=k}}"],
    [
      'u=typeof o=="string"?r.split(o,c+1)',
      'u=o===" "?r.split(/[ \\t\\n]+/).filter(Boolean):typeof o=="string"?r.split(o,c+1)',
    ],
    ["String.fromCharCode(y)", "y<256?BYTES.fromByte(y):String.fromCodePoint(y)"],
    // It would ignore `-v FS=` and `-v OFS=`.
    [
      "A.vars=Object.assign(Object.create(null),a),",
      '$&"FS"in a&&De(A,a.FS),["OFS","ORS","OFMT","SUBSEP"].forEach(name=>A[name]=a[name]??A[name]),',
    ],
  ],
  // The width of the counts of `uniq -c`.
  "chunk-B3NGH6KE.js": [["padStart(4)", "padStart(7)"]],
  // The l of `sed`.
  "chunk-W5J5ADJF.js": [["function se(i){", '$&i=BYTES.toBytes(i).toString("latin1");']],
  // `sort` would use English order, which `comm`, `join` and `uniq` don't expect, and the same wide idea of a blank.
  "chunk-6R4OQQWP.js": [BYTE_ORDER, ["/\\s+/", "/[ \\t]+/"], [".trimStart()", '.replace(/^[ \\t]+/,"")']],
  // `comm` must go by that order too.
  "chunk-6WGIZV3E.js": [[/t\[n\]([<>])s\[o\]\?/g, "BYTES.compareBytes(t[n],s[o])$1 0?"]],
  // `nl` ends its last line, even if the input didn't.
  "chunk-5VCAQBXL.js": [['+(f?`\n`:"")', "+`\n`"]],
  // Every limit of the interpreter's own is reached by way of this error.
  "chunk-EFORKKSH.js": [["this.limitType=e,", "$&limitsReached.push(t),"]],
  // `tar -O` and `rg -z`.
  "chunk-5UTZMNI5.js": [["new TextDecoder().decode(m.content)", "BYTES.fromBytes(m.content)"]],
  "chunk-EXXOLIVE.js": [["new TextDecoder().decode(b)", "BYTES.fromBytes(b)"]],
  // `sqlite3` finds its worker by name, and our bundles end in .mjs.
  "chunk-BM3X75NC.js": [['"sqlite3-worker.js"', '"sqlite3-worker.mjs"']],
};
