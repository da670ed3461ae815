from askless.tables.files.decoding import decode


def test_plain_text_with_a_control_character_gets_no_note_on_its_encoding():
    assert decode(b"id,label\n1,\x1b[32mgood\x1b[0m\n" + b"2,bad\n" * 200, "labels.csv").notes == ()
