"""How good the decisions and the labels are."""
