"""Running crawls, in this process and as the real command, and reading what they leave."""

import json
import os
import subprocess
import sys
from dataclasses import fields
from hashlib import sha256
from pathlib import Path
from urllib.parse import urlsplit

import yaml
from scrapy.crawler import CrawlerRunner
from scrapy.settings import Settings
from warcio import ArchiveIterator

from occam_crawler.store.lines import ManifestLine

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent
OK = "success_real_content"


class Output:
    def __init__(self, path, crawler=None, process=None):
        self.path, self.crawler, self.process = Path(path), crawler, process

    @property
    def lines(self):
        return self.jsonl("manifest.jsonl")

    @property
    def monkey(self):
        return self.jsonl("monkey.jsonl")

    def jsonl(self, name):
        return [json.loads(line) for line in (self.path / name).read_text().splitlines()]

    def line(self, url):
        (found,) = (line for line in self.lines if line["url"] == url)
        return found

    def verdict(self, url):
        return label(self.line(url))

    def rungs(self, url):
        return [attempt["strategy"] for attempt in self.line(url)["attempts"]]

    def markdown(self, url):
        return (self.path / self.line(url)["markdown_path"]).read_text()

    def site(self, host):
        return json.loads((self.path / "sites" / f"{host}.json").read_text())

    def files(self, folder):
        return sorted(path for path in (self.path / folder).rglob("*") if path.is_file())

    @property
    def changes(self):
        """The latest pass's list, by each URL's path."""
        return {urlsplit(x["url"]).path: x["change"] for x in self.jsonl("changes.jsonl")}

    def diff(self, url):
        (path,) = (x["diff_path"] for x in self.jsonl("changes.jsonl") if x["url"] == url)
        return (self.path / path).read_text()

    def warc(self):
        """The type, target URI and payload of each record after the first."""
        with (self.path / "pages.warc.gz").open("rb") as file:
            return [
                (r.rec_type, r.rec_headers["WARC-Target-URI"], r.content_stream().read())
                for r in ArchiveIterator(file)
            ][1:]

    @property
    def held_back(self):
        return {urlsplit(x["url"]).path: x["held_back"] for x in self.lines if x["held_back"]}

    def assert_sound(self):
        """Each URL has one line, and each file that a line names is the one that it means."""
        lines = self.lines
        assert len({line["url"] for line in lines}) == len(lines)
        for line in lines:
            source = line["html_path"] or line["document_path"]
            named = {source: line["content_hash"], line["markdown_path"]: line["text_hash"]}
            for path in filter(None, named):
                assert sha256((self.path / path).read_bytes()).hexdigest() == named[path]

    def captured(self):
        return {line["url"] for line in self.lines if line["html_path"]}


def blank_line(**given):
    return ManifestLine(**dict.fromkeys(each.name for each in fields(ManifestLine)) | given)


def label(line):
    verdict = line["final_access_outcome"]
    return "/".join(filter(None, (verdict["outcome"], verdict["reason"])))


class Workplace:
    """A scratch folder with its own state, in which crawls wait only briefly."""

    def __init__(self, path):
        self.path = path
        self.state = path / "state"
        self._count = 0

    def write(self, name, content):
        text = content if isinstance(content, str) else yaml.safe_dump(content)
        (self.path / name).write_text(text)
        return self.path / name

    def settings(self, settings=None, playbooks=None):
        base = {"DOWNLOAD_DELAY": 0, "OCCAM_STATE_DIR": str(self.state)}
        if playbooks:
            base["OCCAM_PLAYBOOKS"] = str(self.write("playbooks.yaml", playbooks))
        return base | (settings or {})

    def arguments(self, seeds, access=None, config=None, **arguments):
        self._count += 1
        run = (config or {}) | {"access": {"delay_seconds": 0.05} | (access or {})}
        return {
            "seeds": seeds if isinstance(seeds, str) else ",".join(seeds),
            "config": self.write(f"run{self._count}.yaml", run),
            "out": self.path / f"out{self._count}",
        } | arguments

    async def crawl(self, seeds, settings=None, playbooks=None, **arguments):
        return await self._run(
            self.settings(settings, playbooks), self.arguments(seeds, **arguments)
        )

    async def refresh(self, out, settings=None, playbooks=None, **arguments):
        arguments = {"out": out.path, "refresh": "1"} | arguments
        return await self._run(self.settings(settings, playbooks), arguments)

    async def _run(self, settings, arguments):
        project = Settings()
        project.setmodule("occam_crawler.settings", "project")
        project.setdict(settings, "cmdline")
        runner = CrawlerRunner(project)
        crawler = runner.create_crawler("site")
        await runner.crawl(crawler, **arguments)
        assert crawler.spider.crawl.failure is None
        return Output(arguments["out"], crawler)

    def crawl_command(self, seeds, settings=None, playbooks=None, **arguments):
        """Return the command line of a crawl, and its Output."""
        arguments = self.arguments(seeds, **arguments)
        command = ["crawl", "site", *(f"-a{name}={value}" for name, value in arguments.items())]
        return command + self.flags(settings, playbooks), Output(arguments["out"])

    def flags(self, settings=None, playbooks=None):
        return [f"-s{name}={value}" for name, value in self.settings(settings, playbooks).items()]

    def start(self, *arguments, env=None, program=(BIN / "scrapy",), **options):
        environment = {
            **os.environ,
            "SCRAPY_SETTINGS_MODULE": "occam_crawler.settings",
            "OCCAM_STATE_DIR": str(self.state),
            **(env or {}),
        }
        return subprocess.Popen(
            [*program, *map(str, arguments)],
            cwd=self.path,
            env={name: value for name, value in environment.items() if value is not None},
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options,
        )

    def scrapy(self, *arguments, status=0, **options):
        return finish(self.start(*arguments, **options), status)

    def export(self, out, *options, to="rows.jsonl", **more):
        """Return an export's rows, as a loader that has removed the last file would get them."""
        (self.path / to).unlink(missing_ok=True)
        self.scrapy("export", out.path, "--to", to, *options, **more)
        return [json.loads(line) for line in (self.path / to).read_text().splitlines()]

    def json(self, *arguments, **options):
        return json.loads(self.scrapy(*arguments, "--json", **options).stdout)


def finish(process, status=0):
    try:
        stdout, stderr = process.communicate(timeout=150)
    finally:
        process.kill()
    assert process.returncode == status, stderr
    assert "Traceback" not in stderr, stderr
    return subprocess.CompletedProcess(process.args, status, stdout, stderr)
