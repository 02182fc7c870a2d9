"""The published Plansformer: a fine-tuned T5 that writes a plan as text."""

from sofai._extras import require, require_dependency

require("t5", "tokenizers", purpose="plansformer-t5")
require_dependency("numpy", purpose="plansformer-t5")

from sofai.planning.t5._solver import PlansformerT5  # noqa: E402

__all__ = ["PlansformerT5"]
