"""Small generated pictures for the tests: reddish discs and bluish squares."""

import numpy as np
from PIL import Image, ImageDraw
from sklearn.preprocessing import FunctionTransformer

SHAPES = ("disc", "square")


def paint(path, shape, seed=0, size=(64, 48)):
    rng = np.random.default_rng(seed)
    image = Image.new("RGB", size, "white")
    left, top = rng.integers(0, 10, 2).tolist()
    box = left, top, left + size[1] * 3 // 4, top + size[1] * 3 // 4
    tint = int(rng.integers(60))
    if shape == "disc":
        ImageDraw.Draw(image).ellipse(box, (255 - tint, seed % 60, 0))
    else:
        ImageDraw.Draw(image).rectangle(box, (0, seed % 60, 255 - tint))
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path)
    return path


def photos(folder, count=12, seed=0):
    """A folder with `count` pictures, in a subfolder for each shape."""
    for number in range(count):
        shape = SHAPES[number % 2]
        paint(folder / shape / f"{number:02}.png", shape, seed + number)
    return folder


def _row_numbers(rows):
    return rows.index.to_numpy(float)[:, None]


# The options of a study that keeps and shows its pictures, and needs no PyTorch because it never looks at them.
UNSEEING = {"encoder": FunctionTransformer(_row_numbers), "model": "logistic", "strategy": "random"}
