# The bundled playbooks: domain -> access keys (docs/configuration.md lists them).
# A domain covers its subdomains, and the longest one that matches wins.
# To add or change some, write a file of this form and name it in OCCAM_PLAYBOOKS.

# Public references. They serve their whole text over plain http, so a browser would add nothing
# to a failed attempt but load.

wikipedia.org:
  public_reference: [/wiki/**]
  skip_selectors: [.navbox, .mw-editsection, .noprint, "#p-lang-btn", .vector-page-toolbar]
  settings: {DOWNLOAD_DELAY: 1, CONCURRENT_REQUESTS_PER_DOMAIN: 1}

developer.mozilla.org:
  public_reference: [/*/docs/**, /docs/**]
  settings: {DOWNLOAD_DELAY: 0.5, CONCURRENT_REQUESTS_PER_DOMAIN: 2}

rfc-editor.org:
  public_reference: [/rfc/**, /info/**]
  settings: {DOWNLOAD_DELAY: 1, CONCURRENT_REQUESTS_PER_DOMAIN: 1}

nginx.org:
  public_reference: [/*/docs/**]
  settings: {DOWNLOAD_DELAY: 0.5, CONCURRENT_REQUESTS_PER_DOMAIN: 2}

docs.nginx.com:
  public_reference: [/**]
  settings: {DOWNLOAD_DELAY: 0.5, CONCURRENT_REQUESTS_PER_DOMAIN: 2}

kubernetes.io:
  public_reference: [/docs/**, /*/docs/**]
  settings: {DOWNLOAD_DELAY: 0.5, CONCURRENT_REQUESTS_PER_DOMAIN: 2}

docs.python.org:
  public_reference: [/**]
  settings: {DOWNLOAD_DELAY: 0.5, CONCURRENT_REQUESTS_PER_DOMAIN: 2}

# Package pages that are drawn by scripts or kept behind a wall, while the registry offers the same
# facts to programs. npm's registry is the one that your npm is configured with, unless you give
# source.base_url.

npmjs.com:
  source: {adapter: npm}
  public_reference: [/package/**]
  settings: {DOWNLOAD_DELAY: 1, CONCURRENT_REQUESTS_PER_DOMAIN: 1}

crates.io:
  source: {adapter: crates}
  public_reference: [/crates/*]
  settings: {DOWNLOAD_DELAY: 1, CONCURRENT_REQUESTS_PER_DOMAIN: 1}
