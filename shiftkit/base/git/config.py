"""Git's settings: who the user is, and the merge drivers."""

from shiftkit.base.git.runner import Runner

MERGED, CONFLICT = "merged", "conflict"
# Git takes any failure of a driver for a conflict, and leaves our side with no markers. A crash exits 1 just as a
# conflict does, so the driver answers in a word; with no answer (shiftkit is absent or broken) git's own merge runs.
_STATUS_DRIVER = (
    'case "$(shiftkit merge-driver -- %O %A %B %P 2>/dev/null)" in '
    f"{MERGED}*) ;; {CONFLICT}*) exit 1 ;; "
    "*) git merge-file -L ours -L base -L theirs %A %O %B || exit 1 ;; esac"
)


# Git's union drops a line that the base has twice, as a criss-cross one can, when each side kept another copy.
# So for our logs such lines are first taken out of the base. Any other file gets git's union as it is.
_UNION_DRIVER = (
    "if grep -q '^# shiftkit log' %A; then "
    "once=$(awk 'NR == FNR { seen[$0]++; next } seen[$0] == 1' %O %O) && printf '%%s\\n' \"$once\" >%O; fi; "
    "git merge-file --union %A %O %B || exit 1"
)


class Config(Runner):
    def user_name(self) -> str | None:
        return self.read("config", "user.name")

    def declare_merge_drivers(self, name: str) -> None:
        """In this clone. Where `.git` is read-only, git's own merges stay in place."""
        key = f"merge.{name}.driver"
        if self.read("config", "--local", key) != _STATUS_DRIVER:
            self.attempt("config", "--local", key, _STATUS_DRIVER)
        # Someone's own union driver is left alone.
        if self.read("config", "merge.union.driver") is None:
            self.attempt("config", "--local", "merge.union.driver", _UNION_DRIVER)

    def remove_merge_drivers(self, name: str) -> list[str]:
        """Take out what `declare_merge_drivers` set, and return the sections that are gone."""
        ours = {f"merge.{name}": "shiftkit merge-driver", "merge.union": "# shiftkit log"}
        found = [
            each for each, mark in ours.items() if mark in (self.read("config", "--local", f"{each}.driver") or "")
        ]
        for section in found:
            # Git stops at a driver that has a name and no command, so the whole section goes.
            self.run("config", "--local", "--remove-section", section)
        return found
