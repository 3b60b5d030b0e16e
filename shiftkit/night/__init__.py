"""Night mode: bounded work with no one watching, and an honest report in the morning."""
