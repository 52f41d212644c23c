"""What lies below a URL."""

import pytest

from occam_crawler.urls.folders import Folders


@pytest.mark.parametrize(
    ("start", "inside", "outside"),
    [
        ("/docs/", ["/docs", "/docs/a/b.html"], ["/", "/docs2/a", "/docs/..%2fadmin"]),
        ("/docs/index.html", ["/docs/a"], ["/a"]),
        ("/a;v=1/", ["/a;v=1/", "/a;v=1/b"], ["/b"]),
        ("/a//b/", ["/a//b/c"], ["/a/c"]),
        ("/a*/", ["/a*/b"], ["/ab/c"]),
        ("/caf%C3%A9/", ["/caf%C3%A9/menu"], ["/cafe/menu"]),
        ("/", ["/", "/a;v=1/b"], []),
    ],
)
def test_a_folder_holds_the_paths_below_it_whatever_its_name_has(start, inside, outside):
    folders = Folders()
    folders.add(f"http://a.test{start}")
    assert [path for path in inside + outside if folders.hold(f"http://a.test{path}")] == inside
    assert not folders.hold(f"http://b.test{start}")
