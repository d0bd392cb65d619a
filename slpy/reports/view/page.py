"""Diagrams as HTML: a page that needs no network and no script, or a notebook's output."""

from collections.abc import Iterator, Mapping

import numpy as np

from slpy.base.wording import counted
from slpy.data.corpus import Corpus
from slpy.data.kinds import Unit
from slpy.io.output_kinds import PAGE_START
from slpy.reports.view.annotation import AnnotatedCorpus
from slpy.reports.view.comparison import Comparison
from slpy.reports.view.diagram import Diagram
from slpy.reports.view.lettering import escaped
from slpy.reports.view.style import DRAWING_STYLE, PAGE_STYLE
from slpy.reports.view.svg import svg

# Even a fault in escaping could then run nothing and fetch nothing.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_KEY = (
    'A wrong answer is <s class="wrong">red</s>, and the gold one beside it is'
    ' <span class="gold">green</span>. Gold arcs are dashed.'
)
_MOST_TEXT = 5_000


def page(source: AnnotatedCorpus | Comparison, sentences: list[int]) -> Iterator[str]:
    """In pieces, so that a page of any length takes little memory."""
    is_compared = isinstance(source, Comparison)
    corpus = (source.predicted if isinstance(source, Comparison) else source).corpus
    title = escaped(corpus.name if corpus.origin.files else "Sentences")
    size = f"{counted(corpus.n_groups, 'sentence')}, {counted(corpus.n_rows, 'word')}."
    if len(sentences) < corpus.n_groups:
        size += f" This page shows {len(sentences):,}."
    lines = [size + " Those with most errors come first." * (is_compared and len(sentences) > 1)]
    if isinstance(source, Comparison):
        lines += [_summary(source), _KEY]
    yield (
        f'{PAGE_START}<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{title}</title>\n<style>{DRAWING_STYLE}{PAGE_STYLE}</style>\n"
        f'<body class="slpy">\n<header><h1>{title}</h1>\n'
        + "".join(f"<p>{line}</p>\n" for line in lines)
        + "</header>\n<main>\n"
    )
    yield from (_section(source.diagram(sentence)) for sentence in sentences)
    yield "</main>\n</body>\n</html>\n"


def in_notebook(corpus: Corpus, sentences: range, heading: str = "") -> str | None:
    """None, which leaves a notebook to show plain text, if there is nothing to draw."""
    if corpus.unit is not Unit.SENTENCE or corpus.words is None or not sentences:
        return None
    annotation = AnnotatedCorpus(corpus.take(np.array(sentences)))
    figures = (_figure(annotation.diagram(k)) for k in range(len(sentences)))
    heading = f"<p>{escaped(heading)}</p>" if heading else ""
    return f'<div class="slpy"><style>{DRAWING_STYLE}</style>{heading}{"".join(figures)}</div>'


def _summary(comparison: Comparison) -> str:
    gold = comparison.gold.corpus
    name = f"<bdi>{escaped(gold.name)}</bdi>" if gold.origin.files else "the gold corpus"
    totals = {comparison.title(key): int(n.sum()) for key, n in comparison.errors.items()}
    return f"Against {name}, {_errors(totals)}."


def _errors(counts: Mapping[str, int]) -> str:
    kinds = ", ".join(f"{count:,} in {escaped(name)}" for name, count in counts.items())
    return f"{counted(sum(counts.values()), 'error')}: {kinds}"


def _section(diagram: Diagram) -> str:
    number, text = diagram.number, diagram.text
    errors = f'<span class="wrong">{_errors(diagram.errors)}</span>' if diagram.errors else ""
    text = text if len(text) <= _MOST_TEXT else text[:_MOST_TEXT] + "…"
    return (
        f'<section id="s{number}"><h2><a href="#s{number}">Sentence {number:,}</a> '
        f"<bdi>{escaped(diagram.place)}</bdi> {errors}</h2>\n"
        f'<p dir="{_direction(diagram)}">{escaped(text)}</p>\n{_figure(diagram)}</section>\n'
    )


def _figure(diagram: Diagram) -> str:
    notes = f'<p class="note">{" ".join(diagram.notes)}</p>' if diagram.notes else ""
    return f'{notes}<div class="scroll" dir="{_direction(diagram)}">{svg(diagram)}</div>'


def _direction(diagram: Diagram) -> str:
    return "rtl" if diagram.is_right_to_left else "ltr"
