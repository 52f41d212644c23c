"""Files that a page embeds, and rows that it shows only a few at a time."""

import pytest
from pytest_twisted import ensureDeferred

from tests.support import pages
from tests.support.crawling import OK
from tests.support.documents import pdf
from tests.support.web import text

VIEWER = pages.document(
    "PDF.js viewer",
    "<div id=toolbarContainer><button>Previous</button><button>Next</button><span>Zoom Out Zoom In "
    "Presentation Mode Open Print Download Current View Tools Document Properties</span></div>"
    "<div id=viewerContainer><div id=viewer class=pdfViewer></div></div>",
)
RECYCLED = """<h1>Boats</h1><p>All the boats that are in the harbour today, by their numbers.</p>
<div id=pane style="PANE"><div id=list style="height:6000px;position:relative"></div></div><script>
const rows = Array.from({length: 25}, () => list.appendChild(document.createElement("div")));
const draw = () => rows.forEach((row, n) => {
  const number = Math.min(125, Math.floor((pane.scrollTop + Math.max(0, scrollY - 150)) / 40)) + n;
  row.style = `position:absolute;top:${40 * number}px`;
  row.textContent = `Boat ${number} is moored.`;
});
addEventListener("scroll", draw, true);
draw();
</script>"""


@ensureDeferred
async def test_a_pdf_in_a_frame_a_plug_in_or_a_viewer_is_captured(web, place):
    embeds = (
        "<embed src=/a.pdf><iframe src=/b.pdf></iframe>"
        "<object data=/c type=application/pdf></object>"
        "<iframe src='/viewer.html?file=%2Fd.pdf'></iframe>"
    )
    files = {
        f"/{name}": text(pdf(f"Notice {name}"), "application/pdf")
        for name in ("a.pdf", "b.pdf", "c", "d.pdf")
    }
    site = web(
        files | {"/": pages.distinct("home", embeds, ["/viewer.html"]), "/viewer.html": VIEWER}
    )
    out = await place.crawl(site.url(), documents="all", backend_policy="http")
    saved = {line["final_url"] for line in out.lines if line["document_path"]}
    assert saved == set(map(site.url, files))
    assert out.verdict(site.url("/viewer.html")) == "thin_content/boilerplate_only"


@pytest.mark.parametrize(
    "pane", ["", pytest.param("height:400px;overflow:auto", marks=pytest.mark.slow)]
)
@ensureDeferred
async def test_scrolling_keeps_the_rows_that_a_list_recycles(web, place, browser, pane):
    site = web({"/": pages.document("Boats", RECYCLED.replace("PANE", pane))})
    out = await place.crawl(site.url(), access={"actions": [{"scroll": 2}]})
    assert out.verdict(site.url()) == OK
    rows = [line for line in out.markdown(site.url()).split("\n") if line.startswith("Boat ")]
    assert rows == [f"Boat {number} is moored." for number in range(150)]
