"""The front that agent shells call when a conversation starts or a turn ends."""
