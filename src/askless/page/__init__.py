"""The labelling page: a local server over one study, and the static files that run in the browser."""
