"""The type and range of every setting. Values and meanings: config.py, datasets/defaults.py."""

import os
from collections.abc import Mapping, Set
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from gapcount.misc.errors import Refusal, unknown

ROOT = Path(__file__).resolve().parents[1]
CHOICES = {
    "DATASET": sorted(file.parent.name for file in ROOT.glob("datasets/*/setting.py")),
    "HEAD": ["gap", "standard", "zone"],
    "LR_SCHEDULE": ["decay", "cosine"],
    "KEEP": ["best", "last"],
    "SPLIT": ["time", "random"],
    "DEVICE": ["auto", "cuda", "mps", "cpu"],
    "EDGES": ["inside", "outside"],
}
# These say how a model is run, not what it is, so a checkpoint's values never apply.
MACHINE_KEYS = {"DEVICE", "GPU_ID", "CACHE_PATH", "PRINT_FREQ"}

Line = tuple[tuple[float, float], tuple[float, float]]


def _two_rows(line: Line) -> Line:
    if line[0][0] == line[1][0]:
        raise ValueError("the two sightings must be on different rows")
    return line


def _path_text(value: object) -> object:
    return os.path.expanduser(value) if isinstance(value, str | Path) else value


Side = Annotated[int, Field(ge=32, le=8192)]
Share = Annotated[float, Field(ge=0, le=1)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Sightings = Annotated[Line, AfterValidator(_two_rows)]
PathText = Annotated[str, BeforeValidator(_path_text)]
Numbers = Annotated[
    list[NonNegativeInt],
    BeforeValidator(lambda value: value if isinstance(value, list | tuple | set) else [value]),
]
Words = Annotated[
    list[str],
    BeforeValidator(lambda v: v if isinstance(v, list | tuple | set) else str(v).split(",")),
]
MeanStd = tuple[tuple[Share, Share, Share], tuple[PositiveFloat, PositiveFloat, PositiveFloat]]


class Settings(BaseModel):
    """The checked union of `cfg` and `cfg_data`.

    A new setting needs a default here: the value under which older checkpoints were trained.
    """

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    DATASET: str
    SPLIT: str
    SPLIT_SEED: Seed
    VAL_SHARE: Share
    TEST_SHARE: Share
    TRAIN_FRAMES: PositiveInt | None
    CACHE_PATH: PathText

    NET: str
    HEAD: str
    PRETRAINED: Annotated[bool | PathText, Field(union_mode="left_to_right")]
    PRE_GCC: bool
    PRE_GCC_MODEL: PathText | None
    GAP_LAMBDA: Annotated[float, Field(gt=0, le=1)]
    GAP_OUTSIDE_WEIGHT: NonNegativeFloat | None
    GAP_HIDDEN_RELU: bool
    MASK_OUTSIDE: bool = False

    SEED: Seed
    MAX_EPOCH: PositiveInt
    EPOCH_STEPS: PositiveInt | None
    LR: PositiveFloat | None
    WEIGHT_DECAY: NonNegativeFloat
    SETTLE: Share
    GRAD_CLIP: PositiveFloat | None
    WARM_UP_STEPS: NonNegativeInt = 0
    LR_SCHEDULE: str
    LR_DECAY: Annotated[float, Field(gt=0, le=1)]
    NUM_EPOCH_LR_DECAY: PositiveInt
    LR_DECAY_START: int
    VAL_FREQ: PositiveInt
    KEEP: str = "best"
    PRINT_FREQ: PositiveInt

    DEVICE: str
    GPU_ID: Annotated[Numbers, Field(max_length=1)]
    AMP: bool

    EXP_PATH: PathText
    EXP_NAME: str | None
    RESUME: bool
    RESUME_PATH: PathText | None
    SSIM_SCALE: PositiveFloat

    DATA_PATH: PathText | None
    FOLDER: str
    DOWNLOAD: str | None
    ZONES: PathText | None
    ZONE: str | None
    EDGES: str
    STD_SIZE: tuple[Side, Side] | Literal["auto"] | None
    PERSON_HEIGHT: PositiveFloat
    TRAIN_SIZE: tuple[Side, Side] | None
    MEAN_STD: MeanStd | None
    TRAIN_BATCH_SIZE: PositiveInt
    VAL_BATCH_SIZE: PositiveInt
    SPLIT_GAP: Share
    LOG_PARA: PositiveFloat
    SIGMA_PER_HEIGHT: PositiveFloat
    SIGMA: PositiveFloat
    SIGMA_LINE: Sightings | None
    FEET_LINE: Sightings | Literal["heads"] | None
    PERSON_CLASSES: Words
    MOT_CLASSES: Numbers
    MOT_KEEP_FLAG_0: bool
    MOT_MIN_VISIBILITY: Share

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not (self.VAL_SHARE and self.TEST_SHARE and self.VAL_SHARE + self.TEST_SHARE < 1):
            raise Refusal("VAL_SHARE and TEST_SHARE must be above 0, and add up to less than 1.")
        if self.PRE_GCC and not self.PRE_GCC_MODEL:
            raise Refusal("PRE_GCC is on: name the checkpoint to start from in PRE_GCC_MODEL.")
        if isinstance(self.FEET_LINE, tuple) and any(feet <= head for head, feet in self.FEET_LINE):
            raise Refusal("FEET_LINE holds (head row, feet row) pairs; feet have the larger row.")
        if self.SIGMA_LINE and any(sigma <= 0 for _, sigma in self.SIGMA_LINE):
            raise Refusal("SIGMA_LINE holds (head row, sigma) pairs; each sigma must be above 0.")
        return self

    @property
    def box(self) -> tuple[int, int] | None:
        """What frames are scaled to fit in. A run's own STD_SIZE is never "auto"."""
        return self.STD_SIZE if isinstance(self.STD_SIZE, tuple) else None

    def but(self, **changes: Any) -> "Settings":
        """A checked copy with some values changed."""
        return checked(self.model_dump() | changes)


def check_names(values: Mapping[str, Any], source: str = "") -> None:
    """Refuse a misspelt key, or a misspelt choice."""
    for key, value in values.items():
        if key not in Settings.model_fields:
            raise Refusal(f"{source}{unknown('setting', key, Settings.model_fields)}")
        if key in CHOICES and value not in CHOICES[key]:
            raise Refusal(f"{source}{unknown(key, str(value), CHOICES[key])}")


def checked(values: Mapping[str, Any]) -> Settings:
    check_names(values)
    try:
        return Settings(**values)
    except ValidationError as error:
        fault = error.errors()[0]
        key = str(fault["loc"][0])
        if key not in values:
            raise Refusal(f"The setting {key} is missing: put it back in config.py.") from None
        hint = " Give (height, width), as in 360x640." if key in ("STD_SIZE", "TRAIN_SIZE") else ""
        raise Refusal(f"{key}={values[key]!r} is not valid. {fault['msg']}.{hint}") from None


def on_this_machine(
    stored: Settings, current: Settings, overrides: Mapping[str, Any], free: Set[str]
) -> Settings:
    """A checkpoint's settings, with this machine's and with the overrides that are `free`."""
    for key in overrides.keys() - free - MACHINE_KEYS:
        if getattr(current, key) != getattr(stored, key):
            raise Refusal(
                f"The checkpoint has {key}={getattr(stored, key)!r}, which cannot change now. "
                f"Leave {key} out, or train a new model."
            )
    return stored.but(**{key: getattr(current, key) for key in MACHINE_KEYS | overrides.keys()})
