from browsing import loans, small_study, truth
from painting import SHAPES, UNSEEING, photos
from playwright.sync_api import expect

from askless.goals import Accuracy
from askless.page.app import make_app
from askless.page.guards import Door


def test_the_reasons_come_and_go_with_the_guess(visit):
    _, tab = visit(loans().rename(columns={"income": "<b>income</b>"}), labels=10)
    row = tab.row()
    expect(tab["#why"]).to_be_hidden()
    tab.press("g")
    expect(tab["#why li"].first).to_contain_text("<b>income</b> = ")
    expect(tab["#why h3"].first).to_contain_text(truth(row))
    expect(tab["#why ul"].last.locator("li").first).to_contain_text(truth(row))
    tab.answer_truly()
    expect(tab["#why"]).to_be_empty()


def test_a_late_reply_is_not_shown_under_the_next_row(visit):
    _, tab = visit(labels=10)
    tab.row()
    release = tab.hold("why")
    with tab.page.expect_request("**/api/why?*"):
        tab.press("g")
    tab.answer_truly()
    with tab.page.expect_response("**/api/why?*"):
        release()
    tab.saved()
    expect(tab["#why"]).to_be_hidden()


def test_similar_pictures_are_shown(visit, tmp_path):
    study, tab = visit(photos(tmp_path / "photos"), classes=SHAPES, id=None, **UNSEEING)
    for shape in SHAPES:
        paths = study.rows(study.ids).iloc[:, 0]
        study.tell(
            dict.fromkeys(paths.index[paths.str.contains(f"/{shape}/")].difference(study.open_rows())[:2], shape)
        )
    tab.page.reload()
    tab.row()
    tab.press("g")
    expect(tab["#why img"].first).to_have_js_property("naturalWidth", 64)


def test_they_are_hidden_in_an_audit_and_on_a_check_and_from_labellers():
    with small_study(None, loans(200), labels=10) as study:
        client = make_app(study, Door("owner", study)).test_client()

        def why(row, token="owner"):
            return client.get("/api/why", query_string={"id": row, "token": token})

        assert why(150).status_code == 200
        assert why(150, study.invite("ann").partition("token=")[2]).status_code == 403
        assert "during an audit" in why(study.audit(5).index[0]).text
        study.withdraw_audit()
        study.set(goal=Accuracy(0.9))
        while study.check_rows().empty:
            asked = study.ask(10).index
            study.tell({row: truth(row) for row in asked.difference(study.check_rows())})
        assert "It is a check" in why(study.check_rows()[0]).text
