"""Who may do what, over real HTTP. The routes come from the application's own map, so a new one is tested too."""

import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode, urlsplit

import pandas as pd
import pytest
from browsing import loans, serving, small_study, truth
from calling import Caller, call
from painting import SHAPES, UNSEEING, photos
from proxy import caddy

from askless import Study
from askless.goals import Find
from askless.page.app import guarded_app, make_app
from askless.page.guards import PUBLIC, Door
from askless.page.start import StartScreen
from askless.page.visitors import is_for_labellers

# Whoever adds to this list must add the route to `all_that_is_seen` too.
FOR_LABELLERS = {"", "summary", "questions", "spares", "search", "row", "picture", "history", "answer", "note", "undo"}


def origin(address):
    return address.partition("/?")[0]


def routes(study):
    return routes_of(make_app(study, Door("unused")))


def routes_of(app):
    """Each route's path, a body if it takes one, and whether it is for labellers."""
    for rule in app.url_map.iter_rules():
        if rule.endpoint not in PUBLIC:
            path = rule.build(dict.fromkeys(rule.arguments, "csv"), append_unknown=False)[1]
            body = {"tab": "t", "id": "120", "label": 0, "name": "eve"} if "POST" in rule.methods else None
            yield path, body, is_for_labellers(app.view_functions[rule.endpoint])


@pytest.fixture
def shared(tmp_path):
    with small_study(tmp_path / "loans.study") as study, serving(study) as address:
        yield study, address, lambda name: Caller(study.invite(name, address=origin(address)))


def test_no_route_answers_without_a_live_link_to_this_study(shared):
    study, address, invite = shared
    replaced = invite("ann")
    invite("ANN")
    revoked = invite("bob")
    assert revoked.get("summary")["rows"] == 40
    with Study.open(study.path) as elsewhere:
        elsewhere.revoke("Bob")
    with small_study(None) as other:
        foreign = other.invite("ann")
    digest = study._store.invitations()[0].digest
    links = [urlsplit(link).query for link in (replaced.link, revoked.link, foreign)]
    for query in ["", "token=", f"token={digest}", *links]:
        for path, body, _ in routes(study):
            assert call(address, path, body, query=query).status == 403, (path, query)
    assert study.revision == 1


def test_a_labeller_is_refused_every_route_but_those_for_labelling(shared):
    study, _, invite = shared
    ann = invite("ann")
    assert {path.rpartition("/")[2] for path, _, is_open in routes(study) if is_open} == FOR_LABELLERS
    for path, body, is_open in routes(study):
        assert (call(ann.link, path, body).status != 403) == is_open, path
    assert (study.revision, study.invitations().index.tolist()) == (1, ["ann"])


def test_the_start_screen_is_the_owners_alone_and_each_link_leads_to_its_own_study(tmp_path):
    for name, rows in {"small": 10, "large": 30}.items():
        small_study(tmp_path / f"{name}.study", loans(rows)).close()
    app = guarded_app(Door("unused"))
    app.register_blueprint(StartScreen(tmp_path).routes(serve=None))
    with StartScreen(tmp_path) as screen, serving(screen.routes) as address:
        paths = [Caller(address).post("open", name=name)["address"] for name in ("small.study", "large.study")]
        owners = [Caller(origin(address) + path) for path in paths]
        links = [owner.post("invite", name="ann", address=origin(address))["link"] for owner in owners]
        assert [Caller(link).get("summary")["rows"] for link in links] == [10, 30]
        owners[0].post("revoke", name="ann")
        revoked, live = links
        for path, body, _ in routes_of(app):
            assert call(address, path, body, query="").status == call(revoked, path, body).status == 403, path
            assert path == "/" or call(live, path, body).status in (403, 404), path


def all_that_is_seen(others_say):
    """Ann's replies, in a study where others have answered every row with `others_say`."""
    with small_study(None, loans(8), overlap=1.0) as study, serving(study) as address:
        study.tell({row: others_say(row) for row in study.ids}, by="bob")
        for row in study.ids:
            study.note(row, f"bob says {others_say(row)}", by="bob")
            study.note(row, f"the owner says {others_say(row)}")
        ann = Caller(study.invite("ann", address=origin(address)))
        replies = [ann.post("questions"), ann.post("spares")]
        first, second, third, _ = (row["id"] for row in replies[0]["rows"])
        study.tell({int(replies[0]["rows"][0]["name"]): others_say(0)}, final=True)
        replies += [
            ann.get("row", id=first),
            ann.post("answer", id=first, label=0),
            ann.post("answer", id=first, label=1, status=409),
            ann.post("answer", id=second, label=None),
            ann.post("note", id=second, text="mine", seen=""),
            ann.post("answer", id=third, label=1),
        ]
        replies.append(ann.post("undo", step=replies[-1]["recent"]["steps"][0]["number"]))
        replies += [
            ann.get("summary"),
            ann.get("search", words="th"),
            ann.post("questions", watched=[first, second, third]),
        ]
        for view in ("all", "doubtful", "skipped", "noted"):
            for search in ("", "good", "says"):
                entries = ann.get("history", view=view, search=search)["entries"]
                replies.append([entry | {"time": None} for entry in entries])
        text = json.dumps(replies)
        assert "bob" not in text + call(ann.link, "/").text
        return json.loads(re.sub("[0-9a-f]{32}", "", text))  # Seals differ between studies.


