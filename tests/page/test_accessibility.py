"""axe-core finds nothing on any screen, whether it is wide and light or narrow and dark."""

from axe_playwright_python.base import AXE_SCRIPT
from browsing import Tab, loans, serving, small_study, truth
from painting import SHAPES, UNSEEING, photos
from playwright.sync_api import expect

from askless import Study
from askless.goals import Accuracy
from askless.page.start import StartScreen

LOOKS = {"light": {"width": 1280, "height": 800}, "dark": {"width": 390, "height": 800}}
FINDINGS = """async () => {
  const screen = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document;
  const { violations } = await axe.run(screen, { resultTypes: ["violations"], preload: false });
  return violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.target} ${node.failureSummary}`));
}"""
# The buttons that lead to each dialog.
DIALOGS = {
    **{name: [f"#open-{name}"] for name in ("history", "search", "goal", "costs", "class", "classes", "audit")},
    **{name: [f"#open-{name}"] for name in ("downloads", "help", "people", "table")},
    **{name: ["#open-table", f"#open-{name}"] for name in ("edit-instructions", "columns", "add-rows", "hints")},
    "decide": ["#open-table", "#open-decide"],
    "edit-class": ["#open-classes", "#class-entries li:first-child button"],
    "disputes": ["#open-people", "#open-disputes"],
}


def findings(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    found = []
    for scheme, size in reversed(LOOKS.items()):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size(size)
        found += page.evaluate(FINDINGS)
        if page.evaluate("document.documentElement.scrollWidth") > size["width"]:
            found.append("The page scrolls sideways.")
    return found


def check(screens):
    assert {name: found for name, tab in screens if (found := findings(tab.page))} == {}


def team_study(path):
    table = loans().assign(remark=[f"Customer {row} rang to ask about the next payment" for row in range(40)])
    options = {"descriptions": {"bad": "Not repaid"}, "instructions": "Go by the income.", "text_model": "none"}
    study = small_study(path, table, overlap=0.2, **options)
    study.tell({row: truth(row) for row in range(100, 112)}, by="Ann Lee")
    study.tell({row: truth(row + (row < 102)) for row in range(100, 112)}, by="bob")
    study.note(100, "The income looks mistyped.", by="bob")
    study.invite("bob")
    return study


def owners_screens(context, folder):
    with team_study(folder / "loans.study") as study, serving(study) as address:
        tab = Tab(context, address)
        tab.answer_truly()
        tab.saved()
        tab.press("g")
        expect(tab["#guess"]).not_to_be_empty()
        yield "page", tab
        assert {dialog.get_attribute("id") for dialog in tab["dialog"].all()} == {*DIALOGS, "consent"}
        for name, buttons in DIALOGS.items():
            for button in buttons:
                tab[button].click()
            if name == "search":
                tab.page.keyboard.type("rang")
                expect(tab["#found li"].first).to_be_visible()
            if name == "people":
                expect(tab["#people-lines"]).to_contain_text("bob")
                tab.page.keyboard.type("cy\n")
                expect(tab["#people-lines"]).to_contain_text("cy")
            expect(tab[f"#{name}"]).to_be_visible()
            expect(tab["dialog[aria-busy=true]"]).to_have_count(0)
            yield name, tab
            tab.page.evaluate("document.querySelectorAll('dialog').forEach((dialog) => dialog.close())")
        study.audit(3, lease=0)
        tab["#leave"].click()
        yield "consent", tab
        tab["#consent-declined"].click()
        study.set(goal=Accuracy(0.9), add_classes=[f"kind {number}" for number in range(10)])
        expect(tab["#standing"]).to_be_visible()
        yield "goal and many classes", tab


def labellers_screens(context, folder):
    with team_study(folder / "team.study") as study, serving(study) as address:
        tab = Tab(context, study.invite("Ann Lee", address=address.partition("/?")[0]))
        tab.row()
        yield "labeller", tab
        study.revoke("Ann Lee")
        expect(tab["#notices"]).not_to_be_empty()
        yield "revoked", tab
    with Study.create(None, photos(folder / "photos"), classes=SHAPES, **UNSEEING) as study, serving(study) as address:
        link = study.invite("ann", address=address.partition("/?")[0])
        tab = Tab(context, link)
        tab.row()
        yield "picture", tab
    with small_study(None, loans(2), labels=2) as study, serving(study) as address:
        tab = Tab(context, study.invite("ann", address=address.partition("/?")[0]))
        expect(tab["#no-row-title"]).to_contain_text("nothing for you")
        yield "no row", tab


def start_screens(context, folder):
    small_study(folder / "earlier.study").close()
    loans().to_csv(folder / "loans.csv", index=False)
    with StartScreen(folder) as screen, serving(screen.routes) as address:
        tab = Tab(context, address)
        expect(tab["#studies button"]).to_be_visible()
        yield "start", tab
        tab["[name=path]"].fill("loans.csv")
        tab.page.keyboard.press("Enter")
        tab["summary"].click()
        tab.button("Begin").click()
        expect(tab["#creating .fault"]).not_to_be_empty()
        yield "new study", tab


def test_the_owners_screens(context, tmp_path):
    check(owners_screens(context, tmp_path))


def test_a_labellers_screens(context, tmp_path):
    check(labellers_screens(context, tmp_path))


def test_the_start_screens(context, tmp_path):
    check(start_screens(context, tmp_path))


def test_the_check_finds_a_fault(visit):
    _, tab = visit()
    tab.button("Keys").click()
    tab["#help form"].evaluate("form => form.append(document.createElement('input'))")
    assert {finding.partition(":")[0] for finding in findings(tab.page)} == {"label"}
