"""Finding Chromium."""

from occam_crawler.fetch.browser.locate import find_browser


def test_the_setting_comes_first_then_the_system_then_playwrights_newest(tmp_path, monkeypatch):
    def install(name):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch(0o755)
        return str(tmp_path / name)

    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    assert find_browser(None) is None

    install("chromium-999/chrome-linux64/chrome")
    newest = install("chromium-1200/chrome-linux64/chrome")
    shell = install("chromium_headless_shell-1200/linux64/chrome-headless-shell")
    assert (find_browser(None), find_browser(None, light=True)) == (newest, shell)

    system, own = install("bin/chromium"), install("own/browser")
    assert (find_browser(None), find_browser(tmp_path / "own/browser")) == (system, own)
    assert find_browser(tmp_path / "absent") is None
