"""A figure from the core, drawn with matplotlib."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _core

try:
    from matplotlib import font_manager, pyplot, rcParams
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.patches import PathPatch
    from matplotlib.path import Path
except ImportError as error:
    raise ImportError("plots need matplotlib: pip install 'rosenblatt[plot]'") from error

_MARKERS = "os^Dv"
_CHINESE_FONTS = (
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "Source Han Sans SC", "WenQuanYi Micro Hei"),
    *("WenQuanYi Zen Hei", "PingFang SC", "Microsoft YaHei", "SimHei"),
)


@functools.cache
def _find_chinese_fonts() -> list[str]:
    installed = set(font_manager.get_font_names())
    return [name for name in _CHINESE_FONTS if name in installed]


def _draw_series(ax: Axes, series: _core.Series) -> Artist:
    paths = series.paths
    if series.kind == "area":
        polygons = (Path([*path, path[0]], closed=True) for path in paths)
        patch = PathPatch(Path.make_compound_path(*polygons), color=series.colour, linewidth=0)
        return ax.add_artist(patch)
    # A NaN separates each path from the next.
    points = np.reshape([p for path in paths for p in (*path, (np.nan, np.nan))], (-1, 2))
    style: dict[str, Any] = {"linestyle": "--" if series.kind == "dashes" else "-"}
    if series.kind in ("points", "rings"):
        style = {
            "linestyle": "",
            "marker": _MARKERS[series.marker],
            "markersize": series.size * 0.7,
        }
    if series.kind == "rings":
        style["markerfacecolor"] = "white"
    return ax.plot(points[:, 0], points[:, 1], color=series.colour, linewidth=1.2, **style)[0]


def draw(figure: _core.Figure, ax: Axes | None, labels: Mapping[str, object]) -> Axes:
    """`labels` may replace the figure's title, xlabel and ylabel."""
    if unknown_keys := labels.keys() - {"title", "xlabel", "ylabel"}:
        raise TypeError(f"unexpected keyword argument {unknown_keys.pop()!r}")
    if ax is None:
        ax = pyplot.subplots(figsize=(7.5, 5), layout="constrained")[1]
    legend_entries = [
        (artist, s.label) for s in figure.series if (artist := _draw_series(ax, s)) and s.label
    ]
    ax.set_xlim(figure.x.low, figure.x.high)
    ax.set_ylim(figure.y.low, figure.y.high)
    ax.set_axisbelow(True)
    if figure.grid:
        ax.grid(True, axis="x" if figure.y.names else "both", color="#e3e3e3")

    # Users' text is never read as mathematics or TeX.
    family = [*rcParams["font.family"], *_find_chinese_fonts()]
    text_style: dict[str, Any] = {"parse_math": False, "usetex": False, "fontfamily": family}
    axis_labels = {"title": figure.title, "xlabel": figure.x.label, "ylabel": figure.y.label}
    axis_labels |= {name: str(text) for name, text in labels.items()}
    ax.set_title(axis_labels["title"], loc="center", pad=8 + 9 * len(figure.notes), **text_style)
    ax.set_xlabel(axis_labels["xlabel"], **text_style)
    ax.set_ylabel(axis_labels["ylabel"], **text_style)
    ax.text(
        0.5,
        1.015,
        "\n".join(figure.notes),
        transform=ax.transAxes,
        ha="center",
        size=7,
        **text_style,
    )
    if names := figure.x.names:
        slant: dict[str, Any] = {"rotation": 40, "ha": "right"} if sum(map(len, names)) > 50 else {}
        ax.set_xticks(range(len(names)), names, **(text_style | slant))
    if names := figure.y.names:
        ax.set_yticks(range(len(names)), names, **text_style)
    for caption in figure.captions:
        x, y = caption.at
        ax.text(x, y, caption.text, color=caption.colour, ha="center", va="center", **text_style)
    if legend_entries:
        handles = [artist for artist, _ in legend_entries]
        legend = ax.legend(
            handles, ["-"] * len(legend_entries), loc="upper left", bbox_to_anchor=(1, 1)
        )
        legend.set_frame_on(False)
        for text, (_, label) in zip(legend.get_texts(), legend_entries, strict=True):
            text.set(text=label, **text_style)
    return ax
