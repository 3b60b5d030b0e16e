"""Facts: booking them, showing them in STATUS.md, and doubting them."""
