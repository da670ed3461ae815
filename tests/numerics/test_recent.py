from askless.numerics.recent import Recent


def test_work_is_done_again_only_for_a_key_that_has_not_been_used_of_late():
    recent, done = Recent(2), []
    for key in "abacab":
        assert recent.get(key, lambda key=key: done.append(key) or key.upper()) == key.upper()
    assert done == list("abcb")
