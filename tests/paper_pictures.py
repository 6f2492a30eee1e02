"""Small pictures of PDF pages, as snapshots that notice ink and not anti-aliasing."""

import io

import numpy as np
from PIL import Image, ImageFilter
from syrupy.extensions.image import PNGImageSnapshotExtension

TOLERANCE = 24  # Grey levels of 255, after blurring. A missing letter makes about twice that.


def picture_of(page, scale=3, **options):
    """Drawn large and then averaged down to a pixel for each 1.5 points, in 16 greys."""
    drawn = page.render(scale=scale, grayscale=True, **options).to_pil().convert("L")
    small = drawn.resize([round(side / 1.5) for side in page.get_size()], Image.Resampling.BOX)
    small.point(lambda grey: round(grey / 17) * 17).save(png := io.BytesIO(), "png", optimize=True)
    return png.getvalue()


def difference(first, second):
    """The most by which two pictures differ in any neighbourhood the size of a letter."""
    blurred = (Image.open(io.BytesIO(p)).filter(ImageFilter.BoxBlur(2)) for p in (first, second))
    one, other = (np.asarray(picture, dtype=int) for picture in blurred)
    return int(np.abs(one - other).max()) if one.shape == other.shape else 255


class PagePicture(PNGImageSnapshotExtension):
    def matches(self, *, serialized_data, snapshot_data):
        return bool(snapshot_data) and difference(serialized_data, snapshot_data) <= TOLERANCE
