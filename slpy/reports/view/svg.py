"""A diagram as SVG."""

from zlib import crc32

from slpy.io.output_kinds import DRAWING_START
from slpy.reports.view.diagram import Diagram, Item, Label, Layer, LayerKind, Mark
from slpy.reports.view.layout import SMALL_FONT, SPACE, Geometry, Route, font_size, label_width
from slpy.reports.view.lettering import escaped, is_right_to_left, shortened, width
from slpy.reports.view.style import DRAWING_STYLE, N_HUES

_MARGIN, _LEVEL, _CORNER, _BAR, _BETWEEN_LINES = 12, 19, 7, 18, 14
_NAME_FONT = 10


def svg(diagram: Diagram, *, standalone: bool = False) -> str:
    """A standalone picture has its own style, and the others take that of their page."""
    canvas = _Canvas(diagram)
    wide, high = round(canvas.width), round(canvas.y)
    style = f"<style>{DRAWING_STYLE}</style>" * standalone
    return (
        f'{DRAWING_START} xmlns="http://www.w3.org/2000/svg" width="{wide}" height="{high}"'
        f' viewBox="0 0 {wide} {high}" role="img" aria-label="{escaped(diagram.text)}">{style}'
        f'<rect class="paper" width="{wide}" height="{high}" rx="6"/>\n'
        + "\n".join([*canvas.shapes, *canvas.texts, "</svg>\n"])
    )


class _Canvas:
    """Draws from the top down. For a right-to-left script it mirrors each place."""

    def __init__(self, diagram: Diagram) -> None:
        words = [Item(k, k, [word]) for k, word in enumerate(diagram.words)]
        layers = [Layer("", LayerKind.WORD, words), *diagram.layers]
        layers = [layer for layer in layers if any(item.labels for item in layer.items)]
        self.layout = layout = Geometry(diagram, layers)
        self.is_mirrored = diagram.is_right_to_left
        self.indent = _MARGIN + max(width(layer.name, _NAME_FONT) for layer in layers)
        widest = max(layout.right(line[-1]) - layout.left(line[0]) for line in layout.lines)
        self.width = self.indent + widest + _MARGIN
        # Texts go over all shapes.
        self.shapes: list[str] = []
        self.texts: list[str] = []
        self.y, self.shift = float(_MARGIN), self.indent
        self._arcs(layout.routes)
        for line in layout.lines:
            self.shift, top = self.indent - layout.left(line[0]), self.y
            for layer in layers:
                self._layer(layer, [item for item in layer.items if item.first in line])
            for word in filter(line.__contains__, diagram.breaks):
                x = self._x(layout.left(word))
                self.shapes.append(f'<path class="break gold" d="M{x} {top:.0f}V{self.y:.0f}"/>')
            self.y += _BETWEEN_LINES

    def _x(self, x: float) -> int:
        return round(self.width - x - self.shift if self.is_mirrored else x + self.shift)

    def _text(self, label: Label, style: str, x: int, middle: float, size: int) -> None:
        shown = shortened(label.text)
        whole = f"<title>{escaped(label.text)}</title>" * (shown != label.text)
        style += f" {label.mark}" * (label.mark is not Mark.PLAIN)
        style += " rtl" * is_right_to_left(shown)
        self.texts.append(
            f'<text class="{style}" x="{x}" y="{middle + 0.35 * size:.0f}" font-size="{size}">'
            f"{escaped(shown)}{whole}</text>"
        )

    def _arcs(self, routes: list[Route]) -> None:
        if not routes:
            return
        self.y += _LEVEL * max(route.level for route in routes) + 10
        for route in routes:
            self._arc(route, round(self.y - 4 - _LEVEL * route.level), round(self.y))
        for route in routes:
            self._relation(route, self.y - 4 - _LEVEL * route.level)

    def _arc(self, route: Route, top: int, foot: int) -> None:
        start, end = self._x(route.head_x), self._x(route.word_x)
        path = f"M{end} {top}"
        if route.arc.head is not None:
            r = _CORNER if start < end else -_CORNER
            path = (
                f"M{start} {foot}V{top + _CORNER}q0 {-_CORNER} {r} {-_CORNER}H{end - r}"
                f"q{r} 0 {r} {_CORNER}"
            )
        self.shapes.append(
            f'<g class="arc {route.arc.mark}"><path d="{path}V{foot - 5}"/>'
            f'<path class="tip" d="M{end} {foot + 1}l-3 -7h6z"/></g>'
        )

    def _relation(self, route: Route, y: float) -> None:
        if not (wide := label_width(route.arc)):
            return
        x = self._x(route.label_x) - wide / 2
        self.shapes.append(
            f'<rect class="paper" x="{x:.0f}" y="{y - 7:.0f}" width="{wide:.0f}" height="14"/>'
        )
        for label in route.arc.labels:
            step = width(label.text, SMALL_FONT) + SPACE
            self._text(label, "relation", round(x + step / 2), y, SMALL_FONT)
            x += step

    def _layer(self, layer: Layer, items: list[Item]) -> None:
        if not (n_lines := max((len(item.labels) for item in items), default=0)):
            return
        size = font_size(layer.kind)
        step = _BAR + 2 if layer.kind.is_bar else 1.3 * size + (layer.kind is LayerKind.WORD) * 4
        if layer.name:
            x = self._x(self.indent - self.shift - 4 - width(layer.name, _NAME_FONT) / 2)
            self._text(Label(layer.name), "name", x, self.y + step / 2, _NAME_FONT)
        for item in items:
            left, right = self.layout.left(item.first), self.layout.right(item.last)
            if layer.kind.is_bar:
                self._bar(layer.kind, item.labels[0], left + 2, right - 2)
            for k, label in enumerate(item.labels):
                middle = self.y + (k + 0.5) * step
                self._text(label, layer.kind, self._x((left + right) / 2), middle, size)
        self.y += n_lines * step + 2

    def _bar(self, kind: LayerKind, label: Label, left: float, right: float) -> None:
        style = str(label.mark)
        if kind is LayerKind.SPAN and label.mark is Mark.PLAIN:
            style = f"hue{crc32(label.text.encode(errors='replace')) % N_HUES}"
        self.shapes.append(
            f'<rect class="bar {style}" x="{min(self._x(left), self._x(right))}"'
            f' y="{self.y + 1:.0f}" width="{right - left:.0f}" height="{_BAR}" rx="4"/>'
        )
