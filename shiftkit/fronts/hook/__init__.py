"""The front that agent shells call at each event of a conversation, from its start to its end."""
