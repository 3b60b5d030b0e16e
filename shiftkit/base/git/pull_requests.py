"""What a repository shows of its pull requests."""

from shiftkit.base.git.repository import Git

are_in_history, template, merged_files = Git.uses_pull_requests, Git.pull_request_template, Git.merged_files
