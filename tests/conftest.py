import os

# Many tests have a text column in passing. Those of the default sentence model take this variable away again.
os.environ["ASKLESS_TEXT_MODEL"] = "none"
