"""The studio: a page in the browser over the public API.

Gradio lays out the controls and queues the work. Pictures bypass it, since its file cache is shared by all visitors
and its image components convert what they read: they arrive through `routes`, and return inside the page's markup.
"""
