"""A night's probes judge the night's code, whatever leads back to the owner's."""

import shutil
import sys
import sysconfig
import venv

import pytest

from tests.support import Repo

HOOK = """import sys
from importlib.util import spec_from_file_location
class Finder:
    def find_spec(name, path=None, target=None):
        return spec_from_file_location(name, {!r}) if name == "calc" else None
sys.meta_path.append(Finder)
"""


def judged(shop, probe, good, bad, setup="", **options):
    shop.write("shiftkit.toml", f"[probes.tests]\nrun = '''{probe}'''\n[night]\nsetup = '''{setup or 'true'}'''\n")
    shop.commit()
    return [each["outcome"] for each in shop.night(good, bad, **options)["rounds"]]


@pytest.mark.parametrize("way", ["path file", "import hook", "variable"])
def test_an_editable_install_leads_to_the_worktree(shop, way):
    shop.write(".gitignore", ".venv\n")
    shop.write("src/calc/__init__.py", "from calc.sums import TWO\n")
    shop.write("src/calc/sums.py", "TWO = 2\n")
    home, source = shop.path / ".venv", shop.path / "src"
    venv.create(home, symlinks=sys.platform != "win32")
    packages = sysconfig.get_path("purelib", "venv", {"base": home})
    shop.write(f"{packages}/hook.py", HOOK.format(str(source / "calc/__init__.py")))
    shop.write(f"{packages}/calc.pth", {"path file": f"{source}\n", "import hook": "import hook\n"}.get(way, ""))
    env = {"PYTHONPATH": str(source)} if way == "variable" else {}
    probe = f'{home}/bin/python -c "import calc; assert calc.TWO == 2"'
    good, bad = "echo 'ONE = 1' >> src/calc/sums.py", "echo 'TWO = 3' > src/calc/sums.py"
    assert judged(shop, probe, good, bad, env=env) == ["kept", "rolled_back"]


def test_so_does_a_workspace_link_in_shared_packages(shop):
    shop.write(".gitignore", "node_modules\n")
    shop.write("packages/lib/index.js", "two\n")
    shop.write("node_modules/@shop/other/index.js", "installed\n")
    link = shop.path / "node_modules/@shop/lib"
    link.symlink_to("../../packages/lib")
    probe = "grep two node_modules/@shop/lib/index.js && cat node_modules/@shop/other/index.js"
    good, bad = "echo more >> packages/lib/index.js", "echo three > packages/lib/index.js"
    assert judged(shop, probe, good, bad, 'ln -s "$SHIFTKIT_CHECKOUT/node_modules" .') == ["kept", "rolled_back"]
    tree = shop.night_tree().path
    assert not tree.is_relative_to(shop.path)
    shop.ok("night", "discard")
    assert (link.resolve(), tree.parent.exists()) == (shop.path / "packages/lib", False)
    assert shop.read("node_modules/@shop/other/index.js") == "installed\n"


def test_a_probe_that_names_the_checkout_is_refused(shop):
    shop.write("shiftkit.toml", f"[probes.limit]\nrun = 'cd {shop.path} && sh check.sh'\n")
    assert "relative path" in shop.json("night", "run", "--command", "true")["error"]["message"]
    assert shop.has_no_night_in_git()


def test_a_night_whose_worktree_is_where_release_0_2_kept_it_is_adopted(shop):
    folder = f".shiftkit/night/{shop.night('echo 1 > one.py; shiftkit capture --close retries')['id']}"
    (shop.path / folder / "tree").mkdir()
    shop.git("worktree", "move", shop.night_tree().path, f"{folder}/tree/shop")
    shop.edit(f"{folder}/place.json", '"holder"', '"unknown"')
    assert (shop.json("night", "adopt")["files"], shop.steps()) == (["one.py"], [])
    assert shop.has_no_night_in_git()


def test_submodules_are_there_and_a_change_in_one_is_rolled_back(shop):
    Repo.create(shop.path.parent / "lib")
    shop.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", shop.path.parent / "lib", "vendor")
    shop.commit()
    shutil.rmtree(shop.path.parent / "lib")
    first, second = shop.night("echo 'X = 1' > vendor/app.py", "cp vendor/app.py copy.py")["rounds"]
    assert (first["why"], second["outcome"]) == ("it changed the submodule vendor", "kept")
    shop.ok("night", "adopt")
    assert shop.read("copy.py") == shop.read("vendor/app.py") == "LIMIT = 500\n"
    assert shop.has_no_night_in_git()
