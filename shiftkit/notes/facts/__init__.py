"""Facts: recording them, showing them in STATUS.md, and doubting them."""
