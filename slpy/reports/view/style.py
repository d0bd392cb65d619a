"""Colours and fonts. A drawing's rules touch only `.slpy`, since a notebook shares its page.

No error is told by colour alone: wrong text is struck out, and gold lines are dashed.
"""

# Of spans that are not errors, so none is red or green.
_HUES = ("#3b82f6", "#d99a06", "#a855f7", "#0fa5c0", "#7c8aa5", "#6366f1", "#b07850")
N_HUES = len(_HUES)

DRAWING_STYLE = """
.slpy{--paper:#fff;--ink:#1c2128;--soft:#59636e;--rule:#d1d9e0;--tag:#0a58ca;--wrong:#cf222e;
--gold:#116329;font-family:system-ui,"Segoe UI",Helvetica,Arial,sans-serif}
@media (prefers-color-scheme:dark){.slpy{--paper:#14181f;--ink:#e6edf3;--soft:#9ba5b0;
--rule:#39414b;--tag:#79b8ff;--wrong:#ff8880;--gold:#5fd37c}}
svg.slpy{display:block;max-width:none;direction:ltr;color:var(--soft)}
.slpy .paper{fill:var(--paper)}
.slpy text{fill:currentColor;text-anchor:middle;white-space:pre}
.slpy .rtl{direction:rtl}
.slpy .word,.slpy .span,.slpy .token{color:var(--ink)}
.slpy .tag,.slpy .relation{color:var(--tag)}
.slpy .name{font-style:italic}
.slpy .wrong{color:var(--wrong)}
.slpy text.wrong:not(.word),.slpy s{text-decoration:line-through}
.slpy text.word.wrong{text-decoration:underline}
.slpy .gold{color:var(--gold)}
.slpy path{fill:none;stroke:currentColor}
.slpy .arc.wrong,.slpy .arc.gold,.slpy .break{stroke-width:1.7}
.slpy .arc.gold,.slpy .bar.gold,.slpy .break{stroke-dasharray:5 3}
.slpy .tip{fill:currentColor;stroke:none}
.slpy .bar{fill:currentColor;fill-opacity:.13;stroke:currentColor}
.slpy .scroll{overflow-x:auto}
""" + "".join(f".slpy .hue{k}{{color:{hue}}}" for k, hue in enumerate(_HUES))

PAGE_STYLE = """
:root{color-scheme:light dark}
body{margin:0;padding:1rem clamp(.75rem,3vw,2rem);background:var(--paper);color:var(--ink);
line-height:1.45}
h1{font-size:1.3rem;margin:.3rem 0}
h1,p{overflow-wrap:anywhere}
h2{font-size:.85rem;font-weight:400;margin:0;color:var(--soft)}
h2 a{font-weight:700;color:var(--ink);text-decoration:none}
h2>*{margin-inline-end:.7rem}
p{margin:.3rem 0}
header{margin-bottom:1rem}
header p,.note{font-size:.9rem;color:var(--soft)}
section{border-top:1px solid var(--rule);padding:.7rem 0;content-visibility:auto;
contain-intrinsic-size:auto 320px}
@media print{section{content-visibility:visible;break-inside:avoid}
svg.slpy{max-width:100%;height:auto}}
"""
