"""The PDFs as they look. After a change that is meant, run pytest with --snapshot-update."""

import pypdfium2
import pytest
from paper_pictures import TOLERANCE, PagePicture, difference, picture_of
from pypdfium2 import raw


def first_page(course, name="one.pdf"):
    return pypdfium2.PdfDocument(course.root / "_site" / name)[0]


@pytest.mark.parametrize("name", ["one.pdf", "one-solutions.pdf"])
def test_a_page_looks_as_recorded(tiny_course, snapshot, name):
    assert picture_of(first_page(tiny_course, name)) == snapshot(extension_class=PagePicture)


def test_blank_formulas_are_noticed_though_the_text_is_the_same(tiny_course):
    page, blanked = first_page(tiny_course), first_page(tiny_course)
    for drawing in list(blanked.get_objects([raw.FPDF_PAGEOBJ_PATH])):
        if drawing.level:  # In a formula.
            blanked.remove_obj(drawing)
            drawing.close()
    assert blanked.get_textpage().get_text_range() == page.get_textpage().get_text_range()
    before, after = picture_of(page), picture_of(blanked)
    assert not PagePicture().matches(serialized_data=after, snapshot_data=before)


def test_other_anti_aliasing_is_not_noticed(tiny_course):
    page = first_page(tiny_course)
    jagged = picture_of(page, scale=7, no_smoothtext=True, no_smoothpath=True, no_smoothimage=True)
    assert 0 < difference(picture_of(page), jagged) <= TOLERANCE
