// Where just-bash would give a wrong result without a word, these make it give that of bash and GNU's tools, or fail.
// They have the form of those in `bytes.mjs`, and are applied after them.

const wordEdges = (pattern) => `${pattern}.replace(/\\\\./gs,found=>/[<>]/.test(found)?"\\\\b":found)`;

// Patterns would know only ASCII letters, and take the first alternative that matches, where POSIX takes the longest.
const PATTERNS = [
  ["static isWordRune(t){", "$&if(t>127)return POSIX.isLetterOrDigit(t);"],
  [
    "{this.sign=t,this.cls=e}",
    "{this.sign=t,this.ranges=e}get cls(){return this.ranges.call?this.ranges():this.ranges}",
  ],
  ...Object.entries({ c1: "word", N1: "word", f1: "alnum", g1: "alpha", O1: "lower", T1: "upper" }).map(
    ([table, name]) => [new RegExp(`\\b${table}=\\[[\\d,]+\\]`, "g"), `${table}=()=>POSIX.classRanges("${name}")`],
  ),
  // After an empty match at the end of a line, the search would go on past it and fail.
  ["this._lastIndex:0;if(!e.find(s))", "this._lastIndex:0;if(s>t.length||!e.find(s))"],
  // The flags must stay valid in JavaScript, so "d" stands for it.
  ["function P1(i){let t=0;", 'function P1(i){let t=i.includes("d")?y.LONGEST_MATCH:0;'],
];
// `sed` and `grep` spell the classes out before the engine sees them.
const SPELLED = { alpha: "\\pL", alnum: "\\pL\\p{Nd}", word: "\\pL\\p{Nd}_", lower: "\\p{Ll}", upper: "\\p{Lu}" };
const CLASSES = [/\["(alpha|alnum|lower|upper|word)","[^"]+"\]/g, (_, name) => JSON.stringify([name, SPELLED[name]])];
const longestMatches = (name) => [
  new RegExp(`import\\{a as ${name}(,b as \\w+)?\\}(from"./chunk-7GA3QWJJ.js";)`, "g"),
  `import{a as anyMatch$1}$2const ${name}=(pattern,flags="",options)=>anyMatch(pattern,flags+"d",options);`,
];

const GREP = [
  CLASSES,
  ["regex:Y(e,o)", 'regex:Y(e,n.mode==="perl"?o:o+"d")'],
  ["function se(t,n){", `$&if(/basic|extended/.test(n.mode))t=${wordEdges("t")};`],
  // With -o, an empty match would be printed, and would hide the character after it.
  [/\w\[0\]\.length===0&&n\.lastIndex\+\+/g, "0"],
  ["b(l,p+B)", "w[0]&&$&"],
  ["b(M,T+I)", "u[0]&&$&"],
];

const SHELL = [
  // `read` would keep a backslash before a carriage return.
  ["s?I:I.replace(/\\\\(.)/g,", "s?I:I.replace(/\\\\(.)/gs,"],
  // In arithmetic, ${counts[$key]:-0} and ${size%kB} would be 0.
  ["async function ws(e,t){", '$&if(/\\W/.test(t))return se(e,new Z().parseWordFromString("$"+"{"+t+"}",!1,!1));'],
  // Bits would be counted to 32, and larger numbers rounded.
  [/return e(<<|>>|&|\||\^)t;/g, "return Number(BigInt(e)$1BigInt(t));"],
  [
    "async function J(e,t,n=!1){return jn(e,t,n,fu())}",
    "async function J(e,t,n=!1){return exact(await jn(e,t,n,fu()))}" +
      'function exact(n){if(Math.abs(n)>=Number.MAX_SAFE_INTEGER)throw new le("numbers past 2^53 are not supported");return n}',
  ],
  ['case"*":return e*t;', 'case"*":return exact(e*t);'],
];

const AWK = [
  longestMatches("O"),
  // A separator of one character is never a pattern, and a longer one always is.
  ["if(/[[\\](){}.*+?^$|\\\\]/.test(e))try", "if(e.length>1)try"],
  ["try{e.fieldSep=O(t)}", "try{e.fieldSep=je(t)}"],
  ['u=o===" "?r.split(', 'u=r===""?[]:typeof o=="string"&&o.length>1?O(o).split(r,c+1):o===" "?r.split('],
  // The pattern "/" would lose its slash.
  ['return n.startsWith("/")&&n.endsWith("/")&&(n=n.slice(1,-1)),n', "return n"],
  // sub and gsub would rebuild the record with no match, change $0 in place of an array's element, and drop backslashes.
  ["return Te(a,c.value,t),c.replacements", "return c.replacements&&Te(a,c.value,t),c.replacements"],
  ["async function Oe(e,t){", '$&if(e?.type==="array_access")return[e.array,L(await t.evalExpr(e.key))];'],
  ["function Le(e,t){", "$&if(Array.isArray(e))return L(ae(t,...e));"],
  ["function Te(e,t,n){", "$&if(Array.isArray(e))return ye(n,...e,t);"],
  ["(r.append(e[s+1]),s+=2)", '(r.append("\\\\"+a),s+=2)'],
  // The length of an array would be 0.
  ["async function Je(e,t,n){", "$&let a=t.arrays[Y(t,e[0]?.name)];if(a)return Object.keys(a).length;"],
  // A function would find nothing in an array that it was passed.
  ["let n=e.arrays[t.array];if(n)for", "let n=e.arrays[Y(e,t.array)];if(n)for"],
  ["let a=s.name,o=t.FS;", "let a=Y(t,s.name),o=t.FS;"],
  // Naming an element makes it, and a file that was closed is written afresh.
  ["return ae(e,t.array,n)}", "let value=ae(e,t.array,n);return xe(e,t.array,n)||ye(e,t.array,n,void 0),value}"],
  ["return e.arrays[r]?.[n]!==void 0", "return n in(e.arrays[r]??{__proto__:null})"],
  [
    '["close",()=>0]',
    '["close",async(e,t,n)=>(t.openedFiles.delete(t.fs.resolvePath(t.cwd,L(await n.evalExpr(e[0])))),0)]',
  ],
  // What is unset equals 0, and a quoted string is never a number.
  ['return e.vars[t]??""}', 'return e.isUnset=!(t in e.vars),e.vars[t]??""}'],
  ['return e.arrays[r]?.[n]??""', 'return e.isUnset=e.arrays[r]?.[n]===void 0,e.arrays[r]?.[n]??""'],
  [
    'let r=await R(e,"binary left evaluation",()=>E(e,t.left)),s=await R(e,"binary right evaluation",()=>E(e,t.right));',
    'let unset=(node,value)=>value===""&&e.isUnset&&/^(variable|array_access)$/.test(node.type),' +
      'r=await R(e,"binary left evaluation",()=>E(e,t.left)),left=unset(t.left,r),' +
      's=await R(e,"binary right evaluation",()=>E(e,t.right)),right=unset(t.right,s);',
  ],
  [
    "if(vt(n))return It(r,s,n);",
    'if(vt(n)){let text=t.left.type==="string"||t.right.type==="string";' +
      "return It(left&&!text&&me(s)?0:r,right&&!text&&me(r)?0:s,n,text)}",
  ],
  ["function It(e,t,n){let r=me(e),", "function It(e,t,n,text){let r=!text&&me(e),"],
  // Numbers: to and from text, towards zero, and the flags of %f.
  ["(Number.isInteger(e),String(e))", "POSIX.awkText(e)"],
  ['y!==void 0?String(y):""', 'L(y??"")'],
  ["Math.floor(Number(y))", "Math.trunc(F(y))"],
  ["Number(y)", "F(y)"],
  ["e.length===0?0:Math.floor(", "e.length===0?0:Math.trunc("],
  [
    "let g=p.toFixed(N);",
    'let g=(p>=0&&f.includes("+")?"+":"")+POSIX.fixed(p,N);' +
      'if(f.includes("0")&&!f.includes("-"))g=g.replace(/(?=\\d)/,"0".repeat(Math.max(0,k-g.length)));',
  ],
  ["let g=p.toExponential(N);", "let g=POSIX.exponential(p,N);"],
  [
    /let g=p!==0\?Math\.floor\(Math\.log10.*?"e"\)\),k\)\{/g,
    'let d=POSIX.general(p,N);if(W==="G"&&(d=d.toUpperCase()),k){',
  ],
  // A format's escapes would be read twice.
  ['else if(e[o]==="\\\\"&&o+1<e.length)', "else if(!1)"],
  ["e.NR++,e.lineIndex=s", "e.NR++,e.FNR++,e.lineIndex=s"],
  // An operand such as OFS=, is an assignment.
  ["for(let g of c){let d;", "$&let set=/^([A-Za-z_]\\w*)=(.*)$/s.exec(g);if(set){j(A,set[1],Se(set[2]));continue}"],
  ['else await n("stdin processing"', 'if(c.every(g=>/^[A-Za-z_]\\w*=/.test(g)))await n("stdin processing"'],
  // These would give 0 or nothing.
  [/return t!==0\?e([/%])t:0/g, 'if(t===0)throw new Error("division by zero");return e$1t'],
  ['return s?bt(e,s,n):""', 'if(!s)throw new Error("the function "+t+" is not supported");return bt(e,s,n)'],
  ["async function st(e,t,n){", '$&if(e.length>2)throw new Error("match with an array is not supported");'],
  ["catch(l){return z(l),0}", "catch(l){throw l}"],
];

