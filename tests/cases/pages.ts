// Made-up pages in the shapes that people watch.

type WatchedPage = {
  html: string;
  /** What a reader must be given. */
  says: string[];
  /** An edit to the source that a reader would notice. */
  change: [from: string, to: string];
};

const MENU = `<nav><ul><li><a href="/">Home</a><li><a href="/docs">Documentation</a><li><a href="/contact">Contact</a></ul></nav>`;
const COOKIES = `<div id="cookie-banner"><p>We use cookies to count visits.</p><button>Accept</button></div>`;
const COUNTER = `<script nonce="n0nce">window.counter = ["visit"]</script><script async src="/count.js?v=1"></script>`;
const PROSE = "The scheduler was rewritten so that a large queue drains in order, even after a restart. ".repeat(12);
const 正文 = "请各单位按照要求认真组织申报，并于规定时间内将材料报送至办公室，逾期不予受理。".repeat(10);

const site = (title: string, body: string) =>
  `<!doctype html><html><head><meta charset="utf-8"><title>${title}</title><style>p{margin:0}</style></head>
  <body>${MENU}${body}<footer>© Example</footer>${COOKIES}<div id="modal-root"></div>${COUNTER}</body></html>`;

export const WATCHED: Record<string, WatchedPage> = {
  "a changelog of articles, the newest short": {
    html: site("Changelog", `<main><article><h2>2.3.1</h2><p>Fixes a crash.</p></article><article><h2>2.3.0</h2><p>${PROSE}</p></article><article><h2>2.2.0</h2><p>Adds export.</p></article></main>`),
    says: ["## 2.3.1\n\nFixes a crash.", "drains in order", "## 2.2.0\n\nAdds export."],
    change: ["a crash", "two crashes"],
  },
  "a changelog with its versions in headers": {
    html: site("Releases", `<article><header><span class="tag">4.1</span><span class="date">2024-03-04</span></header><ul><li>Faster<ul><li>on start</ul></ul><footer>Yanked</footer></article>`),
    says: ["4.1 2024-03-04", "- Faster\n  - on start", "Yanked"],
    change: ["Yanked", "Stable"],
  },
  "a changelog in closed details": {
    html: site("History", `<details open><summary>1.9</summary><p>${PROSE}</details><details><summary>1.8</summary><p>Drops the old flag.</details>`),
    says: ["1.9", "1.8\n\nDrops the old flag."],
    change: ["old flag", "old flags"],
  },
  "a changelog as preformatted text": {
    html: `<title>NEWS</title><pre>0.9\n\n  * a &lt; b holds\n    again</pre>`,
    says: ["```\n0.9\n\n  * a < b holds\n    again\n```"],
    change: ["again", "at last"],
  },
  "a list of versions in a nav": {
    html: site("Versions", `<nav><a href="/v3">v3.0</a> <a href="/v2">v2.9</a></nav><main><p>${PROSE}</main>`),
    says: ["[v3.0](https://example.com/v3)"],
    change: [">v3.0", ">v3.1"],
  },
  "a download link whose words stay": {
    html: site("Get it", `<main><a href="files/tool-1.2.zip">Download</a></main>`),
    says: ["[Download](https://example.com/news/files/tool-1.2.zip)"],
    change: ["1.2.zip", "1.3.zip"],
  },
  "更新日志，用定义列表写成": {
    html: site("更新日志", `<dl><dt>3.2 版<dd>修复导出乱码<dt>3.1 版<dd>${正文}</dl>`),
    says: ["3.2 版\n修复导出乱码", "逾期不予受理"],
    change: ["导出", "导入"],
  },
  "通知列表，标题被截短": {
    html: site("通知公告", `<div class="list"><ul><li><a href="../info/12.htm" title="关于开展年度项目申报工作的通知">关于开展年度项目...</a><span>2024-03-04</span><li><a href="javascript:open(11)">停水通知</a><span>2024-03-01</span></ul></div>`),
    says: ["关于开展年度项目申报工作的通知", "https://example.com/info/12.htm", "- 停水通知 2024-03-01"],
    change: ["停水", "停电"],
  },
  "通知列表，在多层排版表格里": {
    html: `<html><body><table width=980><tr><td colspan=2><img src=banner.jpg><tr><td width=200><a href=/a>学院概况</a><br><a href=/b>招生就业</a><td><table><tr><td>·<td><a href=n1.htm>复试名单公示</a><td>03-04<tr><td>·<td><a href=n2.htm>调剂办法</a><td>03-01</table></table>`,
    says: ["| · | [复试名单公示](https://example.com/news/n1.htm) | 03-04 |", "调剂办法"],
    change: ["复试", "录取"],
  },
  "整页都在一个表单里": {
    html: `<body><form action="list.aspx"><input type="hidden" name="__VIEWSTATE" value="n0nce"><div>招标公告</div><ol start="11"><li>道路维修工程<li>食堂改造工程</ol><input type="submit" value="下一页"></form>`,
    says: ["11. 道路维修工程\n12. 食堂改造工程", "[下一页]"],
    change: ["食堂", "宿舍"],
  },
  "从文字处理软件粘贴的通知": {
    html: site("放假通知", `<div><p><span style="font-size:16pt">202</span><span style="font-family:serif">4</span><font>年</font><b>5</b>月1日放假。</p><p>${正文}</p><p>附件：<a href="/f/1.xlsx">值班表</a></div>`),
    says: ["2024年5月1日放假。", "[值班表](https://example.com/f/1.xlsx)"],
    change: ["1日", "2日"],
  },
  滚动字幕里的紧急通知: {
    html: site("首页", `<marquee>今日下午闭馆</marquee><article><p>${正文}</article>`),
    says: ["今日下午闭馆"],
    change: ["闭馆", "开放"],
  },
  "notices in a sidebar": {
    html: site("Library", `<main><p>${PROSE}</main><aside class="sidebar widget"><h3>Notices</h3><p>Closed on Monday.</aside>`),
    says: ["### Notices\n\nClosed on Monday."],
    change: ["Monday", "Friday"],
  },
  "notices as cards that are links": {
    html: site("Recalls", `<a href="/r/7"><div><h3>Kettle K7</h3><p>The lid may open.</p></div></a>`),
    says: ["### Kettle K7\n\nThe lid may open.\n[Link](https://example.com/r/7)"],
    change: ["may open", "may melt"],
  },
  "a list with no notices yet": {
    html: site("Vacancies", `<h1>Vacancies</h1><ul id="jobs"></ul><p>None at present.</p>`),
    says: ["None at present."],
    change: ['"jobs">', '"jobs"><li>Baker'],
  },
  "a notice after the end of the page": {
    html: `<html><body><p>Timetable</p></body></html><p>Line 4 is suspended.`,
    says: ["Timetable", "Line 4 is suspended."],
    change: ["suspended", "running"],
  },
  "a notice about cookies": {
    html: `<body class="cookies-page"><main><div class="cookie-policy">We use cookies for 30 days, if you accept.</div></main>`,
    says: ["We use cookies for 30 days"],
    change: ["30", "90"],
  },
  "a table with merged cells": {
    html: site("Ferries", `<table><caption>Winter</caption><tr><th>Port<th>Out<th>Back<tr><td rowspan=2>North<td>08:00<td>09:00<tr><td colspan=2>Cancelled<tr><td>South | East<td><td>11:00</table>`),
    says: ["Winter\n\n| Port | Out | Back |\n| --- | --- | --- |", "| North | Cancelled | Cancelled |", "| South \\| East |  | 11:00 |"],
    change: ["<td><td>11:00", "<td>11:00<td>"],
  },
  "a table with lists in its cells": {
    html: site("Advisories", `<table><thead><tr><th>Id<th>Affects<tbody><tr><td>SA-1<td><ul><li>1.0<li>1.1</ul></table>`),
    says: ["| SA-1 | - 1.0 <br> - 1.1 |"],
    change: ["1.1", "1.2"],
  },
  "汇率表，没有表头": {
    html: site("外汇牌价", `<table><tr><td>货币<td>买入价<tr><td>美元<td>712.35<tr><td>日元<td>4.7810</table>`),
    says: ["| 美元 | 712.35 |", "| 日元 | 4.7810 |"],
    change: ["4.7810", "4.7811"],
  },
  "a grid of divs": {
    html: site("Rates", `<div role="table"><div role="row"><span class="c">12</span><span class="c">3.5%</span><span class="c">4.0%</span></div></div>`),
    says: ["12 3.5% 4.0%"],
    change: ["3.5", "3.6"],
  },
  "a price inside the order form": {
    html: site("Lamp", `<main><article><p>${PROSE}</article><form><del>$49</del><span class="price">$39<sup>99</sup></span><span class="old-price"></span><select><option selected>Red<option disabled>Blue</select><button disabled>Add to cart</button></form></main>`),
    says: ["~~$49~~ $39^99", "[Red (selected)] [Blue (disabled)]", "[Add to cart (disabled)]"],
    change: ["<button disabled>", "<button>"],
  },
  "plans with a tab for yearly prices": {
    html: site("Pricing", `<section role="tabpanel"><h2>Pro</h2><p>$9 a month</section><section role="tabpanel" hidden><p>$90 a year</section>`),
    says: ["$9 a month", "[Hidden at first: $90 a year]"],
    change: ["$90", "$96"],
  },
  "plans compared by icons": {
    html: site("Compare", `<table><tr><th><th>Free<th>Pro<tr><th>Export<td><svg aria-label="No"><path d="M0 0"/></svg><td><svg><title>Yes</title></svg></table>`),
    says: ["| Export | [No] | Yes |"],
    change: ['"No"', '"Yes"'],
  },
  "商品页，价格在侧栏": {
    html: site("电饭煲", `<div class="content"><p>${正文}</div><aside><span style="text-decoration:line-through">¥399</span><em>¥299</em><p style="display:none">已售罄</p></aside>`),
    says: ["~~¥399~~ ¥299", "[Hidden at first: 已售罄]"],
    change: [' style="display:none"', ""],
  },
  "a menu of the week as a picture": {
    html: site("Canteen", `<main><img src="/img/week-10.jpg?v=1"></main>`),
    says: ["![](https://example.com/img/week-10.jpg?v=1)"],
    change: ["week-10", "week-11"],
  },
  "a page that its server rendered for a framework": {
    html: `<body><div id="__next"><h1>Lamp</h1><p>$<!-- -->39</p></div><script id="__NEXT_DATA__" type="application/json">{"buildId":"n0nce"}</script><script src="/app.js"></script>`,
    says: ["$39"],
    change: ["39", "35"],
  },
  "a thread with short replies": {
    html: site("Backup fails", `<div class="post"><p>${PROSE}</div><div id="comments"><div class="comment"><blockquote>after a restart</blockquote>Same here.</div><div class="comment reply"><time datetime="2024-03-04T08:00Z">3 hours ago</time> Fixed in 2.1.</div></div>`),
    says: ["> after a restart\n\nSame here.", "3 hours ago (2024-03-04T08:00Z) Fixed in 2.1."],
    change: ["Same here", "Not here"],
  },
  "a board of threads": {
    html: site("Board", `<table><tr><th>Topic<th>Replies<tr><td><a href="view.php?t=5&sid=n0nce">Meetup</a><td>4</table><form><input name="user"><input type="password"></form>`),
    says: ["[Meetup](https://example.com/news/view.php?t=5&sid=n0nce) | 4 |"],
    change: ["<td>4", "<td>5"],
  },
  "论坛帖子，每层楼一张表格": {
    html: site("求助", `<table><tr><td>楼主<td><table><tr><td>${正文}</table></table><table><tr><td>沙发<td><table><tr><td>已解决</table></table>`),
    says: ["楼主", "沙发\n\n已解决"],
    change: ["已解决", "未解决"],
  },
  "a status banner in the header": {
    html: site("Status", `<header><div role="alert" class="banner">Partial outage</div></header><main><h2>Past incidents</h2><p>${PROSE}</main>`),
    says: ["Partial outage"],
    change: ["Partial", "Major"],
  },
  "a status that is only a heading": {
    html: site("Status", `<h1>All systems operational</h1>`),
    says: ["# All systems operational"],
    change: ["All systems", "No systems"],
  },
  "a status that is only a header": {
    html: `<header>All is well</header>${COUNTER}`,
    says: ["All is well"],
    change: ["is well", "is down"],
  },
  "statuses that are only colours": {
    html: site("Status", `<ul><li>API <span class="dot green"></span><li>Mail <i title="Degraded"></i><li>Disk <progress value="71" max="100"></progress></ul>`),
    says: ["- API [icon: dot green]", "- Mail [Degraded]", "- Disk [71]"],
    change: ["dot green", "dot red"],
  },
  "服务状态，用图片表示": {
    html: site("服务状态", `<table><tr><th>服务<th>状态<tr><td>短信<td><img src="ok.png" alt="正常"></table>`),
    says: ["| 短信 | ![正常](https://example.com/news/ok.png) |"],
    change: ['ok.png" alt="正常', 'bad.png" alt="故障'],
  },
  "a status page that reloads itself": {
    html: `<meta http-equiv="refresh" content="30"><p>Queue: 4</p><noscript>Charts need JavaScript.</noscript>${COUNTER}`,
    says: ["Queue: 4"],
    change: ["4", "5"],
  },
  "a long page with comments that load later": {
    html: site("Release 5", `<article><p>${PROSE} Out on Monday.</article><div id="comments">Loading comments…</div>`),
    says: ["Out on Monday.", "[Scripts fill in a part of this page"],
    change: ["Monday", "Tuesday"],
  },
  "a long page whose own script writes the count": {
    html: site("Course", `<p>${PROSE}</p><p>Seats: <span id="seats"></span></p><script>document.getElementById("seats").textContent = 12</script>`),
    says: ["[Scripts fill in a part of this page"],
    change: ["= 12", "= 11"],
  },
  "a short notice beside a clock that a script sets": {
    html: site("Depot", `<p>Loading dock closed</p><span id="clock"></span><script>show("clock")</script>`),
    says: ["Loading dock closed"],
    change: ["closed", "open"],
  },
  "a product that is sold out": {
    html: site("Lamp", `<h1>Lamp</h1><span class="price">Sold out</span><span class="old-price"></span>`),
    says: ["Sold out"],
    change: ["Sold out", "$39"],
  },
  "a guide to templates": {
    html: site("Templates", `<p>Write <code><span>{{ name }}</span></code> for a name.</p>`),
    says: ["Write `{{ name }}` for a name."],
    change: ["a name", "any name"],
  },
  "content in a shadow root": {
    html: `<rate-box><template shadowrootmode="open"><p>Rate: 3.1</p></template></rate-box>${COUNTER}`,
    says: ["Rate: 3.1"],
    change: ["3.1", "3.2"],
  },
};

