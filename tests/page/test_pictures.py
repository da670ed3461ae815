"""The page shows a row's own picture, zooms into it, and serves nothing else."""

import io
import re

import pandas as pd
import pytest
from painting import SHAPES, UNSEEING, paint, photos
from PIL import Image
from playwright.sync_api import expect

from askless import Study
from askless.page.app import make_app
from askless.page.guards import Door

OPTIONS = {"classes": SHAPES, "id": None, **UNSEEING}
SHAPE_SHOWN = """image => {
  const context = new OffscreenCanvas(1, 1).getContext("2d");
  context.drawImage(image, 0, 0, 1, 1);
  const [red, , blue] = context.getImageData(0, 0, 1, 1).data;
  return red > blue ? "disc" : "square";
}"""


def test_each_question_shows_its_own_picture_and_so_do_the_lists(visit, tmp_path):
    study, tab = visit(photos(tmp_path / "photos"), **OPTIONS)
    for _ in range(6):
        tab.row()
        assert tab["#pictures img"].bounding_box()["height"] > 300
        tab.press(str(SHAPES.index(tab["#pictures img"].evaluate(SHAPE_SHOWN)) + 1))
    expect(tab["#recent .thumbnail img"]).to_have_count(3)
    tab.button("History").click()
    expect(tab["#entries img"]).to_have_count(6)
    expect(tab["#entries img"].first).to_have_js_property("naturalWidth", 64)
    assert all(f"/{label}/" in study.rows([id]).iloc[0, 0] for id, label in study.labels().items())


def test_a_row_cannot_be_answered_before_its_picture_has_arrived(visit, tmp_path):
    study, tab = visit(photos(tmp_path / "photos"), **OPTIONS)
    tab.row()
    waiting = []
    tab.page.route("**/api/picture?*", lambda route: waiting.append(route))
    tab.page.reload(wait_until="domcontentloaded")
    expect(tab["#pictures img"]).to_be_attached()
    tab.page.wait_for_timeout(200)
    tab.page.keyboard.press("1")
    tab.page.unroute_all()
    row = tab.press("2")
    expect(tab["#labelled"]).to_have_text("1")
    assert study.labels().to_dict() == {int(row): "square"}


def test_keys_zoom_and_move_and_the_next_row_is_whole_again(visit, tmp_path):
    _, tab = visit(photos(tmp_path / "photos"), **OPTIONS)
    tab.row()
    image, frame = tab["#pictures img"], tab[".frame"]

    def width():
        return frame.evaluate("frame => frame.firstChild.getBoundingClientRect().width")

    whole = width()
    for key in "+++-":
        tab.page.keyboard.press(key)
    assert width() == pytest.approx(whole * 1.5**2, rel=0.03)
    expect(image).to_have_attribute("src", re.compile("size=full"))
    middle = frame.evaluate("frame => frame.scrollTop")
    tab.page.keyboard.press("ArrowDown")
    assert frame.evaluate("frame => frame.scrollTop") > middle > 0
    tab.page.keyboard.press("Escape")
    assert width() == whole
    tab.button("Zoom in").dblclick()
    expect(tab["#zoom-fit"]).to_have_text("225%")
    tab.press("1")
    tab.row()
    assert width() == whole


def test_a_row_without_a_usable_picture_says_why_and_can_be_skipped(visit, tmp_path):
    paint(tmp_path / "a.png", "disc")
    study, tab = visit(pd.DataFrame({"photo": [tmp_path / "a.png", tmp_path / "<b>.png"]}), **OPTIONS)
    for _ in range(2):
        if tab.row() == "1":
            expect(tab["#pictures"]).to_contain_text("<b>.png is missing")
        tab.press("s")
    expect(tab["#no-row-title"]).to_have_text("Every row is answered")
    assert len(study.skipped()) == 2


def test_only_the_pixels_of_the_studys_own_pictures_are_served(tmp_path):
    own = [paint(tmp_path / f"{number}.tiff", "disc", number) for number in range(4)]
    stranger = paint(tmp_path / "stranger.png", "square")
    (tmp_path / "private.txt").write_text("secret")
    (tmp_path / "private.jpg").write_text("secret")
    table = pd.DataFrame({"photo": map(str, [*own, tmp_path / "private.txt", tmp_path / "private.jpg"])})
    client = make_app(Study.create(None, table, **OPTIONS), Door("key")).test_client()

    def get(id, **query):
        return client.get("/api/picture", query_string={"id": id, "size": "large", "token": "key"} | query)

    assert Image.open(io.BytesIO(get(0).data), formats=["JPEG"]).size == (64, 48)
    assert get(0, token="other").status_code == 403
    own[1].write_bytes(stranger.read_bytes())
    for refused in (get(1), get(4), get(5), get(0, column=1), get(0, size="x"), get(f'"{stranger.as_posix()}"')):
        assert refused.status_code in (400, 404)
        assert b"secret" not in refused.data
