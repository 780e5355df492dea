"""Turn a portrait photo into art."""
