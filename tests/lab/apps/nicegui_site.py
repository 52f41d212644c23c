"""Pages whose text arrives over a WebSocket after a second. Arguments: PORT DATA_AS_JSON."""

import json
import sys

from nicegui import ui


def add_page(path, data):
    @ui.page(path, title=data["title"])
    def page():
        ui.markdown(f"# {data['title']}")
        box = ui.column()

        def fill():
            with box:
                for text in data["paragraphs"]:
                    ui.label(text)
                for link in data["links"]:
                    ui.link(link, link)

        ui.timer(1, fill, once=True)


for path, data in json.loads(sys.argv[2]).items():
    add_page(path, data)
ui.run(host="127.0.0.1", port=int(sys.argv[1]), show=False, reload=False)