const SED = [
  longestMatches("A"),
  CLASSES,
  // The script would be taken from a file's name that comes before -e.
  ["n.length===0&&s.length===0?n.push(f)", 'n.length===0&&s.length===0&&!i.includes("-e")?n.push(f)'],
  // An address would ignore -E.
  ["{pattern:e.pattern||e.value}", "{pattern:e.pattern||e.value,isExtended:this.extendedRegex}"],
  [
    "let r=X(V(a));return A(r).test(n)}catch{return!1}",
    "return A(X(i.isExtended?a:V(a))).test(n)}catch(error){throw unusable(error)}",
  ],
  // A pattern that it can't compile, as one with \1, would match nothing.
  [
    "e.lineNumberOutput.push(e.patternSpace)}}catch{}",
    "e.lineNumberOutput.push(e.patternSpace)}}catch(error){throw unusable(error)}",
  ],
  ["function ge(i){", "function unusable(error){return Object.assign(error,{isPattern:!0})}$&"],
  ["return b instanceof x?", "return b instanceof x||b.isPattern?"],
  // \< and \>, and a character by its number.
  ["function X(i){", `$&i=${wordEdges("i")};`],
  [
    "let r=parseInt(a,10);",
    "let hex=/^x([0-9a-f]{2})/i.exec(i.slice(s+1,s+4));if(hex){n+=BYTES.fromByte(parseInt(hex[1],16)),s+=4;continue}$&",
  ],
  // A replacement's \\ would escape what follows it.
  ['this.advance()):r+="\\\\"):o===', 'this.advance()):r+="\\\\\\\\"):o==='],
  // s///2g, and s/[^,]*/x/3, which would count the empty match after each field.
  ["E.replace(e.patternSpace,(l,...f)=>{", "ve(e.patternSpace,E,0,(l,f)=>{"],
  ["let b=f.slice(0,-2);", "let b=f;"],
  ["r.nthOccurrence>0&&!r.global", "r.nthOccurrence>0"],
  ["m++,m===d", "m++,m===d||r.global&&m>d"],
  // A range's end is looked for from the line after its start, and a line that has gone by ends it at once.
  ["s.set(m,d),L(u,e,t,n,a)&&", 's.set(m,d),(typeof u=="number"?e>=u:(r===0||!h)&&L(u,e,t,n,a))&&'],
  // c gives its text once for a range.
  [
    "e.changedText=i.text",
    "e.changedText=i.address?.end===void 0||i.address.negated||" +
      '!(e.rangeStates.get(G(i.address))?.active??n<(i.address.end==="$"?s:i.address.end))?i.text:void 0',
  ],
  // The backslash in a\text is no escape, and \\ in the text is one.
  [/&&\(this\.input\[this\.pos\+1\]===`\n`\|\|[^)]*\)&&\(this\.advance\(\)/g, "&&(this.advance()"],
  ['if(r===" "||r==="\t"){s+=r,', 'if(r!=="\\n"){s+=r,'],
  ["e.appendBuffer.unshift(", "e.appendBuffer.push("],
  // $a\ only ends the last line.
  [
    "readTextCommand(e,t,n){",
    '$&if(e==="a"&&this.input.slice(this.pos)==="\\\\")return this.pos++,{type:c.TEXT_CMD,value:e,text:"\\0"};',
  ],
  ["for(let C of q)v(", 'for(let C of q)C==="\\0"||v('],
  // H adds its newline to an empty hold space too.
  ['case"holdAppend":e.holdSpace?', 'case"holdAppend":!0?'],
];

