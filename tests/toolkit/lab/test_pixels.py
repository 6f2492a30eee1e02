"""A plot's PNG, read back by Pillow and compared with a crop made pixel by pixel."""

import io

import numpy as np
import pytest
from PIL import Image

from labsheet.system.pixels import plot_png


@pytest.mark.parametrize("seed", range(12))
def test_a_plot_is_put_on_white_and_cropped_to_a_margin(seed):
    luck = np.random.default_rng(seed)
    height, width = luck.integers(1, 60, 2)
    pixels = np.full((height, width, 4), 255 if seed % 2 else 0, np.uint8)
    expected = np.full((height, width, 3), 255, np.uint8)
    rows, columns = luck.integers(0, height, seed % 4), luck.integers(0, width, seed % 4)
    for row, column in zip(rows, columns, strict=True):
        expected[row, column] = luck.integers(0, 255, 3)
        pixels[row, column] = [*expected[row, column], 255]
    if len(rows):
        expected = expected[
            max(min(rows) - 8, 0) : max(rows) + 9, max(min(columns) - 8, 0) : max(columns) + 9
        ]
    png, *size = plot_png(Image.fromarray(pixels))
    Image.open(io.BytesIO(png)).verify()
    assert np.array_equal(np.asarray(Image.open(io.BytesIO(png))), expected)
    assert size == [expected.shape[1], expected.shape[0]]
