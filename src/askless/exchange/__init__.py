"""The files that go out to people and come back filled in."""
