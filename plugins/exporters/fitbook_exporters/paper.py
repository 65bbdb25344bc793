"""paper.docx: methods, results, three-line tables and numbered figures, ready to be pasted into a manuscript."""

from __future__ import annotations

import io
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from docx import Document
from docx.enum.table import WD_TABLE_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor

from fitbook.plugin import Destination, Report, Sheet, columns_of, printable, text_width
from fitbook_exporters.images import images, order

_TEXT_WIDTH, _TALLEST_FIGURE = Cm(16), Cm(19)
_CELL_MARGIN, _LETTER_WIDTH = Pt(2), Pt(5)
_LATIN_FONT = "Times New Roman"
_THICK_RULE, _THIN_RULE = 12, 6  # Eighths of a point.
_MOST_TITLE_CHARACTERS = 255


def write(report: Report, destination: Destination) -> list[Path]:
    order(report.charts, destination.dpi)
    say, document = report.say, _blank(report)
    document.add_heading(printable(report.title), 0)
    document.add_heading(say("Methods", "方法"), 1)
    for text in report.method:
        document.add_paragraph(printable(text), "Body Text")
    _add_table(document, report, report.parameters, 1)

    document.add_heading(say("Results", "结果"), 1)
    for text in report.results:
        document.add_paragraph(printable(text), "Body Text")
    if report.scores:
        _add_table(document, report, report.scores, 2)
    for number, (chart, image) in enumerate(zip(report.charts, images(report.charts, destination.dpi), strict=True), 1):
        _add_figure(document, image)
        _add_caption(document, say("Figure", "图"), number, say(f". {chart.caption}.", f"　{chart.caption}"))

    path = destination.folder / "paper.docx"
    document.save(str(path))
    return [path]


def _blank(report: Report) -> Any:
    """An A4 document in a manuscript's plain black type."""
    document: Any = Document()
    properties = document.core_properties
    properties.title = printable(report.title)[:_MOST_TITLE_CHARACTERS]
    properties.author = properties.comments = ""
    properties.created = properties.modified = datetime.now(UTC)
    page = document.sections[0]
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(2.5)

    styles = document.styles
    styles.add_style("Table Text", styles["Normal"].type).base_style = styles["Normal"]
    # The size, the weight, and the space before and after, of each style.
    for name, size, bold, before, after in (
        ("Normal", 11, False, 0, 0),
        ("Body Text", 11, False, 0, 8),
        ("Title", 16, True, 0, 12),
        ("Heading 1", 13, True, 16, 6),
        ("Caption", 9.5, False, 8, 6),
        ("Table Text", 9, False, 1.5, 1.5),
    ):
        style = styles[name]
        style.element.remove_all("w:rPr", "w:pPr")
        style.font.name, style.font.size, style.font.bold = _LATIN_FONT, Pt(size), bold
        style.font.color.rgb = RGBColor(0, 0, 0)
        style.element.rPr.rFonts.set(qn("w:eastAsia"), "SimHei" if bold else "SimSun")
        layout = style.paragraph_format
        layout.space_before, layout.space_after, layout.keep_with_next = Pt(before), Pt(after), bold
        layout.line_spacing = 1.25 if name == "Body Text" else 1
    styles["Heading 1"].element.pPr.append(_element("w:outlineLvl", val=0))
    for name in ("Title", "Caption"):
        styles[name].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER
    if report.lang == "zh":
        styles["Body Text"].paragraph_format.first_line_indent = Pt(22)
        styles["Normal"].element.rPr.append(_element("w:lang", eastAsia="zh-CN"))
    return document


def _element(tag: str, **attributes: object) -> Any:
    return OxmlElement(tag, {qn(f"w:{name}"): str(value) for name, value in attributes.items()})


