// spider-rs, saving the HTML and what html-to-markdown makes of the whole page. Both are in Rust.
// Its bindings have no Markdown of their own. Arguments are as for the Scrapy peer.
const { createHash } = require("node:crypto");
const { mkdirSync, writeFileSync } = require("node:fs");
const { Website } = require("@spider-rs/spider-rs");
const { convert } = require("html-to-markdown-node");

const [out, seeds] = process.argv.slice(2);

function save(_, page) {
  if (page.statusCode !== 200) return;
  const name = `${out}/${createHash("sha1").update(page.url).digest("hex")}`;
  writeFileSync(`${name}.html`, page.content);
  writeFileSync(`${name}.md`, convert(page.content));
}

// The real pages' own links lead nowhere.
const crawl = (seed) =>
  new Website(seed).withRespectRobotsTxt(true).withWhitelistUrl([`^${seed}(p/\\d+)?$`]).build().crawl(save);

mkdirSync(out, { recursive: true });
// It would otherwise idle for some seconds before it exits.
Promise.all(seeds.split(",").map(crawl)).then(() => setTimeout(process.exit, 50));
