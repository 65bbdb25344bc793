"""The charts as image files."""

from pathlib import Path

from fitbook.plugin import Destination, Report
from fitbook_exporters.images import images


def write(report: Report, destination: Destination) -> list[Path]:
    paths = []
    for file_format in dict.fromkeys(("png", destination.figure_format)):
        for chart, image in zip(report.charts, images(report.charts, destination.dpi, file_format), strict=True):
            destination.plots.mkdir(exist_ok=True)
            paths.append(destination.plots / f"{chart.name}.{file_format}")
            paths[-1].write_bytes(image)
    return paths
