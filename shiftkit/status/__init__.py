"""Read, edit and merge STATUS.md. Text in, text out: nothing here touches a file."""