const APP = `<script type="module" src="/assets/index.js"></script>`;
const ANALYTICS = `<script async src="https://www.googletagmanager.com/gtag/js"></script><script>gtag("js")</script>`;
const ABOUT = PROSE.slice(0, 360);

/** Pages that have their content, and something that looks like a gap. */
export const WHOLE: [name: string, html: string][] = [
  ["a heading, an empty list and a counter", `<h1>All systems operational</h1><div id="incidents"></div>${ANALYTICS}`],
  ["a price in a heading", `<h1>Lamp</h1><h2>$39</h2><div id="reviews"></div>${APP}`],
  ["a price on a button", `<h1>Lamp</h1><button>Buy for $39</button><div id="reviews"></div>${APP}`],
  ["headlines alone", `<h1>News</h1><h2><a href=/1>Bridge closed</a></h2><h2><a href=/2>Pool opens</a></h2><div id="pager"></div>${APP}`],
  ["短标题的通知列表", `<h2>通知公告</h2><ul><li><a href=/a>停水通知</a><li><a href=/b>放假安排</a></ul><div id="page"></div>${APP}`],
  ["a version beside a search box", `<h1>Downloads</h1><p>Latest: 2.3.1</p><input id=q><div id="results"></div><script>q.oninput=()=>document.getElementById("results").append(1)</script>`],
  ["a short post with comments", `<article><h1>2.1</h1><p>Fixes a crash on start.</p></article><div id="disqus_thread"></div><noscript>Please enable JavaScript to view comments</noscript><script>var d="disqus_thread"</script>`],
  ["opening hours over a map", `<h1>Pool</h1><p>Open today 9-17</p><div id="map"></div><script>L.map('map')</script>`],
  ["a status with a dot", `<h1>API</h1><p><span class="dot"></span> Operational</p><script>el.classList.add("dot")</script>`],
  ["notices beside a widget", `<main><h1>Notices</h1><ul><li>Water off on 4 March<li>Lift repair on 6 March<li>Bins on Monday</ul><p>${ABOUT}</main><div id="app"></div>${APP}`],
  ["a slider for prices", `<h1>Jobs</h1><p>${ABOUT}</p><div class="price-slider"></div>${APP}`],
  ["no price, since it is sold out", `<h1>Lamp</h1><p>${ABOUT}</p><p>Sold out</p><span class="price"></span>${ANALYTICS}`],
  ["a price in yen", `<h1>Lamp</h1><p>${ABOUT}</p><p>3900円</p><span class="price-badge"></span>${ANALYTICS}`],
  ["a changelog that names a placeholder", `<h1>Changes</h1><ul><li>1.2: {{date}} works in subjects<li>1.1: first</ul>${ANALYTICS}`],
  ["a ship that is loading", `<h1>Ship</h1><table><tr><td>Aurora<td>Loading</table>${ANALYTICS}`],
  ["a wrapper named for its sidebar", `<div class="wrap sidebar"><h1>News</h1><p>${ABOUT}</p></div><div id="x"></div>${APP}`],
  ["a page hidden until it has loaded", `<div id="wrap" style="display:none"><h1>News</h1><p>${ABOUT}</p></div><div id="preloader"></div><script>$("#wrap").show();$("#preloader").hide()</script>`],
  ["a page that React streams", `<main><template id="B:0"></template><p>Loading...</p></main><div hidden id="S:0"><h1>Lamp</h1><p>${ABOUT}</p><b>$39</b></div><script>$RC("B:0","S:0")</script>`],
  ["an icon after a label", `<p>Status: <span class="badge ok"></span> Up</p>${APP}`],
  ["a field left blank", `<p>Order 1234 shipped</p><p>Note: <span></span></p>${APP}`],
  ["a clock after a label", `<p>Rate 3.1</p><p>Now: <span id="now"></span></p><script>document.getElementById("now").textContent=new Date()</script>`],
  ["an empty cart", `<h1>News</h1><p>${ABOUT}</p><div class="cart-drawer">Total <span class="price"></span></div>${APP}`],
  ["a list that loads more", `<ul><li>Bridge closed 4 March<li>Pool opens 6 March</ul><div class="more">Loading...</div>${APP}`],
  ["a list that says it is empty", `<main><h1>Jobs</h1><p>No open positions.</p><ul class="job-list"></ul></main>${APP}`],
  ["a release that requires JavaScript", `<p>Version 2.1 requires JavaScript ES2020.</p>${APP}`],
];