def _add_caption(document: Any, label: str, number: int, text: str) -> Any:
    caption = document.add_paragraph(f"{label} ", "Caption")
    # A field, so that Word renumbers the caption in the manuscript that it is pasted into.
    field = _element("w:fldSimple", instr=f"SEQ {label} \\* ARABIC")
    run = caption.add_run(str(number)).element
    run.addprevious(field)
    field.append(run)
    caption.add_run(printable(text))
    return caption


def _add_figure(document: Any, image: bytes) -> None:
    paragraph = document.add_paragraph()
    layout = paragraph.paragraph_format
    layout.alignment, layout.keep_with_next, layout.space_before = WD_ALIGN_PARAGRAPH.CENTER, True, Pt(14)
    picture = paragraph.add_run().add_picture(io.BytesIO(image))
    scale = min(1, _TEXT_WIDTH / picture.width, _TALLEST_FIGURE / picture.height)
    picture.width, picture.height = int(picture.width * scale), int(picture.height * scale)


def _add_table(document: Any, report: Report, sheet: Sheet, number: int) -> None:
    say, columns = report.say, columns_of(sheet)
    caption = _add_caption(document, say("Table", "表"), number, say(f". {sheet.caption}.", f"　{sheet.caption}"))
    caption.paragraph_format.keep_with_next = True
    texts = [[printable(column.name), *column.texts()] for column in columns]
    widths = _widths(texts, [column.numeric for column in columns])

    table = document.add_table(len(texts[0]), len(columns))
    table.alignment, table.autofit = WD_TABLE_ALIGNMENT.CENTER, False
    margins = _element("w:tblCellMar")
    margins.extend(_element(f"w:{side}", w=_CELL_MARGIN.twips, type="dxa") for side in ("left", "right"))
    table._tbl.tblPr.insert_element_before(margins, "w:tblLook")
    for grid_column, width in zip(table.columns, widths, strict=True):
        grid_column.width = width
    style_id, last = document.styles["Table Text"].style_id, len(texts[0]) - 1
    for index, row in enumerate(table.rows):
        row._tr.get_or_add_trPr().append(_element("w:cantSplit"))
        rules = (
            {"top": _THICK_RULE, "bottom": _THIN_RULE}
            if index == 0
            else {"bottom": _THICK_RULE}
            if index == last
            else {}
        )
        for cell, column, words, width in zip(row.cells, columns, texts, widths, strict=True):
            cell.width = width
            _rule(cell, rules)
            paragraph = cell.paragraphs[0]
            # By id: setting a style by name searches all styles again for every cell.
            paragraph._p.style = style_id
            paragraph.add_run(words[index])
            if column.numeric:
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
            if index < min(last, 12):
                paragraph.paragraph_format.keep_with_next = True
    table.rows[0]._tr.get_or_add_trPr().append(_element("w:tblHeader"))


def _widths(texts: list[list[str]], numeric: list[bool]) -> list[int]:
    """Columns that fill the page. When it is too narrow, words wrap and numbers do not."""

    def need(pieces: Iterable[str]) -> int:
        return (max(map(text_width, pieces), default=0) + 1) * _LETTER_WIDTH + 2 * _CELL_MARGIN

    least = [
        need([*words[0].split(), *words[1:]] if number else " ".join(words).split())
        for words, number in zip(texts, numeric, strict=True)
    ]
    least = [min(width, _TEXT_WIDTH // 6) for width in least]
    wanted = [need(words) - width + 1 for words, width in zip(texts, least, strict=True)]
    spare = _TEXT_WIDTH - sum(least)
    shares = wanted if 0 < spare < sum(wanted) else [width + more for width, more in zip(least, wanted, strict=True)]
    return [width + spare * share // sum(shares) for width, share in zip(least, shares, strict=True)]


def _rule(cell: Any, rules: dict[str, int]) -> None:
    if rules:
        borders = _element("w:tcBorders")
        borders.extend(_element(f"w:{side}", val="single", sz=size, color="000000") for side, size in rules.items())
        cell._tc.get_or_add_tcPr().append(borders)
