"""The demo's table: made-up messages to an online shop, which anyone can sort at a glance."""

from __future__ import annotations

import numpy as np
import pandas as pd

INSTRUCTIONS = (
    "These are made-up messages to an online shop. Read each one, and choose what it is about. "
    "After about 50, askless can sort all the others."
)
DESCRIPTIONS = {
    "delivery": "The parcel is late, lost or at the wrong place",
    "payment": "A charge, a bill or a discount is wrong",
    "praise": "The customer is pleased",
    "danger": "The product could hurt someone",
}
_SHARES = {"delivery": 0.37, "payment": 0.28, "praise": 0.2, "danger": 0.15}  # A rare class would take long.
# In each class the first sentence is the commonest, by Zipf's law. As in real texts, random labels mostly repeat it.
_SENTENCES = {
    "delivery": [
        "My {} has still not arrived.",
        "Where is the parcel with my {}?",
        "The courier left my {} at the wrong house.",
        "Tracking for the {} has not moved in a week.",
        "The {} is three days late.",
        "When will you ship the {}?",
        "I waited in all day and nobody came with the {}.",
        "Your driver could not find our street, so no {} yet.",
        "The post office seems to have lost my {}.",
        "My {} is stuck at customs.",
    ],
    "payment": [
        "I was charged twice for the {}.",
        "The invoice for the {} shows the wrong amount.",
        "My card was declined when I paid for the {}.",
        "The discount code was not applied to my {}.",
        "I need a receipt for the {}.",
        "You billed me more than the price of the {}.",
        "There is an extra fee on my bank statement for the {}.",
        "The tax on the {} looks too high.",
        "My voucher was rejected at the checkout for the {}.",
    ],
    "praise": [
        "I love my new {}!",
        "The {} works perfectly.",
        "Five stars for this {}.",
        "What a great {}, well done.",
        "We are delighted with the {}.",
        "This is the best {} I have ever owned.",
        "I recommend your {} to all my friends.",
        "The {} is even nicer than in the photos.",
    ],
    "danger": [
        "Smoke came out of the {}.",
        "The {} threw sparks when I plugged it in.",
        "The {} gave me an electric shock.",
        "The {} caught fire last night.",
    ],
}
_PRODUCTS = ["kettle", "lamp", "toaster", "radio", "fan", "heater", "blender", "iron", "hair dryer", "coffee maker"]
_OPENINGS = ["", "Hello.", "Hi there.", "Good morning.", "Dear team.", "Good evening.", "Hello again."]
_ENDINGS = ["", "Thanks.", "Regards, Sam", "Best wishes, Ana", "Please reply.", "Yours, Kim", "Lee", "Thank you, Noor"]


def shop_messages(rows: int = 1000, seed: int = 0) -> tuple[pd.DataFrame, pd.Series]:
    """A table with the column `message`, and each row's class."""
    rng = np.random.default_rng(seed)
    topics = rng.choice(list(_SHARES), rows, p=list(_SHARES.values())).tolist()
    messages = [_message(_SENTENCES[topic], rng) for topic in topics]
    return pd.DataFrame({"message": messages}), pd.Series(topics)


def _message(sentences: list[str], rng: np.random.Generator) -> str:
    weights = 1 / np.arange(1, len(sentences) + 1)
    sentence = rng.choice(sentences, p=weights / weights.sum()).format(rng.choice(_PRODUCTS))
    return f"{rng.choice(_OPENINGS)} {sentence} {rng.choice(_ENDINGS)}".strip()
