"""One FastAPI application: the HTTP API, and the studio, a page whose modules are in `static/`.

The page holds the work and sends all of it with each request. The server only remembers what would be slow to redo.
"""
