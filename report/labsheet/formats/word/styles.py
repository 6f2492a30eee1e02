"""The look of a Word file. All of it is in styles, so that a student can change any of it."""

import io
import re
import zipfile

from lxml import etree

from labsheet.course.settings import Settings
from labsheet.formats.styles import shades_of

_W = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
_R = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_FOOTER_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.footer+xml"
_PAPERS = {"a4": (11906, 16838), "letter": (12240, 15840)}  # In twentieths of a point.

_SANS = '<rFonts ascii="Arial" hAnsi="Arial" cs="Arial"/>'
_MONO = '<rFonts ascii="Courier New" hAnsi="Courier New" cs="Courier New"/>'
_ACCENT = '<color val="{accent}"/>'
_TINT = '<shd val="clear" color="auto" fill="{tint}"/>'
_RULE = '<{} val="single" sz="{}" space="{}" color="{}"/>'
_FRAME = "".join(_RULE.format(side, 4, 4, "C3C9D0") for side in ("top", "left", "bottom", "right"))


def _space(before: int, after: int) -> str:
    return f'<spacing before="{20 * before}" after="{20 * after}"/>'


def _heading(level: int, size: int) -> tuple[str, str]:
    paragraph = f'<keepNext/>{_space(20 - 2 * level, 4)}<outlineLvl val="{level - 1}"/>'
    return paragraph, f'<b/>{_ACCENT}<sz val="{2 * size}"/>'


# Each style's settings for the paragraph and for its letters, in the order that Word demands.
_STYLES = {
    "Normal": ("", ""),
    "BodyText": (_space(3, 6), ""),
    "Title": (f"<keepNext/>{_space(0, 6)}", '<b/><sz val="48"/>'),
    "Subtitle": (f'{_space(0, 8)}<jc val="left"/>', '<b val="0"/><i/><sz val="24"/>'),
    "Byline": (_space(0, 6), f"<b/>{_ACCENT}"),
    **{f"Heading{n}": _heading(n, max(18 - 2 * n - (n > 1), 11)) for n in range(1, 7)},
    "Lead": (f"<keepNext/>{_space(8, 3)}", "<b/>"),
    "Indented": (f'{_space(0, 3)}<ind left="360"/>', ""),
    "Box": (_TINT + _space(0, 4), ""),
    "BoxTitle": (f"<keepNext/>{_TINT}{_space(10, 4)}", f"<b/>{_ACCENT}"),
    "Answer": (f"<pBdr>{_FRAME}</pBdr>{_space(8, 14)}", "<i/>"),
    "SourceCode": (
        f'<shd val="clear" color="auto" fill="F4F6F8"/>{_space(6, 6)}',
        '<sz val="17"/>',
    ),
    "VerbatimChar": ("", _MONO),
    "Output": (
        f"<pBdr>{_RULE.format('left', 8, 4, 'C3C9D0')}</pBdr>{_space(0, 8)}",
        f'{_MONO}<sz val="17"/>',
    ),
    "TableText": (_space(1, 1), '<sz val="17"/>'),
    "Figure": (f'<keepNext/>{_space(8, 4)}<jc val="center"/>', ""),
    "ImageCaption": (f'{_space(0, 10)}<jc val="center"/>', '<i val="0"/><sz val="20"/>'),
    "TableCaption": (f'<keepNext/>{_space(10, 3)}<jc val="left"/>', '<i val="0"/><sz val="20"/>'),
    "Hyperlink": ("", _ACCENT),
}
_PAGE_NUMBER = '<pPr><jc val="right"/></pPr><fldSimple instr="PAGE"><r><t>1</t></r></fldSimple>'


def styled(document: bytes, settings: Settings) -> bytes:
    """Pandoc's file in the course's colour and on its paper, with page numbers and no dates."""
    with zipfile.ZipFile(io.BytesIO(document)) as zipped:
        files = {name: zipped.read(name) for name in zipped.namelist()}
    names = ["word/styles.xml", "word/document.xml", "word/_rels/document.xml.rels"]
    names += ["[Content_Types].xml", "docProps/core.xml"]
    parser = etree.XMLParser(huge_tree=True)
    trees = {name: etree.fromstring(files[name], parser) for name in names}
    styles, body, links, types, facts = trees.values()
    _restyle(styles, {name: bytes(shade).hex() for name, shade in shades_of(settings).items()})
    width, height = _PAPERS[settings.paper]
    margins = " ".join(f'{side}="1304"' for side in ("top", "right", "bottom", "left"))
    section = body.findall(f".//{{{_W}}}sectPr")[-1]
    section[:] = _elements(
        f'<footerReference type="default"/><pgSz w="{width}" h="{height}"/>'
        f'<pgMar {margins} header="680" footer="680" gutter="0"/>'
    )
    section[0].set(f"{{{_R}}}id", "pageNumbers")
    trees["word/footer1.xml"] = _elements(f"<ftr><p>{_PAGE_NUMBER}</p></ftr>")[0]
    etree.SubElement(
        links, links[0].tag, Id="pageNumbers", Type=f"{_R}/footer", Target="footer1.xml"
    )
    etree.SubElement(types, types[-1].tag, PartName="/word/footer1.xml", ContentType=_FOOTER_TYPE)
    facts[:] = [fact for fact in facts if not fact.tag.endswith(("created", "modified"))]
    for name, tree in trees.items():
        files[name] = etree.tostring(tree, xml_declaration=True, encoding="UTF-8", standalone=True)
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as zipped:
        for name, data in files.items():
            zipped.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return archive.getvalue()


def _restyle(styles: etree._Element, shades: dict[str, str]) -> None:
    defaults = styles.find(f".//{{{_W}}}rPrDefault/{{{_W}}}rPr")
    defaults[:] = [*_elements(f'{_SANS}<sz val="22"/>'), *defaults.findall(f"{{{_W}}}lang")]
    for style in styles.findall(f"{{{_W}}}style"):
        name = style.get(f"{{{_W}}}styleId")
        if name in _STYLES:
            paragraph, letters = (part.format(**shades) for part in _STYLES[name])
            kept = [part for part in style if not part.tag.endswith(("pPr", "rPr", "link"))]
            own = f"<pPr>{paragraph}</pPr>" * bool(paragraph) + f"<rPr>{letters}</rPr>"
            style[:] = [*kept, *_elements(own)]
        elif name == "Table":
            rules = "".join(_RULE.format(side, 6, 0, "1D232A") for side in ("top", "bottom"))
            style.find(f".//{{{_W}}}tblCellMar").addprevious(
                _elements(f"<tblBorders>{rules}</tblBorders>")[0]
            )
            style.find(f"{{{_W}}}tblStylePr").insert(0, _elements("<rPr><b/></rPr>")[0])


def _elements(xml: str) -> list[etree._Element]:
    """Of XML that leaves out Word's `w:` before each name."""
    prefixed = re.sub(r'(</?)(?=\w)| (?=\w+=")', r"\g<0>w:", xml)
    return list(etree.fromstring(f'<all xmlns:w="{_W}">{prefixed}</all>'))
