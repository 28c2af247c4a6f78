"""The load test of the local server."""
