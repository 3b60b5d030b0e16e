"""The shift loop: init, open, context, capture and relay."""
