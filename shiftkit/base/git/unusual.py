"""A working tree that shows only part of the repository."""

from shiftkit.base.git.repository import Git

left_out = Git.left_out
