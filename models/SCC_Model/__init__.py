"""Backbones. Each file X.py holds a class X; attribute names are those of C-3's checkpoints."""

import importlib
import pkgutil

from gapcount.misc.collector import collector_paused
from gapcount.misc.errors import unknown
from gapcount.models.backbone import Backbone


def backbone_names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__) if module.name[0] != "_"]


def backbone_class(name: str) -> type[Backbone]:
    found: type[Backbone] = getattr(importlib.import_module(f"{__name__}.{name}"), name)
    return found


@collector_paused()  # for the import of timm or torchvision
def build_backbone(name: str) -> Backbone:
    """One of ours, or else a timm network, with random weights."""
    if name in backbone_names():
        return backbone_class(name)()
    import timm

    from gapcount.models.SCC_Model._timm import TimmBackbone

    if not timm.is_model(name):
        raise unknown("NET", name, [*timm.list_models(), *backbone_names()])
    return TimmBackbone(name)
