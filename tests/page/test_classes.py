"""Changing the classes on the page, and answering while they change elsewhere."""

import pytest
from playwright.sync_api import expect

THREE = ["good", "poor", "bad"]


def edit(tab, name):
    tab["#class-entries button"].filter(has_text=name).click()
    expect(tab["#edit-class-title"]).to_contain_text(name)


def test_a_class_is_renamed_described_merged_and_removed_and_each_is_undone(visit):
    study, tab = visit(classes=[*THREE, "spare"], labels=4)
    row = int(tab.press("2"))
    tab.button("Classes").click()
    edit(tab, "good")
    tab["#edit-class [name=name]"].fill("sound")
    tab["#edit-class [name=description]"].fill("Pays <b>on time</b>")
    tab.button("Save").click()
    expect(tab[".choice"].first).to_have_text("1soundPays <b>on time</b>")
    assert study.descriptions["sound"] == "Pays <b>on time</b>"

    edit(tab, "poor")
    expect(tab.button("Remove")).to_be_disabled()
    tab.page.get_by_label("The class to merge it into").select_option(label="bad")
    tab.button("Merge into it").click()
    expect(tab["#counts li"]).to_have_text(["sound2", "bad3", "spare0"])
    edit(tab, "spare")
    tab.button("Remove").click()
    expect(tab["#class-entries li"]).to_have_count(2)
    assert (study.classes, study.labels()[row]) == (["sound", "bad"], "bad")

    tab.button("Undo this").click()
    expect(tab["#class-entries li"]).to_have_count(3)
    tab.page.keyboard.press("Escape")
    expect(tab["#recent li"].first).to_contain_text("poor")
    tab.press("u")
    expect(tab["#counts li"]).to_have_text(["sound2", "poor1", "bad2", "spare0"])
    tab.press("u")
    expect(tab[".choice"].first).to_have_text("1good")
    assert (study.classes, study.labels()[row]) == ([*THREE, "spare"], "poor")
    assert not any(study.descriptions.values())


def test_classes_are_read_from_a_file_in_one_step(visit, tmp_path):
    study, tab = visit()
    tab.row()
    tab.button("Classes").click()
    file = tmp_path / "classes.csv"
    for text, said in [("", ".fault"), ('Bad,"Late, or never"\nZürich,Refer it\nother\n', "#class-remarks")]:
        file.write_text(text, encoding="utf-8")
        with tab.page.expect_file_chooser() as chooser:
            tab.button("Read a file…").click()
        chooser.value.set_files(file)
        expect(tab["#classes"].locator(said)).to_contain_text("classes.csv")
    assert study.classes == ["good", "bad", "Zürich", "other"]
    assert (study.descriptions["bad"], study.descriptions["Zürich"]) == ("Late, or never", "Refer it")
    tab.button("Undo this").click()
    expect(tab[".choice"]).to_have_text(["1good", "2bad"])


@pytest.mark.parametrize(
    ("change", "stored"),
    [
        ({"remove_classes": ["good"]}, "poor"),
        ({"rename_classes": {"poor": "weak"}, "add_classes": ["other"]}, "weak"),
        ({"merge_classes": {"poor": "good"}}, None),
        ({"remove_classes": ["poor"]}, None),
    ],
)
def test_an_answer_in_flight_never_lands_on_another_class(visit, change, stored):
    study, tab = visit(classes=THREE)
    tab.row()
    release = tab.hold("answer")
    row = int(tab.press("2"))
    study.set(**change)
    release()
    if stored is None:
        expect(tab["#notices"]).to_contain_text(f"Not saved: “poor” for row {row}. That class was merged or removed")
        assert study.labels().empty
        expect(tab[".choice"]).to_have_count(2)
        tab.button("Answer again").click()
        expect(tab["#row-name"]).to_have_text(f"Row {row}")
        tab.press("3")
    tab.saved()
    assert study.labels().to_dict() == {row: stored or "bad"}


def test_an_answer_in_the_outbox_does_not_land_on_a_new_class_of_the_same_name(visit):
    study, tab = visit(classes=THREE)
    tab.row()
    tab.page.on("dialog", lambda warning: warning.accept())
    tab.page.evaluate("void (fetch = () => new Promise(() => {}))")  # Nothing more gets out before the reload.
    tab.press("3")
    study.remove_class("bad")
    study.add_class("bad")
    tab.page.reload()
    expect(tab["#saving"]).to_have_text("1 not saved")
    assert study.labels().empty


def test_77_classes_are_found_explained_and_given_costs(visit):
    descriptions = {f"card_topic_{number:02}": f"About matter {number}" for number in range(76)}
    descriptions["lost_or_stolen"] = "The wallet is gone"
    view = {"viewport": {"width": 1366, "height": 640}}
    study, tab = visit(classes=list(descriptions), descriptions=descriptions, view=view)
    tab.row()
    expect(tab["#choices + .more"]).to_contain_text("more classes")
    assert tab["#cells"].bounding_box()["height"] > 100
    for wanted in ("wallet", "lost or"):
        tab.row()
        tab.page.keyboard.type(wanted)
        expect(tab["#meaning"]).to_have_text("lost_or_stolen The wallet is gone")
        tab.press("Enter")
    tab.saved()
    assert study.labels().tolist() == ["lost_or_stolen"] * 2

    tab.button("Classes").click()
    tab.page.get_by_label("Find a class to change").fill("topic 41")
    expect(tab["#class-entries li"]).to_have_text(["card_topic_41 0 labels About matter 41"])
    tab["#classes [data-close]"].click()
    tab.button("Costs").click()
    tab.page.get_by_label("anything else for a row that is truly “lost_or_stolen”").fill("20")
    tab.button("Save the costs").click()
    expect(tab["#costs"]).to_be_hidden()
    assert study.costs.matrix(study.classes)[:, -1].tolist() == [20] * 76 + [0]
