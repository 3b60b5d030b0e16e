"""The ways in: the library, the command line, MCP and the hooks."""
