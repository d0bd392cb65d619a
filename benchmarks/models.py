"""The models that several sections use."""

from benchmarks.bench import DEP, POS, Bench, Model, Split, Tool, peer

UDPIPE = peer("UDPipe, 1 pass of 10", "dep", "udpipe")


def crfsuite(task: str, features: str) -> Tool:
    return peer("CRFsuite", task, "crfsuite", "--features", features)


def solver_flags(solver: str) -> list[str]:
    """From a solver as the tables name it, such as `demi-dcd -j 2`. The default needs none."""
    return f"--solver {solver}".removeprefix("--solver dcd").split()


def tagger(bench: Bench, *flags: object, target: str = "xpos") -> Model:
    return bench.model(POS, bench.ewt.train, "--target", target, *flags)


def crfsuite_tagger(bench: Bench, *flags: object, target: str = "xpos") -> Model:
    return bench.model(crfsuite("pos", target), bench.ewt.train, *flags)


def tagger_with_dev(bench: Bench, solver: str) -> Model:
    return tagger(bench, *solver_flags(solver), "--dev", bench.ewt.dev)


def tagging_accuracy(bench: Bench, model: Model, target: str = "xpos", part: str = "test") -> float:
    scores = bench.scores(model, getattr(bench.ewt, part), "--target", target)
    return 100 * float(scores["accuracy"])


def parsing_treebank(bench: Bench) -> tuple[str, Split]:
    """One pass of UDPipe over EWT takes half as long as all the quick run."""
    return ("EWT", bench.ewt) if bench.full else ("Wolof", bench.treebank("ud/Wolof-WTB"))


def parser(bench: Bench, *flags: object, tool: Tool = DEP) -> Model:
    make = bench.kept if tool is UDPIPE else bench.model
    return make(tool, parsing_treebank(bench)[1].train, *flags)
