# A run config: scrapy crawl site -a config=profiles/example_run.yaml

seeds:                          # -a seeds=... replaces these
  - https://docs.python.org/3/tutorial/

allowed_domains:                # a host name, on any port, with its subdomains
  docs.python.org:
    allow_paths: [/3/tutorial/**, /3/glossary.html]   # exact, unless it has a wildcard
    deny_paths: [/3/tutorial/appendix.html]           # deny beats allow

max_pages: 50                   # for each site

access:                         # any key of a playbook, for every site in this crawl
  allow_stealth: false