const SORT = [
  // A field includes the blanks before it, and a key with no end runs to the end of the line.
  ["let l=e!==null?e:/[ \\t]+/", "let l=e??/(?<=[^ \\t])(?=[ \\t])/"],
  ['d+=e||" "', 'd+=e??""'],
  ["if(r.endField===void 0){", "if(!1){"],
  ["Math.min(r.endField-1,", "Math.min((r.endField??1/0)-1,"],
  ["m.ignoreLeading&&(", "(m.ignoreLeading||t)&&("],
  // A key with options of its own takes none of the command's.
  ["let V={numeric:m.numeric??l,", "let own=Object.values(m).includes(!0),V=own?m:{numeric:m.numeric??l,"],
  ["A=m.reverse??i", "A=own?m.reverse:i"],
  // -u keeps the first of the lines that are equal by every key.
  ["let d=B(e);", "e.stable||=e.unique;$&"],
  ["n=E(n,e)", "n=n.filter((line,at)=>at===0||d(n[at-1],line)!==0)"],
];

export const FIXES = {
  "index.js": SHELL,
  "chunk-4IMUNIUJ.js": AWK,
  "chunk-W5J5ADJF.js": SED,
  "chunk-6R4OQQWP.js": SORT,
  // `cut` keeps the input's order, and a line with no delimiter.
  "chunk-DPZVOEUP.js": [
    ["l.push({start:i,end:i})}return l", "$&.sort((a,b)=>a.start-b.start)"],
    ['{d.join("")}', '{B(e,x).join("")}'],
    ["let d=B(e,x);", "let d=e.length>1?B(e,x):e;"],
  ],
  // `xargs` would ignore quotes, split lines for -I, and read $& in an item.
  "chunk-EQQGPAXI.js": [
    ["else m=F(C,c)", "else m=POSIX.xargsItems(C,u!==null)"],
    ["n.replaceAll(u,s)", "n.replaceAll(u,()=>s)"],
  ],
  // `jq` sorts by bytes, also in unique, and quotes every string in CSV.
  "chunk-H53EPEGD.js": [
    [/(e|u\[i\])\.localeCompare\(/g, "BYTES.compareBytes($1,"],
    ['case"unique":if(Array.isArray(e)){', "$&e=[...e].sort((a,b)=>Z(a,b));"],
    ['o=String(s);return o.includes(",")', "o=String(s);return!0"],
  ],
  "chunk-7GA3QWJJ.js": PATTERNS,
  "chunk-DIRWTBKE.js": GREP,
  // Escapes in the delimiters of `paste`.
  "chunk-UK2K3DHN.js": [
    ["l.result.flags.delimiter", '$&.replace(/\\\\(.)/g,(_,letter)=>({t:"\\t",n:"\\n",0:""})[letter]??letter)'],
  ],
  // The %f of `printf`.
  "chunk-4AKAIZPW.js": [["n.toFixed(t)", "POSIX.fixed(n,t)"]],
};
