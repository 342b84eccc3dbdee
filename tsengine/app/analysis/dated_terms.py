"""Terms that begin at a date. Only a forecast from after that date can test one."""

from tsengine.app.analysis.study import Study
from tsengine.data.timeaxis.keys import date_key, position_of
from tsengine.models.terms import Intervention, Regressor, Term, Trend

FEWEST_TO_SHARE = 8  # values from a term's start on, to be shared between estimating and testing


def starts(study: Study) -> dict[Term, int]:
    """For each term that starts within the series, the position of the first value it bears on."""
    positions = {term: _start(study, term) for term in study.recipe.terms}
    return {term: start for term, start in positions.items() if 0 < start < len(study.y)}


def _start(study: Study, term: Term) -> int:
    index = study.y.index
    if isinstance(term, Intervention):
        return position_of(term.date, index)
    if isinstance(term, Trend) and term.broken_at:
        return position_of(term.broken_at, index) + 1
    if isinstance(term, Regressor) and term.key in study.catalogue:
        x = study.other(term.key).dropna()
        if x.nunique() == 2:  # a switch, such as a law that comes into force
            thrown = x.ne(x.iloc[0]).idxmax()
            if x.index.dtype == index.dtype:
                return position_of(date_key(thrown), index) + term.lags[-1]
    return 0


def steps_to_test(study: Study, positions: list[int], parts: int) -> int:
    """The horizon. One left automatic shrinks until `parts` of it fit after every start."""
    steps = study.horizon
    if study.analysis.view.horizon is None:
        for start in positions:
            since = len(study.y) - start
            if since >= FEWEST_TO_SHARE:
                steps = min(steps, since // parts)
    return steps
