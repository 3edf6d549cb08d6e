"""The residual models of numbers and counts, and the transforms of a target."""

from dataclasses import dataclass

DOF_GRID = (2, 2.3, 2.6, 3, 3.5, 4, 4.5, *range(5, 11), *range(12, 21, 2), *range(25, 51, 5))


@dataclass(frozen=True)
class Residual:
    title: str
    meaning: str
    heavy_tailed: bool = False
    grouped: bool = False
    varies: bool = False  # with the inputs
    is_for_counts: bool = False

    @property
    def settings_used(self) -> list[str]:
        needs = {"dof_grid": self.heavy_tailed, "group_dof": self.grouped}
        return [name for name in needs if needs[name]]


RESIDUALS = {
    "normal": Residual("normal", "One Gaussian noise level for all rows."),
    "t": Residual(
        "Student-t",
        "Heavy tails, which forgive outliers. In the GP, a variance for each case.",
        heavy_tailed=True,
    ),
    "group-normal": Residual("normal by group", "Each group of rows has its own σ.", grouped=True),
    "group-t": Residual(
        "t by group", "Each group of rows has its own σ and ν.", heavy_tailed=True, grouped=True
    ),
    "varying": Residual(
        "varying noise", "σ depends on the inputs, through a second, small network.", varies=True
    ),
    "negative-binomial": Residual(
        "negative binomial", "Counts that scatter more than Poisson ones do.", is_for_counts=True
    ),
}
TRANSFORMS = {"none": "As it is", "log": "Its logarithm"}
