"""The Lab's simulated series as a data source, and the true process behind such a source."""

from tsengine.app.analysis.choices import Source
from tsengine.lab.series import Truth, truth_of
from tsengine.lab.settings import Lab, Simulation, mystery_of


def source_of(lab: Lab) -> Source:
    """Return the source for the experiment's series, or for the first if it has many."""
    if lab.experiment == "guess":
        return Source(kind="simulated", recipe=Simulation(seed=lab.seed), mystery=True)
    if lab.has_process:
        simulation = Simulation(**lab.model_dump(include={*Simulation.model_fields}))
    else:
        phi = lab.phi if lab.experiment == "sampling" else 1
        simulation = Simulation(process="ar1", ar=(phi,), length=lab.steps, seed=lab.seed)
    return Source(kind="simulated", recipe=simulation)


def truth(source: Source, lab: Lab | None = None) -> Truth | None:
    """Return the true process, or None for real data and for a mystery not yet revealed."""
    if source.kind != "simulated":
        return None
    if not source.mystery:
        return truth_of(source.recipe)
    if lab and lab.revealed and lab.seed == source.recipe.seed:
        return truth_of(mystery_of(lab.seed))
    return None
