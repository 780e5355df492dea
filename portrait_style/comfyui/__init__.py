"""Nodes for ComfyUI, which looks for the two tables below."""

from portrait_style.comfyui.nodes import Parse, stylize_node
from portrait_style.engines import ENGINES

# Saved workflows name their nodes by these keys, so they never change.
NODE_CLASS_MAPPINGS = {
    **{f"PortraitStyle{engine.title()}": stylize_node(engine) for engine in ENGINES},
    "PortraitStyleParse": Parse,
}
NODE_DISPLAY_NAME_MAPPINGS = {key: node.TITLE for key, node in NODE_CLASS_MAPPINGS.items()}

__all__ = ["NODE_CLASS_MAPPINGS", "NODE_DISPLAY_NAME_MAPPINGS"]