def test_what_a_labeller_sees_does_not_depend_on_what_others_answered():
    seen = all_that_is_seen(lambda row: "good")
    assert seen == all_that_is_seen(lambda row: "bad") == all_that_is_seen(truth)
    (summary,) = (reply for reply in seen if "classes" in reply)
    assert (summary["labelled"], summary["skipped"]) == (1, 1)


def test_a_labeller_can_name_only_the_rows_that_were_given_to_them(tmp_path):
    with Study.create(None, photos(tmp_path / "photos"), classes=SHAPES, **UNSEEING) as study:
        with serving(study) as address:
            ann, bob = (Caller(study.invite(name, address=origin(address))) for name in ("ann", "bob"))
            own, others = (person.post("questions")["rows"][0] for person in (ann, bob))
            bare = others["id"][32:]
            for key in (others["id"], bare, own["id"][:32] + bare, "é"):
                ann.get("row", id=key, status=404)
                ann.get("picture", id=key, size="large", status=404)
                ann.post("answer", id=key, label=0, status=404)
                ann.post("note", id=key, text="x", status=404)
                ann.post("questions", watched=[key], status=404)
            picture = call(ann.link, f"/api/picture?{urlencode({'id': own['id'], 'size': 'large'})}")
            assert picture.getheader("Content-Type") == "image/jpeg"
        with serving(study) as address:  # An answer that a restart held up is still taken.
            Caller(f"{origin(address)}/?{urlsplit(ann.link).query}").post("answer", id=own["id"], label=0)
        assert study.votes()["by"].tolist() == ["ann"]


def test_a_labeller_cannot_undo_anothers_step_from_a_tab_of_the_same_name(shared):
    study, address, invite = shared
    Caller(address).post("answer", id="100", label=0)
    invite("ann").post("undo", step=study.revision, status=409)
    assert len(study.labels()) == 1


def test_a_labeller_answers_an_audit_and_can_neither_leave_nor_end_it(shared):
    study, _, invite = shared
    study.tell({row: truth(row) for row in range(100, 106)})
    ann = invite("ann")
    earlier = ann.post("questions")["rows"]
    drawn = study.audit(2, lease=0).index
    other = next(row for row in earlier if int(row["name"]) not in drawn)
    assert ann.post("answer", id=other["id"], label=0, end_audit=True, status=409)["about"] == "paused"
    for row in ann.post("questions", leave=2)["rows"]:
        ann.post("answer", id=row["id"], label=0)
    assert (study.quality().answered, study.quality().stale) == (2, False)
    assert ann.post("questions")["why_none"]["title"] == "There is nothing for you to label now"


def test_a_labeller_gets_no_questions_once_the_goal_is_reached():
    with small_study(None, loans(60), goal=Find("bad", recall=0.5, confidence=0.6)) as study:
        study.run(lambda rows: [truth(row) for row in rows.index], budget=55, batch=5)
        assert study.outcome().reached
        with serving(study) as address:
            reply = Caller(study.invite("ann", address=origin(address))).post("questions")
        assert (reply["rows"], reply["why_none"]["offers"]) == ([], [])


def test_a_failure_tells_a_labeller_nothing_of_the_study(shared, caplog):
    study, _, invite = shared
    ann = invite("ann")
    row = ann.post("questions")["rows"][0]
    study.path.rename(study.path.with_name("moved.study"))
    assert "loans" not in ann.post("answer", id=row["id"], label=0, status=400)
    assert "loans.study" in caplog.text


def test_twenty_people_at_once_lose_nothing(shared):
    study, _, invite = shared
    study.add(loans(400)[40:])
    study.set(overlap=0.2)
    people = {f"person {number}": invite(f"person {number}") for number in range(20)}
    start = threading.Barrier(len(people))

    def label(name):
        start.wait()
        for row in people[name].post("questions")["rows"]:
            class_id = (int(row["name"]) + len(name)) % 2
            people[name].post("answer", id=row["id"], label=class_id)
            yield int(row["name"]), name, study.classes[class_id]

    with ThreadPoolExecutor(len(people)) as threads:
        given = [vote for votes in threads.map(lambda name: list(label(name)), people) for vote in votes]
    with Study.open(study.path) as reopened:
        assert sorted(reopened.votes()[["by", "label"]].itertuples(name=None)) == sorted(given)
    assert len(given) == 80
    assert pd.Series([row for row, _, _ in given]).value_counts().max() == 2


def test_behind_a_proxy_only_the_link_counts_and_only_over_https(shared, tmp_path):
    study, address, _ = shared
    with caddy(tmp_path / "caddy", address) as (public, connect):
        owner = Caller(f"{public}/?{urlsplit(address).query}", connect)
        assert "not shared at this address" in owner.get("summary", status=400)
        ann = Caller(study.invite("ann", address=public), connect)
        ann.post("answer", id=ann.post("questions")["rows"][0]["id"], label=1)
        assert owner.get("people")["people"][0]["votes"] == 1
        ann.get("people", status=403)
        Caller(public, connect).get("people", status=403)
        over_http = call(address, "/", query=urlsplit(ann.link).query, headers={"Host": urlsplit(public).netloc})
        assert (over_http.status, "HTTPS only" in over_http.text) == (400, True)
        study.revoke("ann")
        ann.get("summary", status=403)
