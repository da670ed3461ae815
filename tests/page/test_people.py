"""Several people on the page: the owner's screens, and a labeller's."""

from browsing import Tab, loans, serving, small_study, truth, window
from firefox import firefox
from playwright.sync_api import expect
from proxy import caddy

MARKUP = "<img src=x onerror=alert(1)>"
LABELLERS_CONTROLS = ["History", "Keys", "Skip", "Undo", "Note", "Find rows"]


def invite(tab, name):
    tab.button("People").click()
    expect(tab["#people [name=address]"]).not_to_be_empty()
    expect(tab["#agreement"]).not_to_be_empty()
    tab["#people [name=name]"].fill(name)
    tab.button("Invite").click()
    expect(tab["#link-text"]).to_contain_text(name)
    return tab["#people [name=link]"].input_value()


def test_an_invited_person_labels_under_their_name_and_has_none_of_the_owners_controls(visit, browser):
    study, owner = visit(labels=6)
    link = invite(owner, MARKUP)
    with window(browser) as context:
        refused = []
        context.on("response", lambda response: response.status >= 400 and refused.append(response.url))
        ann = Tab(context, link)
        first, second = ann.answer_truly(), ann.answer_truly()
        ann.press("u")
        expect(ann["#row-name"]).to_have_text(f"Row {second}")
        for key in "ga":
            ann.press(key)
        ann.write_note("unsure")
        ann.page.keyboard.press("Enter")
        ann.saved()
        expect(ann["#labelled"]).to_have_text("1")
        expect(ann["#panel"]).to_contain_text(f"Your labels, as {MARKUP}")
        controls = ann[":is(nav, #answers .tools, aside) button:visible"]
        assert [text.splitlines()[0] for text in controls.all_inner_texts()] == LABELLERS_CONTROLS
        ann.button("History").click()
        expect(ann["#entries li"]).to_have_count(1)
        assert refused == []
        assert study.labels(by=MARKUP).to_dict() == {int(first): truth(first)}
        assert (study.notes(by=MARKUP).tolist(), study.notes().tolist()) == (["unsure"], [])

        expect(owner["#people-lines tr"].filter(has_text=MARKUP).locator("td").first).to_have_text("1")
        owner.button(f"Revoke the link of {MARKUP}").click()
        expect(ann["#notices"]).to_contain_text("Your link no longer works")


def test_the_owner_can_try_a_link_in_their_own_browser_and_each_tab_stays_whose_it_is(visit):
    study, owner = visit()
    ann = Tab(owner.page.context, invite(owner, "ann"))
    anns_row = ann.answer_truly()
    ann.saved()
    owner.page.keyboard.press("Escape")
    owners_row = owner.answer_truly()
    owner.saved()
    assert study.votes()["by"].to_dict() == {int(anns_row): "ann", int(owners_row): ""}


def test_the_owner_sees_agreement_and_settles_disputes_side_by_side(visit):
    study, owner = visit(loans(10), classes=["good", "bad", "odd"])
    study.tell({row: truth(row) for row in study.ids}, by="ann")
    study.tell({row: truth(row + (row < 102)) for row in study.ids}, by="bob")
    for row in (100, 101):
        study.note(row, MARKUP, by="bob")
    owner.button("People").click()
    expect(owner["#agreement"]).to_contain_text(f"alpha is {study.agreement().alpha:.2f}")
    expect(owner["#people-lines tr"].first).to_contain_text("ann1080%")
    expect(owner["#confusions"]).to_have_text("good and bad are confused on 2 rows")
    owner["#overlap"].fill("25")
    owner.page.keyboard.press("Enter")
    expect(owner["#set-overlap"]).to_have_text("Saved")
    assert study.overlap == 0.25

    owner.button("Settle 2 disputes").click()
    expect(owner["#disputed-name"]).to_have_text("Row 100")
    expect(owner["#sides > li"]).to_contain_text(["ann", MARKUP])
    owner.double_click(owner.button("Settle as bad"))
    expect(owner["#disputed-name"]).to_have_text("Row 101")
    assert study.votes().query("final")["label"].to_dict() == {100: "bad"}
    owner["#unsettle"].click()
    expect(owner["#dispute-status"]).to_contain_text("1 of 2 disputes")
    owner.button("Leave it for later").click()
    expect(owner["#disputed-name"]).to_have_text("Row 101")
    owner["#disputes select"].select_option(label="odd")
    owner.button("Settle as this").click()
    expect(owner["#disputed-name"]).to_have_text("Row 100")
    owner.button("Settle as good").click()
    expect(owner["#dispute-status"]).to_have_text("No dispute is left.")
    assert study.labels()[[100, 101]].tolist() == ["good", "odd"]


def test_an_answer_that_a_proxy_could_not_pass_on_is_sent_again(browser, tmp_path):
    with small_study(None) as study, window(browser, ignore_https_errors=True) as context:
        first_run = serving(study)
        address = first_run.__enter__()
        with caddy(tmp_path / "caddy", address) as (public, _):
            ann = Tab(context, study.invite("ann", address=public))
            ann.row()
            release = ann.hold("answer")
            row = ann.answer_truly()
            first_run.__exit__(None, None, None)
            release()
            expect(ann["#notices"]).to_contain_text("The connection to the study is lost")
            with serving(study, port=int(address.split(":")[2].partition("/")[0])):
                ann.saved()
        assert study.labels(by="ann").index.tolist() == [int(row)]


def test_the_main_flow_works_in_firefox_over_https(tmp_path):
    with (
        small_study(None, loans(8)) as study,
        serving(study) as address,
        caddy(tmp_path / "caddy", address) as (public, _),
        firefox(tmp_path / "profile") as page,
    ):
        study.invite("bob", address=public)
        study.tell(dict.fromkeys(study.ids, "good"), by="bob")
        page.open(address)
        page.click("#open-people")
        page.text("#people-lines", "bob")
        page.click("#overlap")
        page.type("\ue003100\ue007")  # Backspace, and Enter
        page.text("#set-overlap", "Saved")
        page.click("#people [name=name]")
        page.type("ann\ue007")
        page.text("#link-text", "ann")

        page.open(page.value("#people [name=link]"))
        page.text('#row[aria-busy="false"]')
        page.type("1")
        page.text("#labelled", "1")
        page.text('#row[aria-busy="false"]')
        page.type("u")
        page.text('#row[aria-busy="false"] #row-badge', "Took back")
        row = int(page.text("#row-name").removeprefix("Row "))
        page.click("#choices button", "bad")
        page.text("#recent", "badSaved")
        page.click("#open-history")
        page.text("#entries", f"Row {row}")
        assert study.labels(by="ann").to_dict() == {row: "bad"}

        page.open(address)
        page.click("#open-people")
        page.click("#open-disputes")
        page.click("#sides button", "bad")
        page.text("#dispute-status", "No dispute is left")
        assert study.votes().query("final")["label"].to_dict() == {row: "bad"}