/** Pages whose content is not in what the server sends, by the cause. */
export const UNWATCHABLE: [name: string, lack: string, html: string][] = [
  ["an empty root", "scripts", `<title>Shop</title><div id="root"></div>${APP}`],
  ["a plea for scripts", "scripts", `<noscript>You need to enable JavaScript to run this app.</noscript><div id="x"></div>${APP}`],
  ["a menu and a footer around nothing", "scripts", site("Shop", `<header>Example Shop</header><main></main>`)],
  ["a heading over a root", "scripts", site("Shop", `<h1>Prices</h1><p>Our best offers.</p><div id="app"></div>`)],
  ["a spinner", "scripts", site("Shop", `<div id="app"><div class="spinner"></div><p>Loading...</p></div>`)],
  ["加载中", "scripts", site("公告", `<h2>通知公告</h2><ul class="list"><li>数据加载中，请稍候…</li></ul>`)],
  ["a custom element", "scripts", `<app-root></app-root>${APP}`],
  ["a template that is not filled", "scripts", `<div id="shop"><h1>{{ item.name }}</h1><p>Only {{ item.price }}</p></div>${APP}`],
  ["a table with no rows", "scripts", site("Rates", `<table><thead><tr><th>Currency<th>Rate<tbody id="rows"></table>`)],
  ["a label with no value", "scripts", `<h1>Lamp</h1><p>Left: <span id="n">–</span></p>${APP}`],
  ["a value that a script writes", "scripts", `<p>The lamp costs <b id="p"></b> today.</p><script>document.querySelector("#p").append(39)</script>`],
  ["a long description with no price", "scripts", site("Lamp", `<p>${PROSE}</p><span class="price"></span>`)],
  ["a price that is loading", "scripts", site("Lamp", `<p>${PROSE} Free delivery over $50.</p><b id="price">Loading…</b>`)],
  ["应用外只有一段介绍", "scripts", `<div id="app"></div><div class="bottom">${正文.slice(0, 150)}</div>${APP}`],
  ["data for a script alone", "scripts", `<div id="__next"></div><script type="application/json">{"price":39}</script>${APP}`],
  ["a script that forwards", "scripts", `<script>location.href = "/home"</script>`],
  ["a check for robots", "scripts", `<h1>Just a moment...</h1><p>Enable JavaScript and cookies to continue</p>${APP}`],
  ["no price but that of delivery", "scripts", `<h1>Lamp</h1><p>${ABOUT}</p><p>Free shipping over $50.</p><span class="price"></span>${APP}`],
  ["a price known by its label", "scripts", `<h1>Lamp</h1><p>${ABOUT}</p><p>Price: <span id="cost"></span></p><script>fetch("/api").then(r=>r.json()).then(d=>document.getElementById("cost").textContent=d.p)</script>`],
  ["价格标签后没有数字", "scripts", `<h1>Lamp</h1><p>${ABOUT}</p><p>价格：<span id="jg"></span></p>${APP}`],
  ["a price known by its microdata", "scripts", `<h1>Lamp</h1><p>${ABOUT}</p><span itemprop="price"></span>${APP}`],
  ["a price of zero until it is fetched", "scripts", `<h1>Lamp</h1><p>${ABOUT}</p><span id="price">$0.00</span><script>fetch("/p").then(p=>document.getElementById("price").textContent=p)</script>`],
  ["an empty price in its box", "scripts", `<h1>Lamp</h1><p>${ABOUT}</p><div class="price-box">Price: <span class="price-value"></span></div>${APP}`],
  ["a label and a stand-in", "scripts", `<h1>Lamp</h1><p>Price: loading...</p>${APP}`],
  ["a greeting over an empty list", "scripts", `<h1>Widget shop</h1><p>Today's offers</p><div id="products"></div>${APP}`],
  ["a skeleton", "scripts", `<header>Shop</header><div class="skeleton"><div class="skeleton-line"></div></div>${APP}`],
  ["a link that skips to nothing", "scripts", `<a href="#m">Skip to content</a><div id="mount"></div>${APP}`],
  ["a logo in the root", "scripts", `<div id="root"><img src="/logo.svg" alt="Logo"></div>${APP}`],
  ["a picture of a spinner", "scripts", `<div id="list"><img src="/loading.gif"></div>${APP}`],
  ["a root that loads in German", "scripts", `<div id="app">Wird geladen…</div>${APP}`],
  ["a plea to wait", "scripts", `<div id="app">Loading, please wait...</div>${APP}`],
  ["a menu and a footer in plain boxes", "scripts", `<div class="top-bar"><a href=/>Home</a><a href=/a>About</a></div><div id="list"></div><div class="copyright">© 2027 Example</div>${APP}`],
  ["a part that htmx fetches", "scripts", `<h1>Prices</h1><p>Updated daily.</p><div hx-get="/prices" hx-trigger="load"></div>${APP}`],
  ["a value bound to data", "scripts", `<div x-data="shop()"><h1>Lamp</h1><p>Only <span x-text="price"></span> today</p></div>${APP}`],
  ["a value that is a script", "scripts", `<h1>Rates</h1><p>USD: <script src="/rate.js"></script></p>`],
  ["a count of zero until it is fetched", "scripts", `<h1>Seats</h1><p>Left: <span id="n">0</span></p><script>fetch("/p").then(t=>document.getElementById("n").innerText=t)</script>`],
  ["a root within the main region", "scripts", `<main><h1>Prices 2027</h1><p>Pick a plan for your team of 5 or more.</p><div id="root"></div></main>${APP}`],
  ["a sentence over a table with no rows", "scripts", `<h1>Rates</h1><p>Updated every 5 minutes.</p><table><thead><tr><th>Currency<th>Rate</thead><tbody id="rows"></tbody></table>${APP}`],
  ["a frameset", "frames", `<frameset cols="20%,*"><frame src="menu.htm"><frame src="list.htm"></frameset>`],
  ["an inline frame", "frames", site("Status", `<h1>Status</h1><iframe src="https://status.example.com/"></iframe>`)],
  ["a sign-in", "signIn", site("Sign in", `<form><label>Password <input type="password"></label><button>Go</button></form>`)],
];
