"""The classical models, each exact and with a plain reference among the tests."""
