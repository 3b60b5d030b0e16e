"""The MCP front: a stdio server whose tools are calls on `Project`."""
